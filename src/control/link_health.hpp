// The error counters of the link ends that faults have touched.
#pragma once

#include <map>

#include "control/controlled_fabric.hpp"
#include "control/drains.hpp"
#include "control/fec_counter.hpp"

namespace weft {

/// Times never fall between calls.
class LinkHealth {
 public:
  using End = std::pair<LinkId, NodeId>;

  LinkHealth(const Graph& graph, Seed seed) : graph_(graph), seed_(seed) {}

  /// True if the link went down or came up.
  bool set(const End& end, Time now, const PortCondition& condition);

  /// Of the ends that have had a raised BER, in order.
  std::vector<std::pair<End, FecCounts>> read_fec(Time now);

  /// When a counter of this end passes a threshold, if nothing changes; kNever if none does.
  Time alarm_time(const End& end, Time now, const DrainPolicy& policy) const;

 private:
  struct State {
    bool up = true;
    double ber = 0;
    std::int64_t downs = 0;
    std::optional<FecCounter> fec;
  };

  const Graph& graph_;
  Seed seed_;
  std::map<End, State> ends_;
};

}  // namespace weft
