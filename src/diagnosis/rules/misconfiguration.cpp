// cc-misconfigured: a step of the loop from queue to mark to CNP to sender is missing or badly set.
#include "diagnosis/inquiry.hpp"
#include "diagnosis/signs.hpp"

namespace weft {
namespace {

PortIndex port_with_most(const FabricView& view, Metric metric) {
  return std::ranges::max(view.telemetry[metric].ports(), {},
                          [&](PortIndex port) { return view.total(metric, port); });
}

std::string thresholds_text(const FabricView& view) {
  if (view.setting("switch.ecn.min").empty()) return "ECN is off";
  return fmt::format("ECN marks from {} to {}", view.setting("switch.ecn.min"),
                     view.setting("switch.ecn.max"));
}

/// The senders wait for marks, but the switches pause or drop without marking.
std::optional<Finding> marks_too_late(const FabricView& view) {
  const std::string control = view.setting("nic.cc");
  if (!control.starts_with("dcqcn") && control != "dctcp") return std::nullopt;
  const Metric brake = view.total(Metric::tx_pause) > 0 ? Metric::tx_pause : Metric::tx_discards;
  const std::int64_t times = view.total(brake);
  if (times == 0 || view.total(Metric::ecn_marked) * 10 > times) return std::nullopt;
  const PortIndex port = port_with_most(view, brake);
  if (view.device_of(port).is_host()) return std::nullopt;
  return Finding{"cc-misconfigured",
                 {view.device_of(port).name},
                 view.onset(brake),
                 {fmt::format("the switches {} {} times, but marked {}",
                              brake == Metric::tx_pause ? "paused" : "dropped", with_commas(times),
                              count_of(view.total(Metric::ecn_marked), "packet")),
                  fmt::format("{}, and the NICs run {}", thresholds_text(view), control)},
                 "Mark well below the depth at which the buffer pauses or drops, so that the "
                 "senders slow down first."};
}

/// Every packet is marked behind a queue of a few, which is no congestion.
std::optional<Finding> marks_too_early(const FabricView& view) {
  constexpr Time kShortQueue = 1_us;
  const std::optional<Bytes> all_marked = view.size_setting("switch.ecn.max");
  if (!all_marked || view.total(Metric::cnp_handled) == 0 || view.total(Metric::ecn_marked) == 0) {
    return std::nullopt;
  }
  const PortIndex port = port_with_most(view, Metric::ecn_marked);
  const Time queue = view.wire(port, all_marked->count());
  if (queue >= kShortQueue) return std::nullopt;
  return Finding{
      "cc-misconfigured",
      {view.device_of(port).name},
      view.onset(Metric::ecn_marked),
      {fmt::format("{}, which is a queue of only {}", thresholds_text(view), rounded(queue)),
       fmt::format("the switches marked {}, and senders obeyed {}",
                   count_of(view.total(Metric::ecn_marked), "packet"),
                   count_of(view.total(Metric::cnp_handled), "CNP"))},
      "Raise the ECN thresholds above the queues that ordinary bursts make; `weft tune` searches "
      "for them."};
}

/// A lossless class drops where its headroom is too small for the cable.
std::optional<Finding> drops_despite_pauses(const FabricView& view) {
  for (const PortIndex port : view.telemetry[Metric::rx_discards].ports()) {
    const std::int64_t dropped = view.total(Metric::rx_discards, port);
    if (view.device_of(port).is_host() || !view.port(port).peer || dropped == 0 ||
        view.total(Metric::tx_pause, port) == 0) {
      continue;
    }
    // A real port also discards what its filters refuse, and then it does so while it is not
    // pausing.
    const auto drops_unpaused = [&](std::size_t interval) {
      return view.step(Metric::rx_discards, port, interval) > 0 &&
             view.step(Metric::tx_pause, port, interval) == 0;
    };
    bool has_other_drops = view.telemetry.is_real && view.is_snapshot();
    for (std::size_t i = 1; view.telemetry.is_real && i < view.samples(); ++i) {
      has_other_drops = has_other_drops || drops_unpaused(i);
    }
    if (has_other_drops) continue;
    return Finding{"cc-misconfigured",
                   {view.device_of(port).name},
                   view.onset(Metric::rx_discards, port),
                   {fmt::format("{} dropped {} on arrival, though it paused its peer",
                                view.describe(port), count_of(dropped, "packet"))},
                   "Give the lossless class enough PFC headroom for the cable's length and rate."};
  }
  return std::nullopt;
}

/// Packets are marked and switches pause, but no sender is told to slow down.
std::optional<Finding> marks_unheeded(const FabricView& view) {
  if (view.total(Metric::ecn_received) == 0 || !view.knows(Metric::cnp_sent) ||
      view.total(Metric::cnp_sent) > 0 ||
      (view.is_exact() &&
       (view.setting("nic.cc") != "none" || view.total(Metric::tx_pause) == 0))) {
    return std::nullopt;
  }
  return Finding{"cc-misconfigured",
                 {view.device_of(port_with_most(view, Metric::ecn_received)).name},
                 view.onset(Metric::ecn_received),
                 {fmt::format("NICs received {}, and sent no CNP",
                              count_of(view.total(Metric::ecn_received), "marked packet"))},
                 "Turn congestion control on at the NICs, for this priority."};
}

}  // namespace

void find_misconfiguration(Inquiry& inquiry) {
  // Dead links and stuck NICs make switches pause and drop whatever their settings.
  if (inquiry.has(Standing::deadlock, Standing::link_down) ||
      inquiry.has(Standing::slow_receiver)) {
    return;
  }
  for (const auto check : {marks_too_late, marks_too_early, drops_despite_pauses}) {
    if (auto finding = check(inquiry.view)) {
      inquiry.add(Standing::misconfigured, 0, std::move(*finding));
    }
  }
  if (inquiry.suspects.empty() && inquiry.view.is_exact()) return;
  if (auto finding = marks_unheeded(inquiry.view)) {
    inquiry.add(Standing::symptom, 0, std::move(*finding));
  }
}

}  // namespace weft
