#include "report/html/map_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

namespace weft::report {
namespace {

constexpr std::uint32_t kNone = MapLayout::kNone;
constexpr int kHighestTier = 6;

// Past these, a panel's switches are grouped, hosts lose their own lines, and then their own cells.
constexpr std::size_t kSingleSwitchLines = 512;
constexpr std::size_t kSingleSwitches = 40;
constexpr std::size_t kSingleHosts = 64;
constexpr std::size_t kHostCells = 2048;
// Past these, devices without cabling no longer show each port, and then share cells.
constexpr std::size_t kFaceplates = 96;
constexpr std::size_t kLooseCells = 4096;

using Devices = std::span<const DeviceIndex>;

/// Cuts `devices` into at most `parts` runs of one length.
void append_parts(std::vector<Devices>& runs, Devices devices, std::size_t parts) {
  const std::size_t step = (devices.size() + parts - 1) / parts;
  for (std::size_t first = 0; first < devices.size(); first += step) {
    runs.push_back(devices.subspan(first, std::min(step, devices.size() - first)));
  }
}

class Planner {
 public:
  explicit Planner(const Telemetry& telemetry)
      : telemetry_(telemetry), nodes_(telemetry.devices.size()) {
    layout_.cell_of.assign(telemetry.ports.size(), kNone);
    survey();
  }

  MapLayout plan() && {
    for (auto& [plane, panel] : panels_) {
      layout_.panels.push_back(panels_.size() > 1 ? fmt::format("Plane {}", plane) : "");
      add_panel(plane, panel);
    }
    add_loose_devices();
    add_lines();
    return std::move(layout_);
  }

 private:
  struct Node {
    std::vector<PortIndex> ports;
    bool cabled = false;
    DeviceIndex above = kNone;  // the first neighbour of a higher tier, and of a lower one
    DeviceIndex below = kNone;
    std::vector<DeviceIndex> hosts;  // whose first link into this plane leads here
  };
  struct Panel {
    std::map<int, std::vector<DeviceIndex>> tiers;
    std::vector<DeviceIndex> stray_hosts;  // cabled to hosts alone
    std::size_t hosts = 0;
    std::size_t switch_lines = 0;
  };

  const Device& device(DeviceIndex index) const { return telemetry_.devices[index]; }
  DeviceIndex peer_of(PortIndex port) const {
    const auto& peer = telemetry_.ports[port].peer;
    return peer ? telemetry_.ports[*peer].device : kNone;
  }

  void survey() {
    for (PortIndex port = 0; port < telemetry_.ports.size(); ++port) {
      Node& node = nodes_[telemetry_.ports[port].device];
      node.ports.push_back(port);
      node.cabled = node.cabled || peer_of(port) != kNone;
    }
    for (DeviceIndex index = 0; index < nodes_.size(); ++index) {
      if (!nodes_[index].cabled) continue;
      device(index).is_host() ? survey_host(index) : survey_switch(index);
    }
  }

  void survey_host(DeviceIndex host) {
    std::vector<int> planes;
    for (const PortIndex port : nodes_[host].ports) {
      const DeviceIndex peer = peer_of(port);
      if (peer == kNone) continue;
      const int plane = device(peer).plane.value_or(0);
      if (std::ranges::count(planes, plane) > 0) continue;
      planes.push_back(plane);
      ++panels_[plane].hosts;
      (device(peer).is_host() ? panels_[plane].stray_hosts : nodes_[peer].hosts).push_back(host);
    }
  }

  void survey_switch(DeviceIndex index) {
    Node& node = nodes_[index];
    const int tier = device(index).tier;
    Panel& panel = panels_[device(index).plane.value_or(0)];
    panel.tiers[std::clamp(tier, 1, kHighestTier)].push_back(index);
    DeviceIndex previous = kNone;
    for (const PortIndex port : node.ports) {
      const DeviceIndex peer = peer_of(port);
      if (peer == kNone || device(peer).is_host() || std::exchange(previous, peer) == peer) {
        continue;
      }
      if (peer > index) ++panel.switch_lines;
      if (device(peer).tier > tier) node.above = std::min(node.above, peer);
      if (device(peer).tier < tier) node.below = std::min(node.below, peer);
    }
  }

  /// The leaves and spines of one pod agree in this, as do the cores above one spine.
  DeviceIndex family_of(DeviceIndex index) const {
    const Node& node = nodes_[index];
    if (node.below == kNone) return node.above;
    return device(index).tier == 2 ? nodes_[node.below].above : node.below;
  }

  std::vector<Devices> families(Devices tier) const {
    std::vector<Devices> runs;
    for (std::size_t first = 0, end = 1; end <= tier.size(); ++end) {
      if (end < tier.size() && family_of(tier[end]) == family_of(tier[first])) continue;
      runs.push_back(tier.subspan(first, end - first));
      first = end;
    }
    return runs;
  }

  std::string name_of_run(Devices run) const {
    const std::string& first = device(run.front()).name;
    return run.size() == 1 ? first : first + " … " + device(run.back()).name;
  }

  void add_row(std::string label, bool hosts) {
    layout_.rows.push_back(
        {static_cast<std::uint32_t>(layout_.panels.size() - 1), std::move(label), hosts});
  }
  void add_box(std::string name, std::string label = {}) {
    layout_.boxes.push_back(
        {static_cast<std::uint32_t>(layout_.rows.size() - 1), std::move(name), std::move(label)});
  }
  std::uint32_t add_cell(std::string name) {
    ++layout_.boxes.back().cells;
    box_of_.push_back(static_cast<std::uint32_t>(layout_.boxes.size() - 1));
    layout_.cells.push_back(std::move(name));
    return static_cast<std::uint32_t>(layout_.cells.size() - 1);
  }

