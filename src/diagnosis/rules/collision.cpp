// hash-collision: one of a switch's equal links is congested while the others have room.
#include "diagnosis/inquiry.hpp"
#include "diagnosis/signs.hpp"

namespace weft {
namespace {

constexpr double kAboveItsEquals = 1.3;
constexpr double kAboveAHost = 1.4;
constexpr Time kLongWait = 16_us;
/// An all-to-all spreads many flows over each link, so it is slow at a far smaller excess.
constexpr double kMildlyAbove = 1.15;
constexpr double kStretched = 1.4;
/// Of the time for which the GPUs compute.
constexpr double kNegligible = 0.05;

/// What a link is measured against.
struct Yardstick {
  double host_busy = 0;
  double all_to_all_stretch = 0;
  double computing = 0;
};

struct Collision {
  PortIndex port = 0;
  double busy = 0;  ///< how long it had to send for
  double mean_bytes = 0;
  std::int64_t least_bytes = 0;
  std::size_t equals = 0;
  Congestion congestion;
};

/// How long the busiest host has to send for. A link that needs longer is the job's bottleneck.
double host_busy_time(const FabricView& view) {
  Time longest;
  for (const PortIndex port : view.host_ports()) {
    longest = std::max(longest, view.wire(port, view.total(Metric::tx_bytes, port)));
  }
  return longest.real();
}

/// The time of the all-to-alls, from their last rank's start, over what a host's links need for
/// them. 0 without any. It sends everything at once, so it has no other reason to take longer.
double all_to_all_stretch(const Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  Time longest_cable;
  for (const DevicePort& port : view.telemetry.ports) {
    longest_cable = std::max(longest_cable, port.delay);
  }
  // A path may climb and descend by the longest cable.
  const double round_trip = std::max((20_us).real(), longest_cable.real() * 4);
  double taken = 0;
  double needed = 0;
  for (const Collective collective : inquiry.collectives) {
    const CollectiveRecord& first = collective.front();
    double rate = 0;
    for (const PortIndex port : view.ports_of(first.host)) rate += view.port(port).rate.real();
    if (first.operation != "AlltoAll" || rate == 0) continue;
    taken += (std::ranges::max(collective, {}, &CollectiveRecord::end).end -
              std::ranges::max(collective, {}, &CollectiveRecord::start).start)
                 .real();
    needed += first.size.real() * 8e12 / rate + round_trip;
  }
  return needed > 0 ? taken / needed : 0;
}

/// Short messages that meet on a link pass after a brief wait, and cost the job next to nothing.
bool is_costly(const FabricView& view, PortIndex port, const Congestion& congestion) {
  constexpr Time kLongFull = 50_us;
  constexpr double kSignalShare = 0.03;
  if (view.has_only_loads() || view.wire(port, congestion.deepest.count()) >= kLongWait ||
      share_of(congestion.marks + congestion.lost, view.total(Metric::tx_packets, port)) >=
          kSignalShare) {
    return true;
  }
  Time full;
  for (std::size_t interval = 1; interval < view.samples() && full < kLongFull; ++interval) {
    const bool is_full =
        std::max(view.utilisation(port, interval), view.held(port, interval)) >= 0.97;
    full = is_full ? full + view.length(interval) : Time{};
  }
  return full >= kLongFull;
}

/// `ports` are egress ports that could carry each other's traffic.
std::optional<Collision> collision_among(const FabricView& view,
                                         const std::vector<PortIndex>& ports,
                                         const Yardstick& yardstick) {
  if (ports.size() < 2) return std::nullopt;
  const auto bytes = [&](PortIndex port) { return view.total(Metric::tx_bytes, port); };
  double all_bytes = 0;
  double all_rates = 0;
  for (const PortIndex port : ports) {
    all_bytes += static_cast<double>(bytes(port));
    all_rates += view.port(port).rate.real();
  }
  const double fair = all_bytes * 8e12 / all_rates;
  const std::int64_t least = bytes(std::ranges::min(ports, {}, bytes));
  const double host_busy = yardstick.host_busy;
  // Links that are too few for the hosts stretch it whatever the hash does.
  const bool is_stretched =
      yardstick.all_to_all_stretch > kStretched * std::max(fair / host_busy, 1.);
  const double limit = is_stretched ? std::max(fair * kMildlyAbove, host_busy)
                                    : std::max(fair * kAboveItsEquals, host_busy * kAboveAHost);
  std::optional<Collision> worst;
  for (const PortIndex port : ports) {
    const double busy = view.wire(port, bytes(port)).real();
    const Time queue = view.wire(port, view.peak(Metric::queue_watermark, port));
    // Among flows that never end, a full link carries no more than its equals; what it lacks
    // queues. A port that is paused or short of credits queues for that reason.
    // In a stretch from the middle of a run, congestion control has already drained that queue.
    const bool overflows = queue >= kLongWait * 4 && busy > host_busy * 0.9;
    const bool is_throttled = view.telemetry.times.front() > Time{} && busy > host_busy * 0.7 &&
                              view.total(Metric::ecn_marked, port) > 0;
    const bool wastes_an_equal = (overflows || is_throttled) &&
                                 view.total(Metric::rx_pause, port) == 0 &&
                                 view.held_time(port).real() < busy / 2 && least * 4 < bytes(port);
    if ((busy <= limit && !wastes_an_equal) || (worst && busy <= worst->busy)) continue;
    if (busy - std::min(host_busy, busy / 2) < yardstick.computing * kNegligible) continue;
    const Congestion congestion = congestion_at(view, port);
    if (congestion.found() && is_costly(view, port, congestion)) {
      worst = {port,  busy,         all_bytes / static_cast<double>(ports.size()),
               least, ports.size(), congestion};
    }
  }
  return worst;
}

}  // namespace

void find_collisions(Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  const std::string routing = view.setting("switch.routing");
  const bool sprays =
      view.setting("nic.transport") == "mrc" || routing == "adaptive" || routing == "random";
  // Sprayed traffic is uneven only on its way around a fault, and an incast fills whatever leads to
  // it.
  if ((sprays && inquiry.has(Standing::deadlock, Standing::maintenance)) ||
      inquiry.has(Standing::incast) || inquiry.has(Standing::deadlock)) {
    return;
  }
  const bool has_other_cause = sprays || inquiry.has(Standing::deadlock, Standing::incast);
  const Yardstick yardstick{host_busy_time(view), has_other_cause ? 0 : all_to_all_stretch(inquiry),
                            least_computing(view).real()};
  std::vector<Collision> collisions;
  for (DeviceIndex device = 0; device < view.telemetry.devices.size(); ++device) {
    std::vector<PortIndex> up;
    std::vector<PortIndex> down;
    for (const PortIndex port : view.ports_of(device)) {
      if (!view.joins_switches(port) || view.peer_of(port)->tier <= view.device_of(port).tier ||
          inquiry.impaired_links.contains(view.link_of(port)) || view.port(port).rate == Rate{}) {
        continue;
      }
      const PortIndex peer = *view.port(port).peer;
      if (view.knows(Metric::tx_bytes, port)) up.push_back(port);
      if (view.knows(Metric::tx_bytes, peer)) down.push_back(peer);
    }
    for (const auto* ports : {&up, &down}) {
      if (const auto found = collision_among(view, *ports, yardstick)) collisions.push_back(*found);
    }
  }
  if (collisions.empty()) return;
  const Collision worst = std::ranges::max(collisions, {}, &Collision::busy);
  Finding finding{
      "hash-collision",
      view.ends(worst.port),
      worst.congestion.since,
      {fmt::format("{} carried {}; the mean of its {} equals is {}, and the least {}",
                   view.describe(worst.port),
                   rounded(Bytes(view.total(Metric::tx_bytes, worst.port))), worst.equals,
                   rounded(Bytes(static_cast<std::int64_t>(worst.mean_bytes))),
                   rounded(Bytes(worst.least_bytes))),
       "it " + worst.congestion.text()},
      routing == "subnet-manager"
          ? "Static routes put several flows on one link. Use adaptive routing, or place ranks to "
            "suit the routes."
          : "Use adaptive routing or spraying, more queue pairs a connection, or a rank order that "
            "keeps neighbours on one leaf."};
  if (yardstick.all_to_all_stretch > kStretched) {
    finding.evidence.push_back(
        fmt::format("AlltoAll took {:.1f} times as long as the hosts' links need",
                    yardstick.all_to_all_stretch));
  }
  if (collisions.size() > 1) {
    finding.evidence.push_back(
        fmt::format("{} groups of equal links are as uneven", collisions.size()));
  }
  inquiry.add(Standing::collision, 0, std::move(finding));
}

}  // namespace weft
