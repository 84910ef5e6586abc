// slow-host, from the counters: a NIC falls behind at a steady rate that nothing in the fabric
// sets.
#include <cmath>

#include "diagnosis/inquiry.hpp"

namespace weft {
namespace {

constexpr double kFullRate = 0.9;
constexpr double kLeastRate = 0.04;
constexpr std::size_t kSteadyIntervals = 3;
constexpr Bytes kLeastSent = 1_MB;

/// By interval, whether any switch had a queue that could have slowed a sender.
std::vector<bool> queued_intervals(const FabricView& view) {
  std::vector<bool> queued(view.samples());
  // These senders slow down only for a CNP, a pause or a lack of credits, which are all counted.
  const std::string control = view.setting("nic.cc");
  if (view.setting("nic.transport") == "go-back-n" && (control == "dcqcn" || control == "none")) {
    return queued;
  }
  for (const PortIndex port : view.telemetry[Metric::queue_watermark].ports()) {
    const Row marks = view.row(Metric::queue_watermark, port);
    const Bytes short_queue = bytes_in(2_us, view.port(port).rate);
    for (std::size_t i = 1; i < marks.size(); ++i) {
      if (marks[i] > short_queue.count()) queued[i] = true;
    }
  }
  return queued;
}

/// By interval, whether any switch port was full, as one is while senders share a bottleneck.
std::vector<bool> full_intervals(const FabricView& view) {
  std::vector<bool> full(view.samples());
  for (const PortIndex port : view.telemetry[Metric::tx_bytes].ports()) {
    if (view.device_of(port).is_host()) continue;
    for (std::size_t i = 1; i < full.size(); ++i) {
      if (view.utilisation(port, i) >= kFullRate) full[i] = true;
    }
  }
  return full;
}

/// What the rest of the fabric did, which is the same for every host.
struct Surroundings {
  std::vector<bool> queued;
  std::vector<bool> full;
  bool has_all_to_all = false;
};

/// Intervals in a row at one rate.
struct SteadyRun {
  std::size_t length = 0;
  std::size_t with_cnps = 0;
  std::size_t with_room = 0;

  void extend(bool has_cnps, bool has_room) {
    ++length;
    with_cnps += has_cnps ? 1 : 0;
    with_room += has_room ? 1 : 0;
  }
  /// One throttled flow may keep its rate with and without congestion. The sum of many does not.
  bool outlasts_congestion(std::size_t intervals) const {
    return with_cnps >= kSteadyIntervals && with_room * 4 >= length && length * 4 >= intervals;
  }
};

struct Plateau {
  DeviceIndex host = 0;
  Time since;
  double rate = 0;     ///< as a share of the line rate
  double backlog = 0;  ///< bytes received and not yet matched by bytes sent, averaged over the run
};

std::optional<Plateau> find_plateau(const FabricView& view, DeviceIndex host,
                                    const Surroundings& fabric) {
  const std::vector<PortIndex>& ports = view.ports_of(host);
  const auto sum = [&](Metric metric, std::size_t sample) {
    std::int64_t all = 0;
    for (const PortIndex port : ports) all += view.level(metric, port, sample);
    return static_cast<double>(all);
  };
  const std::size_t last = view.samples() - 1;
  const double sent = sum(Metric::tx_bytes, last);
  const double received = sum(Metric::rx_bytes, last);
  // Only where it sends as much as it receives does the difference tell that it is behind.
  if (sent == 0 || std::abs(received / sent - 1) > 0.05) return std::nullopt;
  Plateau best{host, {}};
  std::size_t longest = 0;
  SteadyRun steady;
  double before = 0;
  for (std::size_t i = 1; i <= last; ++i) {
    double used = 0;
    double held = 0;
    for (const PortIndex port : ports) {
      used += view.utilisation(port, i) / static_cast<double>(ports.size());
      held += view.held(port, i);
    }
    const double grain = view.wire(ports[0], 9000) / view.length(i);
    const bool is_free = !fabric.queued[i] && sum(Metric::retransmits, i) == 0 && held == 0 &&
                         used > kLeastRate && used < kFullRate;
    const bool is_flat = std::abs(used - std::exchange(before, used)) <= grain + used * 0.01;
    const double cnps = sum(Metric::cnp_handled, i);
    if (!is_free || !is_flat) steady = {};
    if (is_free) steady.extend(cnps > sum(Metric::cnp_handled, i - 1), !fabric.full[i]);
    const std::size_t first = i - steady.length;
    const bool predates_cnps = sum(Metric::cnp_handled, std::min(first + kSteadyIntervals, i)) == 0;
    const bool is_own =
        predates_cnps || (fabric.has_all_to_all && steady.outlasts_congestion(last));
    if (steady.length > longest && is_own &&
        sum(Metric::tx_bytes, i) - sum(Metric::tx_bytes, first) > kLeastSent.real()) {
      longest = steady.length;
      best.since = view.telemetry.times[first];
      best.rate = used;
    }
    best.backlog += (sum(Metric::rx_bytes, i) * sent / received - sum(Metric::tx_bytes, i)) /
                    static_cast<double>(last);
  }
  return longest >= std::max(kSteadyIntervals, last / 16) ? std::optional(best) : std::nullopt;
}

/// A processor bounds each TCP connection, so a whole number of them is steady on a healthy host.
bool is_set_by_tcp(const FabricView& view, const Plateau& plateau) {
  if (view.setting("nic.transport") != "tcp") return false;
  double line = 0;
  for (const PortIndex port : view.ports_of(plateau.host)) line += view.port(port).rate.real();
  try {
    const double connections =
        plateau.rate * line / parse_rate(view.setting("nic.transport.rate")).real();
    return std::abs(connections / std::max(std::round(connections), 1.) - 1) < 0.05;
  } catch (const BadText&) {
    return false;
  }
}

}  // namespace

void find_slow_senders(Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  if (inquiry.has(Standing::deadlock, Standing::slow_host) || !view.is_exact() ||
      view.samples() <= kSteadyIntervals) {
    return;
  }
  const Surroundings fabric{
      queued_intervals(view), full_intervals(view),
      std::ranges::any_of(view.telemetry.collectives, [](const CollectiveRecord& record) {
        return record.operation == "AlltoAll";
      })};
  std::vector<Plateau> plateaus;
  for (DeviceIndex host = 0; host < view.telemetry.devices.size(); ++host) {
    if (!view.telemetry.devices[host].is_host()) continue;
    if (const auto plateau = find_plateau(view, host, fabric)) plateaus.push_back(*plateau);
  }
  if (plateaus.empty()) return;
  // In a ring all ranks take on the slow one's rate, but only it has work piled up.
  std::ranges::stable_sort(plateaus, std::greater(), &Plateau::backlog);
  const Plateau& worst = plateaus[0];
  const double next = plateaus.size() > 1 ? plateaus[1].backlog : 0;
  if (worst.backlog < std::max(next * 3, (100_KB).real()) || is_set_by_tcp(view, worst)) return;
  inquiry.add(
      Standing::slow_host, 0,
      {"slow-host",
       {view.telemetry.devices[worst.host].name},
       worst.since,
       {fmt::format(
            "it sent at a steady {} of its line rate, which no pause, CNP or queue explains",
            as_percent(worst.rate)),
        fmt::format("what it sent lagged what it received by {} on average",
                    rounded(Bytes(static_cast<std::int64_t>(worst.backlog))))},
       "The host feeds its NIC too slowly. Check its PCIe width and speed, GPUDirect, and "
       "the GPU's clocks."});
}

}  // namespace weft
