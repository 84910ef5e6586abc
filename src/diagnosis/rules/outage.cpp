// down-link and down-switch. Links that failed around one switch, or one plane, blame that.
#include <map>

#include "diagnosis/inquiry.hpp"

namespace weft {
namespace {

/// Azure's health checks fail a node at this many carrier losses.
constexpr std::int64_t kFlapsInASnapshot = 5;

struct Outage {
  Time since = kNever;
  std::int64_t times = 0;
  bool lasts = false;
};
using Outages = std::map<PortIndex, Outage>;  // by link

Outage outage_at(const FabricView& view, PortIndex port) {
  Outage outage{view.onset(Metric::link_down_events, port),
                view.total(Metric::link_down_events, port)};
  if (view.is_snapshot() && outage.times < kFlapsInASnapshot) outage = {};
  const Row up = view.row(Metric::link_up, port);
  // A port that was never up, never sent and has no cable is merely spare.
  const bool is_used = view.port(port).peer || view.peak(Metric::link_up, port) > 0 ||
                       view.peak(Metric::tx_bytes, port) > 0 ||
                       view.peak(Metric::tx_packets, port) > 0;
  const auto down = std::ranges::find(up, 0);
  if (down == up.end() || !is_used) return outage;
  const auto sample = static_cast<std::size_t>(down - up.begin());
  return {std::min(outage.since, view.telemetry.times[sample == 0 ? 0 : sample - 1]),
          std::max<std::int64_t>(outage.times, 1), up.back() == 0};
}

Outages list_outages(const FabricView& view) {
  Outages outages;
  for (const Metric metric : {Metric::link_up, Metric::link_down_events}) {
    for (const PortIndex port : view.telemetry[metric].ports()) {
      const Outage outage = outage_at(view, port);
      if (outage.times > 0) outages[view.link_of(port)] = outage;
    }
  }
  std::set<PortIndex> logged;
  for (const Event& event : view.telemetry.events) {
    if (event.what != Event::What::link_down || !event.port) continue;
    if (!logged.insert(view.link_of(*event.port)).second) continue;
    Outage& outage = outages[view.link_of(*event.port)];
    outage.since = event.at;
    outage.times = std::max<std::int64_t>(outage.times, 1);
  }
  return outages;
}

/// A switch is the common cause if all its links failed, or all on one side to three peers or more.
/// Gives those links.
std::vector<PortIndex> failed_side(const FabricView& view, DeviceIndex device,
                                   const Outages& outages, bool whole) {
  struct Side {
    std::vector<PortIndex> links;
    std::set<const Device*> peers;
    bool has_survivor = false;
  };
  std::map<bool, Side> sides;
  for (const PortIndex port : view.ports_of(device)) {
    if (!view.port(port).peer) continue;
    Side& side = sides[!whole && view.peer_of(port)->tier > view.device_of(port).tier];
    side.links.push_back(view.link_of(port));
    side.peers.insert(view.peer_of(port));
    side.has_survivor = side.has_survivor || !outages.contains(view.link_of(port));
  }
  for (const auto& [upward, side] : sides) {
    if (!side.has_survivor && side.peers.size() >= (whole ? 2U : 3U)) return side.links;
  }
  return {};
}

Finding switch_finding(const FabricView& view, DeviceIndex device,
                       const std::vector<PortIndex>& links, const Outages& outages) {
  Finding finding{"down-switch",
                  {view.telemetry.devices[device].name},
                  kNever,
                  {},
                  "The switch is the common cause, not its cables: check its power, its line card "
                  "and its log."};
  std::int64_t times = 0;
  for (const PortIndex link : links) {
    finding.since = std::min(finding.since, outages.at(link).since);
    times = std::max(times, outages.at(link).times);
  }
  finding.evidence = {fmt::format("{} of its {} links went down{}", links.size(),
                                  view.ports_of(device).size(),
                                  times > 1 ? fmt::format(", up to {} times each", times) : "")};
  return finding;
}

using DownSwitches = std::map<DeviceIndex, Finding>;

/// Takes the switches of each plane that has lost all of its own out of `down`.
void blame_planes(Inquiry& inquiry, DownSwitches& down) {
  const std::vector<Device>& devices = inquiry.view.telemetry.devices;
  std::map<int, std::vector<DeviceIndex>> planes;
  for (DeviceIndex device = 0; device < devices.size(); ++device) {
    if (devices[device].plane) planes[*devices[device].plane].push_back(device);
  }
  for (const auto& [plane, switches] : planes) {
    const auto is_down = [&down](DeviceIndex device) { return down.contains(device); };
    if (switches.size() < 2 || !std::ranges::all_of(switches, is_down)) continue;
    Finding all = down[switches[0]];
    all.where.clear();
    for (const DeviceIndex device : switches) {
      all.where.push_back(devices[device].name);
      down.erase(device);
    }
    all.evidence = {
        fmt::format("every link of all {} switches of plane {} went down", switches.size(), plane)};
    all.advice = "Look for what the plane's switches share: their power, or a change made to all.";
    inquiry.add(Standing::plane_down, 0,
                {"plane-imbalance",
                 {fmt::format("plane{}", plane)},
                 all.since,
                 {fmt::format("plane {} went down, and left its load to the others", plane)},
                 all.advice});
    inquiry.add(Standing::switch_down, static_cast<double>(switches.size()), std::move(all));
  }
}

void blame_link(Inquiry& inquiry, PortIndex link, const Outage& outage) {
  const FabricView& view = inquiry.view;
  const bool flaps = outage.times > 1;
  inquiry.add(
      Standing::link_down, static_cast<double>(outage.times),
      {"down-link",
       view.ends(link),
       outage.since,
       {fmt::format("{} went down {}, and is {}", view.describe(link),
                    flaps ? count_of(outage.times, "time") : "once",
                    outage.lasts ? "down now" : "up again")},
       flaps ? "Shut the port, as each flap loses packets anew. Then reseat or replace the cable "
               "and its optics."
             : "Check the cable and the optics at both ends."});
}

}  // namespace

void find_outages(Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  const Outages outages = list_outages(view);
  if (outages.empty()) return;
  DownSwitches down;
  std::set<PortIndex> explained;
  for (const bool whole : {true, false}) {
    for (DeviceIndex device = 0; device < view.telemetry.devices.size(); ++device) {
      if (view.telemetry.devices[device].is_host() || down.contains(device)) continue;
      const std::vector<PortIndex> links = failed_side(view, device, outages, whole);
      const auto is_explained = [&](PortIndex link) { return explained.contains(link); };
      if (links.empty() || (!whole && std::ranges::all_of(links, is_explained))) continue;
      down[device] = switch_finding(view, device, links, outages);
      explained.insert(links.begin(), links.end());
    }
  }
  blame_planes(inquiry, down);
  for (auto& [device, finding] : down) inquiry.add(Standing::switch_down, 1, std::move(finding));
  for (const auto& [link, outage] : outages) {
    inquiry.impaired_links.insert(link);
    if (!explained.contains(link)) blame_link(inquiry, link, outage);
  }
}

}  // namespace weft
