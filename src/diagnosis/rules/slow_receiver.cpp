// A NIC that takes packets in too slowly: pause-spreading if it holds its switch, else slow-host.
#include <map>

#include "diagnosis/inquiry.hpp"

namespace weft {
namespace {

constexpr double kHeldShare = 0.05;
/// Where no duration is known. Real NICs pause or drop now and then without harm.
constexpr double kPerPacket = 1e-4;
constexpr const char* kHostAdvice =
    "Check the host's PCIe width and speed, its memory bandwidth and the NIC's firmware.";

bool is_frequent(const FabricView& view, Metric metric, PortIndex port) {
  return share_of(view.total(metric, port), view.total(Metric::rx_packets, port)) >= kPerPacket;
}

/// On a cable too long for its credits every port waits, which is no fault of one NIC.
double usual_hold(const FabricView& view) {
  std::vector<double> holds;
  for (const PortIndex port : view.host_ports()) {
    const auto peer = view.port(port).peer;
    if (peer && view.total(Metric::rx_packets, port) > 0)
      holds.push_back(view.held_time(*peer).real());
  }
  return quantile_of(holds, 0.25);
}

std::optional<Finding> pausing_nic(const FabricView& view, PortIndex port, double usual) {
  Finding finding{
      "pause-spreading",
      {view.device_of(port).name},
      view.onset(Metric::tx_pause, port),
      {},
      std::string(kHostAdvice) + " A PFC watchdog keeps a stuck NIC from holding up the fabric."};
  const std::int64_t pauses = view.total(Metric::tx_pause, port);
  if (pauses > 0)
    finding.evidence.push_back(
        fmt::format("{} sent {}", view.describe(port), count_of(pauses, "PFC pause")));
  if (const auto peer = view.port(port).peer) {
    const auto held = view.first_held(*peer, kHeldShare);
    if (pauses == 0 && (!held || view.held_time(*peer).real() < usual * 4)) return std::nullopt;
    if (held) finding.since = std::min(finding.since, view.start_of(*held));
    finding.evidence.push_back(fmt::format(
        "it held {} for {}, where up to {} waited", view.describe(*peer),
        rounded(view.held_time(*peer)), rounded(Bytes(view.peak(Metric::queue_watermark, *peer)))));
    return finding;
  }
  if (view.is_snapshot() || !is_known(view.telemetry, Metric::tx_pause_duration, port)) {
    return is_frequent(view, Metric::tx_pause, port) ? std::optional(finding) : std::nullopt;
  }
  const double share = static_cast<double>(view.total(Metric::tx_pause_duration, port)) /
                       (view.telemetry.times.back() / 1_ns);
  finding.evidence.push_back(fmt::format("it held its switch {} of the time", as_percent(share)));
  return share >= kHeldShare ? std::optional(finding) : std::nullopt;
}

}  // namespace

void find_slow_receivers(Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  const double usual = usual_hold(view);
  std::set<DeviceIndex> blamed;
  for (const PortIndex port : view.host_ports()) {
    if (blamed.contains(view.port(port).device)) continue;
    std::optional<Finding> finding = pausing_nic(view, port, usual);
    if (!finding && is_frequent(view, Metric::rx_discards, port)) {
      finding = {"slow-host",
                 {view.device_of(port).name},
                 view.onset(Metric::rx_discards, port),
                 {fmt::format("{} dropped {} that it had no room for", view.describe(port),
                              count_of(view.total(Metric::rx_discards, port), "packet"))},
                 kHostAdvice};
    }
    if (!finding) continue;
    blamed.insert(view.port(port).device);
    inquiry.add(Standing::slow_receiver, view.held_time(view.port(port).peer.value_or(port)).real(),
                std::move(*finding));
  }
}

}  // namespace weft
