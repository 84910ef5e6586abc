// A NIC that takes packets in too slowly: pause-spreading if it holds its switch, else slow-host.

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

/// The share of its rate that a port reaches when its credits come back as soon as they can.
double credit_ceiling(const FabricView& view, PortIndex port) {
  constexpr Time kPipelines = 500_ns;
  const std::optional<Bytes> credits = view.size_setting("switch.flow_control.buffer");
  if (!credits) return 1;
  return std::min(view.wire(port, credits->count()) / (view.port(port).delay * 2 + kPipelines), 1.);
}

/// When a switch port began to wait for a NIC's credits longer than its cable explains.
Time starved_since(const FabricView& view, PortIndex port) {
  // Credits come back in bursts, which a shorter stretch would mistake for a lower rate.
  constexpr Time kStretch = 40_us;
  if (view.held_time(port) == Time{}) return kNever;
  const double ceiling = credit_ceiling(view, port);
  std::size_t first = 1;
  Time sending;
  Time held;
  for (std::size_t interval = 1; interval < view.samples(); ++interval) {
    if (view.held(port, interval) == 0) continue;
    if (held == Time{}) first = interval;
    sending += view.wire(port, view.step(Metric::tx_bytes, port, interval));
    held += view.length(interval).scaled(std::min(view.held(port, interval), 1.));
    if (held < kStretch) continue;
    // A port is out of credits even while it sends the packet that took the last.
    if (sending / held < ceiling * 0.85) return view.start_of(first);
    sending = held = {};
  }
  return kNever;
}

std::optional<Finding> pausing_nic(const FabricView& view, PortIndex port) {
  Finding finding{
      "pause-spreading",
      {view.device_of(port).name},
      view.onset(Metric::tx_pause, port),
      {},
      std::string(kHostAdvice) + " A PFC watchdog keeps a stuck NIC from holding up the fabric."};
  const std::int64_t pauses = view.total(Metric::tx_pause, port);
  if (pauses > 0) {
    finding.evidence.push_back(
        fmt::format("{} sent {}", view.describe(port), count_of(pauses, "PFC pause")));
  }
  if (const auto peer = view.port(port).peer; peer && view.is_exact()) {
    if (pauses == 0) finding.since = starved_since(view, *peer);
    if (finding.since == kNever) return std::nullopt;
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

  std::set<DeviceIndex> blamed;
  for (const PortIndex port : view.host_ports()) {
    if (blamed.contains(view.port(port).device)) continue;
    std::optional<Finding> finding = pausing_nic(view, port);
    if (!finding && is_frequent(view, Metric::rx_discards, port)) {
      finding = {"slow-host",
                 {view.device_of(port).name},
                 view.onset(Metric::rx_discards, port),
                 {fmt::format("{} dropped {} that it had no room for", view.describe(port),
                              count_of(view.total(Metric::rx_discards, port), "packet"))},
                 kHostAdvice};
    }
    if (!finding && is_frequent(view, Metric::no_receive_posted, port)) {
      finding = {
          "slow-host",
          {view.device_of(port).name},
          view.onset(Metric::no_receive_posted, port),
          {fmt::format("{} dropped {} for which software had posted no receive (out_of_buffer)",
                       view.describe(port),
                       count_of(view.total(Metric::no_receive_posted, port), "packet"))},
          "The application posts its receives too late, and the link is not at fault. Deepen "
          "its receive queues, and check that its threads get a core."};
    }
    if (!finding) continue;
    blamed.insert(view.port(port).device);
    inquiry.add(Standing::slow_receiver, view.held_time(view.port(port).peer.value_or(port)).real(),
                std::move(*finding));
  }
}

}  // namespace weft
