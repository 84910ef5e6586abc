// What a switch has heard from the next switches about their queues towards each edge.
#pragma once

#include <tsl/robin_map.h>

#include "wire/switch_view.hpp"

namespace weft {

/// A switch reports back by the port that traffic comes in on, so idle links carry no reports.
/// The listener assumes that a reported queue drains, and so tries a shunned port again in time.
class NeighbourLoad {
 public:
  explicit NeighbourLoad(Time period) : period_(period) {}

  /// How long a packet for `edge` would still wait beyond `port`.
  Time beyond(PortId port, std::uint32_t edge, Time now) const {
    const auto report = drained_at_.find(pair_key(port, edge));
    return report == drained_at_.end() ? Time{} : std::max(report->second - now, Time{});
  }

  void hear(PortId port, Note note, Time now) {
    drained_at_[pair_key(port, note.subject)] = now + 1_ns * note.value;
  }

  /// A packet for `edge` came in by `in` and goes to `out`.
  void report(PortId in, PortId out, std::uint32_t edge, SwitchView& view) {
    const Time now = view.now();
    Time& due = next_report_[pair_key(in, edge)];
    if (now < due) return;
    due = now + period_;
    const Time wait =
        std::min(wire_time(view.queue(out), view.rate(out)) + beyond(out, edge, now), 1_s);
    view.tell(in, {edge, static_cast<std::uint32_t>(wait / 1_ns)});
  }

 private:
  Time period_;
  tsl::robin_map<std::uint64_t, Time> drained_at_;
  tsl::robin_map<std::uint64_t, Time> next_report_;
};

}  // namespace weft
