// deadlock: a cycle of switch ports that each hold packets and wait for the next.
#include <map>

#include "diagnosis/inquiry.hpp"

namespace weft {
namespace {

/// It was held, and sent nothing or next to nothing, for as long as it had a queue.
bool is_frozen(const FabricView& view, PortIndex port, std::size_t interval) {
  return view.level(Metric::queue_bytes, port, interval) > 0 && view.held(port, interval) > 0.98 &&
         view.utilisation(port, interval) < 0.02;
}

/// A depth-first search, which never turns back along the link that it came by.
std::vector<PortIndex> find_cycle(const FabricView& view, const std::vector<PortIndex>& frozen) {
  std::map<DeviceIndex, std::vector<PortIndex>> untried;
  for (const PortIndex port : frozen) untried[view.port(port).device].push_back(port);
  for (const PortIndex first : frozen) {
    std::vector<PortIndex> path;
    std::map<DeviceIndex, std::size_t> depth_of;
    DeviceIndex at = view.port(first).device;
    while (!untried[at].empty() || !path.empty()) {
      if (untried[at].empty()) {
        depth_of.erase(at);
        at = view.port(path.back()).device;
        path.pop_back();
        continue;
      }
      depth_of[at] = path.size();
      const PortIndex port = untried[at].back();
      untried[at].pop_back();
      const DeviceIndex next = view.port(*view.port(port).peer).device;
      const auto visited = depth_of.find(next);
      if (visited != depth_of.end() && visited->second + 1 >= path.size()) continue;
      path.push_back(port);
      if (visited != depth_of.end()) {
        return {path.begin() + static_cast<std::ptrdiff_t>(visited->second), path.end()};
      }
      at = next;
    }
  }
  return {};
}

}  // namespace

void find_deadlock(Inquiry& inquiry) {
  if (inquiry.has(Standing::slow_receiver)) return;
  const FabricView& view = inquiry.view;
  std::vector<PortIndex> held;
  for (PortIndex port = 0; port < view.port_count(); ++port) {
    if (view.joins_switches(port) && view.held_time(port) > Time{}) held.push_back(port);
  }
  for (std::size_t interval = 1; !held.empty() && interval < view.samples(); ++interval) {
    std::vector<PortIndex> frozen;
    for (const PortIndex port : held) {
      if (is_frozen(view, port, interval)) frozen.push_back(port);
    }
    const std::vector<PortIndex> cycle = find_cycle(view, frozen);
    if (cycle.empty()) continue;
    Finding finding{"deadlock",
                    {},
                    view.start_of(interval),
                    {},
                    "Route so that no cycle of buffers can form (up and down, or dfsssp on "
                    "InfiniBand). A PFC watchdog breaks the cycle by dropping."};
    std::int64_t queued = 0;
    for (const PortIndex port : cycle) {
      finding.where.push_back(view.device_of(port).name);
      queued += view.level(Metric::queue_bytes, port, interval);
    }
    finding.evidence = {
        fmt::format("each of these {} switches waits for room on the next, and sends it nothing",
                    cycle.size()),
        rounded(Bytes(queued)) + " are stuck in the cycle"};
    return inquiry.add(Standing::deadlock, 0, std::move(finding));
  }
}

}  // namespace weft
