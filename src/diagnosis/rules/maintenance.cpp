// maintenance: a switch was drained. It ranks high if the job slowed, or queues grew, just then.
#include <map>

#include "diagnosis/inquiry.hpp"
#include "diagnosis/signs.hpp"

namespace weft {
namespace {

/// A link that had to take over from the switch, and became congested only after it was drained.
std::string newly_congested(const FabricView& view, const Event& event, Time until,
                            const std::vector<Congestion>& congestion) {
  for (const PortIndex own : view.ports_of(event.device)) {
    if (!view.joins_switches(own)) continue;
    for (const PortIndex port : view.ports_of(view.port(*view.port(own).peer).device)) {
      const Time since = congestion[port].since;
      const auto seen = std::ranges::upper_bound(view.telemetry.times, since);
      if (view.joins_switches(port) && seen != view.telemetry.times.end() && *seen > event.at &&
          since < until) {
        return fmt::format("after that {} {}", view.describe(port), congestion[port].text());
      }
    }
  }
  return "";
}

}  // namespace

void find_maintenance(Inquiry& inquiry) {
  const FabricView& view = inquiry.view;
  std::vector<std::pair<Event, Time>> windows;
  std::map<DeviceIndex, std::size_t> latest;
  for (const Event& event : view.telemetry.events) {
    if (event.what == Event::What::link_drained && event.port) {
      inquiry.impaired_links.insert(view.link_of(*event.port));
    } else if (event.what == Event::What::maintenance_begins) {
      latest[event.device] = windows.size();
      windows.emplace_back(event, kNever);
    } else if (event.what == Event::What::maintenance_ends && latest.contains(event.device)) {
      windows[latest[event.device]].second = event.at;
    }
  }
  if (windows.empty()) return;
  std::vector<Congestion> congestion(view.port_count());
  for (PortIndex port = 0; port < view.port_count(); ++port) {
    congestion[port] = congestion_at(view, port);
  }
  for (const auto& [event, until] : windows) {
    for (const PortIndex port : view.ports_of(event.device)) {
      inquiry.impaired_links.insert(view.link_of(port));
    }
    const std::string& name = view.telemetry.devices[event.device].name;
    Finding finding{"maintenance",
                    {name},
                    event.at,
                    {fmt::format("{} was drained at {}{}", name, view.date(event.at),
                                 until == kNever ? "" : ", until " + view.date(until))},
                    "Bring the switch back, or move such work to between jobs."};
    const std::string queues = newly_congested(view, event, until, congestion);
    const bool costs = inquiry.slowdown_after(event.at) != nullptr ||
                       (inquiry.collectives.empty() && !queues.empty());
    if (!queues.empty()) finding.evidence.push_back(queues);
    if (!costs) {
      finding.advice =
          "No slowdown lines up with it, but the fabric has less to spare while it lasts.";
    }
    inquiry.add(costs ? Standing::costly_maintenance : Standing::maintenance, 0,
                std::move(finding));
  }
}

}  // namespace weft