  /// A host has a cell in each plane, which stands for its ports into that plane.
  void add_devices_cell(std::string name, Devices members, std::optional<int> plane = {}) {
    const std::uint32_t cell = add_cell(std::move(name));
    for (const DeviceIndex member : members) {
      for (const PortIndex port : nodes_[member].ports) {
        const DeviceIndex peer = peer_of(port);
        if (!plane || peer == kNone || device(peer).plane.value_or(0) == plane) {
          layout_.cell_of[port] = cell;
        }
      }
    }
  }

  /// Returns the switches of each box.
  std::vector<Devices> add_switch_row(int tier, Devices switches, bool grouped) {
    constexpr std::size_t kMostPods = 64;
    const std::size_t parts = tier == 1 ? 16 : 8;
    const std::vector<Devices> kin = families(switches);
    const bool pods = grouped && tier <= 2 && kin.size() > 1 && kin.size() <= kMostPods &&
                      kin.size() < switches.size();
    std::vector<Devices> runs;
    if (pods) {
      runs = kin;
    } else {
      append_parts(runs, switches, grouped ? parts : switches.size());
    }
    static constexpr std::array kTiers = {"leaves", "spines", "cores"};
    add_row(
        tier <= 3 ? kTiers.at(static_cast<std::size_t>(tier - 1)) : fmt::format("tier {}", tier),
        false);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      add_box(name_of_run(runs[i]), pods ? fmt::format("pod {}", i) : "");
      for (const DeviceIndex& member : runs[i]) add_devices_cell(device(member).name, {&member, 1});
    }
    return runs;
  }

  void add_hosts(int plane, Devices hosts, bool boxed) {
    for (const DeviceIndex& host : hosts) {
      if (boxed) add_box(device(host).name);
      add_devices_cell(device(host).name, {&host, 1}, plane);
    }
  }

  void add_host_row(int plane, const Panel& panel, const std::vector<Devices>& leaf_boxes) {
    const bool single = panel.hosts * std::min<std::size_t>(panels_.size(), 2) <= kSingleHosts;
    add_row("hosts", true);
    for (const Devices leaves : leaf_boxes) {
      if (!single) add_box("hosts of " + name_of_run(leaves));
      for (const DeviceIndex leaf : leaves) {
        if (single || panel.hosts * panels_.size() <= kHostCells) {
          add_hosts(plane, nodes_[leaf].hosts, single);
        } else {
          add_devices_cell("hosts of " + device(leaf).name, nodes_[leaf].hosts, plane);
        }
      }
    }
    if (!single && !panel.stray_hosts.empty()) add_box(name_of_run(panel.stray_hosts));
    add_hosts(plane, panel.stray_hosts, single);
  }

  void add_panel(int plane, Panel& panel) {
    bool grouped = panel.switch_lines * panels_.size() > kSingleSwitchLines;
    for (auto& tier : panel.tiers) {
      std::ranges::stable_sort(tier.second, {}, [this](DeviceIndex one) { return family_of(one); });
      grouped = grouped || tier.second.size() > kSingleSwitches;
    }
    std::vector<Devices> lowest;
    for (auto tier = panel.tiers.rbegin(); tier != panel.tiers.rend(); ++tier) {
      lowest = add_switch_row(tier->first, tier->second, grouped);
    }
    if (panel.hosts > 0) add_host_row(plane, panel, lowest);
  }

  void add_faceplates(Devices devices) {
    constexpr std::size_t kPerRow = 4;
    for (std::size_t i = 0; i < devices.size(); ++i) {
      if (i % kPerRow == 0) add_row("", false);
      const std::string& name = device(devices[i]).name;
      add_box(name, name);
      for (const PortIndex port : nodes_[devices[i]].ports) {
        layout_.cell_of[port] = add_cell(name + " " + telemetry_.ports[port].name);
      }
    }
  }

  void add_loose_devices() {
    std::vector<DeviceIndex> loose;
    for (DeviceIndex index = 0; index < nodes_.size(); ++index) {
      if (!nodes_[index].cabled && !nodes_[index].ports.empty()) loose.push_back(index);
    }
    if (loose.empty()) return;
    layout_.panels.emplace_back("Without known cabling");
    if (loose.size() <= kFaceplates) return add_faceplates(loose);
    add_row("devices", false);
    add_box(name_of_run(loose));
    std::vector<Devices> runs;
    append_parts(runs, loose, kLooseCells);
    for (const Devices run : runs) add_devices_cell(name_of_run(run), run);
  }

  void add_lines() {
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> line_between;
    layout_.way_of.assign(telemetry_.ports.size(), kNone);
    for (PortIndex port = 0; port < telemetry_.ports.size(); ++port) {
      const auto& peer = telemetry_.ports[port].peer;
      if (!peer || layout_.cell_of[port] == kNone || layout_.cell_of[*peer] == kNone) continue;
      const std::uint32_t from = box_of_[layout_.cell_of[port]];
      const std::uint32_t to = box_of_[layout_.cell_of[*peer]];
      if (from == to) continue;
      const auto [entry, added] = line_between.try_emplace(
          std::minmax(from, to), static_cast<std::uint32_t>(layout_.lines.size()));
      if (added) layout_.lines.push_back({from, to});
      MapLayout::Line& line = layout_.lines[entry->second];
      if (line.a == from) ++line.links;
      layout_.way_of[port] = 2 * entry->second + (line.a == from ? 0 : 1);
    }
  }

  const Telemetry& telemetry_;
  std::vector<Node> nodes_;
  std::map<int, Panel> panels_;
  MapLayout layout_;
  std::vector<std::uint32_t> box_of_;  // by cell
};

}  // namespace

MapLayout lay_out_map(const Telemetry& telemetry) { return Planner(telemetry).plan(); }

}  // namespace weft::report
