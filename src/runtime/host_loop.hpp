// Runs hosts on one thread in the order of time, for networks that need no windows.
#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "runtime/host.hpp"

namespace weft {

/// What is due at the same time happens in the order in which it was added.
class EventQueue {
 public:
  using Action = std::function<void()>;

  Time now() const { return now_; }
  Time next() const { return runs_.empty() ? kNever : runs_.top().at; }
  void add(Time at, Action action);
  /// Does the next thing that is due.
  void step();
  /// Nothing is due before it.
  void skip_to(Time time) { now_ = time; }

 private:
  /// Ranks that keep in step add many actions for one time in a row. Such a run is one entry.
  struct Run {
    Time at;
    std::uint64_t order = 0;
    std::uint32_t first = 0;

    bool operator>(const Run& other) const {
      return std::tie(at, order) > std::tie(other.at, other.order);
    }
  };
  static constexpr std::uint32_t kEnd = ~0U;
  struct Entry {
    Action action;
    std::uint32_t next = kEnd;
  };

  Time now_;
  std::priority_queue<Run, std::vector<Run>, std::greater<>> runs_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> free_;
  std::uint64_t added_ = 0;
  Time last_at_ = kNever;  // of the latest run, while it can be extended
  std::uint32_t last_ = kEnd;
};

/// The half of an Endpoint that keeps a host's alarms and NVLink. A network adds its connections.
class LoopEndpoint : public Endpoint {
 public:
  LoopEndpoint(HostId id, const Graph& graph, EventQueue& events, HostStats& stats)
      : events_(events), host_(id, graph, *this, stats) {}

  Host& host() { return host_; }

  Time now() const final { return events_.now(); }
  void set_alarm(Time at) final;
  void carry(HostId peer, PortId lane, Time at, NvlinkMessage message) final;

 protected:
  virtual Host& neighbour(HostId id) = 0;

 private:
  EventQueue& events_;
  Host host_;
  Time alarm_ = kNever;
};

}  // namespace weft
