// slow-link: by the speed that a port reports, by what it drains, or by its neighbours' rates.
#include <cmath>

#include "diagnosis/inquiry.hpp"
#include "diagnosis/signs.hpp"

namespace weft {
namespace {

struct Slowness {
  double share = 1;
  Time since;
  std::string evidence;
};

std::optional<Slowness> by_speed(const FabricView& view, PortIndex port) {
  const Row speeds = view.row(Metric::speed, port);
  const std::int64_t nominal =
      std::max(resting_value(Metric::speed, view.port(port)), view.peak(Metric::speed, port));
  std::optional<Slowness> found;
  for (std::size_t sample = 0; sample < speeds.size(); ++sample) {
    if (speeds[sample] == 0 || speeds[sample] >= nominal ||
        view.level(Metric::link_up, port, sample) == 0) {
      continue;
    }
    if (!found) found = {1, view.telemetry.times[sample == 0 ? 0 : sample - 1], ""};
    found->share = std::min(found->share, share_of(speeds[sample], nominal));
  }
  if (found) {
    const double gbps = static_cast<double>(nominal) / 1e3;
    found->evidence = fmt::format("{} ran at {:.4g} of its {:.4g} Gbps", view.describe(port),
                                  gbps * found->share, gbps);
  }
  return found;
}

/// A port that has a queue, and that nothing holds, sends as fast as it can.
std::optional<Slowness> by_throughput(const FabricView& view, PortIndex port) {
  constexpr double kFullRate = 0.92;
  constexpr std::size_t kSteadyIntervals = 3;
  const Row queue = view.row(Metric::queue_bytes, port);
  if (view.port(port).rate == Rate{}) return std::nullopt;
  std::size_t steady = 0;
  for (std::size_t interval = 1; interval < queue.size(); ++interval) {
    const double used = view.utilisation(port, interval);
    const bool is_backlogged =
        view.wire(port, std::min(queue[interval - 1], queue[interval])) > 1_us &&
        view.held(port, interval) == 0 && used > 0 && used < kFullRate;
    const bool is_flat =
        steady > 0 && std::abs(used / view.utilisation(port, interval - 1) - 1) < 0.03;
    steady = is_backlogged ? 1 + (is_flat ? steady : 0) : 0;
    const bool never_emptied = queue[interval - 1] > view.step(Metric::tx_bytes, port, interval);
    if (steady < (never_emptied ? 1 : kSteadyIntervals)) continue;
    return Slowness{
        used, view.start_of(interval + 1 - steady),
        fmt::format("{} sent at only {} of its rate while {} waited, and was not paused",
                    view.describe(port), as_percent(used), rounded(Bytes(queue[interval])))};
  }
  return std::nullopt;
}

void blame_slow_link(Inquiry& inquiry, PortIndex port, const Slowness& slowness) {
  const FabricView& view = inquiry.view;
  if (!inquiry.impaired_links.insert(view.link_of(port)).second) return;
  Finding finding{"slow-link",
                  view.ends(port),
                  slowness.since,
                  {slowness.evidence},
                  "Check the speed and the lanes that both ends negotiated, and reseat or replace "
                  "the cable. Until then, drain the link."};
  for (const PortIndex end : {port, view.port(port).peer.value_or(port)}) {
    const Congestion congestion = congestion_at(view, end);
    if (congestion.found()) {
      finding.evidence.push_back(view.describe(end) + ' ' + congestion.text());
    }
    if (!view.port(port).peer) break;
  }
  inquiry.add(Standing::slow_link, 1 - slowness.share, std::move(finding));
}

/// A link that came up at a lower speed than the other uplinks of its switch, and is congested.
void compare_uplinks(Inquiry& inquiry, DeviceIndex device) {
  const FabricView& view = inquiry.view;
  std::vector<PortIndex> uplinks;
  std::vector<double> rates;
  for (const PortIndex port : view.ports_of(device)) {
    if (!view.joins_switches(port) || view.peer_of(port)->tier <= view.device_of(port).tier) {
      continue;
    }
    uplinks.push_back(port);
    rates.push_back(in_gbps(view.port(port).rate));
  }
  const double usual = quantile_of(rates, 0.5);
  for (const PortIndex port : uplinks) {
    const double own = in_gbps(view.port(port).rate);
    if (own >= usual) continue;
    const Time since =
        std::min(congestion_at(view, port).since, congestion_at(view, *view.port(port).peer).since);
    if (since == kNever) continue;
    blame_slow_link(inquiry, port,
                    {own / usual, since,
                     fmt::format("{} runs at {:.4g} Gbps, and the other uplinks at {:.4g}",
                                 view.describe(port), own, usual)});
  }
}

}  // namespace

void find_slow_links(Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  for (PortIndex port = 0; port < view.port_count(); ++port) {
    const auto slowness = is_known(view.telemetry, Metric::speed, port) ? by_speed(view, port)
                                                                        : by_throughput(view, port);
    if (slowness) blame_slow_link(inquiry, port, *slowness);
  }
  for (DeviceIndex device = 0; device < view.telemetry.devices.size(); ++device) {
    compare_uplinks(inquiry, device);
  }
}

}  // namespace weft
