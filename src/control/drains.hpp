// Takes links out of service, for maintenance or by their error counters.
#pragma once

#include <span>
#include <vector>

#include "core/param.hpp"
#include "settings/value.hpp"
#include "topology/graph.hpp"

namespace weft {

/// When a link is taken out of service, by its error counters.
struct DrainPolicy {
  std::optional<std::int64_t> uncorrectable;
  std::optional<double> ber;
  std::optional<std::int64_t> flaps;
  Time poll;
  Time delay;
};

/// The scenario's `drain` key.
Param drain_param();
std::optional<DrainPolicy> read_drain_policy(const Value& keys);

/// The links that traffic is steered off while they stay up, so that nothing is lost.
class Drains {
 public:
  explicit Drains(const Graph& graph) : graph_(graph) {}

  /// False, and nothing changes, if some host could not do without them. `capacity` has each link's
  /// rate, and 0 for one that is down.
  bool add(std::size_t id, std::span<const LinkId> links, const std::vector<Rate>& capacity);
  bool remove(std::size_t id);
  bool empty() const { return drains_.empty(); }

  /// Without the links that switches can route around.
  std::vector<Rate> for_switches(std::vector<Rate> capacity) const;
  /// Without those too that only senders can avoid, by taking another plane.
  std::vector<Rate> for_senders(std::vector<Rate> capacity) const;

 private:
  struct Drain {
    std::size_t id = 0;
    std::vector<LinkId> links;
    bool has_detour = false;
  };

  const Graph& graph_;
  std::vector<Drain> drains_;
};

/// A link that passed a threshold of the `drain` policy.
struct DrainResult {
  LinkId link = 0;
  Time at;
  bool drained = false;  ///< not if the fabric could not do without it
};

}  // namespace weft
