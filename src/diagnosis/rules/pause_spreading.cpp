// pause-spreading: pauses reach links that other traffic shares.
#include "diagnosis/inquiry.hpp"

namespace weft {
namespace {

constexpr double kPausedShare = 0.1;

/// In real counters, each port that its peer keeps pausing is a finding of its own.
void blame_paused_ports(Inquiry& inquiry) {
  constexpr double kPausesPerPacket = 1e-4;
  const FabricView& view = inquiry.view;
  for (const PortIndex port : view.telemetry[Metric::rx_pause].ports()) {
    const std::int64_t pauses = view.total(Metric::rx_pause, port);
    const bool is_timed =
        !view.is_snapshot() && is_known(view.telemetry, Metric::rx_pause_duration, port);
    const bool matters =
        is_timed ? view.first_held(port, kPausedShare / 2).has_value()
                 : share_of(pauses, view.total(Metric::tx_packets, port)) >= kPausesPerPacket;
    if (!matters) continue;
    Finding finding{
        "pause-spreading",
        view.ends(port),
        view.onset(Metric::rx_pause, port),
        {fmt::format("{} received {}", view.describe(port), count_of(pauses, "PFC pause"))},
        "The cause is downstream: follow the pauses to the port that sends them without being "
        "paused itself."};
    if (is_timed) {
      finding.evidence.push_back(
          fmt::format("it was held {} of the time",
                      as_percent(view.held_time(port) / view.telemetry.times.back())));
    }
    inquiry.add(Standing::symptom, static_cast<double>(pauses), std::move(finding));
  }
}

}  // namespace

void find_pause_spreading(Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  if (!view.is_exact()) return blame_paused_ports(inquiry);
  // A lossless fabric that is merely full pauses by design.
  const std::int64_t storms = view.total(Metric::pause_storms);
  if ((inquiry.suspects.empty() && storms == 0) || inquiry.has(Standing::deadlock)) return;
  std::vector<PortIndex> paused;
  Time since = kNever;
  for (const PortIndex port : view.telemetry[Metric::rx_pause_duration].ports()) {
    const auto held =
        view.joins_switches(port) ? view.first_held(port, kPausedShare) : std::nullopt;
    if (!held) continue;
    paused.push_back(port);
    since = std::min(since, view.start_of(*held));
  }
  if (paused.empty()) return;
  const PortIndex worst =
      std::ranges::max(paused, {}, [&](PortIndex port) { return view.held_time(port); });
  Finding finding{"pause-spreading",
                  {view.peer_of(worst)->name},
                  since,
                  {fmt::format("pauses held {} between switches, {} for {}",
                               count_of(std::ssize(paused), "link"), view.describe(worst),
                               rounded(view.held_time(worst)))},
                  "Flows that only share those links are held too. Remove the cause, or give them "
                  "another priority."};
  if (storms > 0) {
    finding.evidence.push_back("the PFC watchdog emptied a queue " + count_of(storms, "time"));
  }
  inquiry.add(Standing::symptom, 1, std::move(finding));
}

}  // namespace weft
