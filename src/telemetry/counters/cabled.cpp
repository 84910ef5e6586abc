#include "telemetry/counters/cabled.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cstring>
#include <deque>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "io/words.hpp"

namespace weft {
namespace {

/// Hops from the nearest host.
void set_tiers(Telemetry& fabric) {
  std::vector<std::vector<DeviceIndex>> peers(fabric.devices.size());
  for (const DevicePort& port : fabric.ports) {
    peers[port.device].push_back(fabric.ports[*port.peer].device);
  }
  std::vector<bool> seen(peers.size());
  std::deque<DeviceIndex> next;
  for (DeviceIndex device = 0; device < peers.size(); ++device) {
    seen[device] = fabric.devices[device].is_host();
    if (seen[device]) next.push_back(device);
  }
  for (; !next.empty(); next.pop_front()) {
    for (const DeviceIndex peer : peers[next.front()]) {
      if (seen[peer]) continue;
      seen[peer] = true;
      fabric.devices[peer].tier = fabric.devices[next.front()].tier + 1;
      next.push_back(peer);
    }
  }
}

/// Planes are sets of switches that only hosts join.
void set_planes(Telemetry& fabric) {
  boost::disjoint_sets_with_storage<> sets(fabric.devices.size());
  const auto is_host = [&](DeviceIndex device) { return fabric.devices[device].is_host(); };
  for (const DevicePort& port : fabric.ports) {
    const DeviceIndex far = fabric.ports[*port.peer].device;
    if (!is_host(port.device) && !is_host(far)) sets.union_set(port.device, far);
  }
  std::map<DeviceIndex, std::set<std::size_t>> reached;
  for (const DevicePort& port : fabric.ports) {
    const DeviceIndex far = fabric.ports[*port.peer].device;
    if (is_host(port.device) && !is_host(far)) {
      reached[port.device].insert(sets.find_set(std::size_t{far}));
    }
  }
  if (std::ranges::none_of(reached, [](const auto& host) { return host.second.size() > 1; })) {
    return;
  }
  std::map<std::size_t, int> numbers;
  for (DeviceIndex device = 0; device < fabric.devices.size(); ++device) {
    if (is_host(device)) continue;
    fabric.devices[device].plane =
        numbers.try_emplace(sets.find_set(std::size_t{device}), numbers.size()).first->second;
  }
}

/// Link i has the ports 2i and 2i + 1. One without a name has its position on its device.
Telemetry bare_fabric(const Cabling& cabling) {
  Telemetry fabric;
  for (const Cabling::Node& node : cabling.nodes) {
    fabric.devices.push_back({node.name, node.is_switch ? 1 : 0});
  }
  std::vector<int> used(cabling.nodes.size());
  for (const Cabling::Link& link : cabling.links) {
    for (const Cabling::End* end : {&link.a, &link.b}) {
      const int position = used[end->node]++;
      fabric.ports.push_back({static_cast<DeviceIndex>(end->node),
                              end->port.empty() ? std::to_string(position) : end->port, link.rate,
                              static_cast<PortIndex>(fabric.ports.size() ^ 1U), link.delay});
    }
  }
  set_tiers(fabric);
  set_planes(fabric);
  return fabric;
}

std::string letters_of(const std::string& name) {
  return lower_case(name.substr(0, name.find_first_of("0123456789/")));
}

/// Finds the fabric's port for each port that was read.
class PortMatcher {
 public:
  using Matches = std::map<std::pair<std::string, std::string>, PortIndex>;

  PortMatcher(const Cabling& cabling, const std::vector<PortTotals>& read) : cabling_(cabling) {
    std::map<std::string, std::vector<PortIndex>> machines;
    for (PortIndex port = 0; port < 2 * cabling.links.size(); ++port) {
      const Cabling::Node& node = cabling.nodes[end(port).node];
      std::set<std::string> keys(node.aliases.begin(), node.aliases.end());
      keys.insert({machine_key(node.server()), lower_case(node.server()), lower_case(node.name)});
      for (const std::string& key : keys) machines[key].push_back(port);
    }
    std::map<std::pair<std::string, std::string>, std::vector<std::string>> nodes;
    for (const PortTotals& port : read) {
      std::string key = machine_key(port.node);
      for (const std::string& better : {lower_case(port.node), port.guid}) {
        if (machines.contains(better)) key = better;
      }
      nodes[{port.node, key}].push_back(port.port);
    }
    for (auto& [node, ports] : nodes) match(node.first, ports, machines[node.second]);
  }

  Matches matches;
  std::vector<std::string> in_order;  ///< the nodes whose ports only their order matched

 private:
  const Cabling::End& end(PortIndex port) const {
    return port % 2 == 0 ? cabling_.links[port / 2].a : cabling_.links[port / 2].b;
  }
  /// Empty unless its node is `server/adapter`.
  std::string adapter(PortIndex port) const {
    const Cabling::Node& node = cabling_.nodes[end(port).node];
    return node.name.substr(std::min(node.server().size() + 1, node.name.size()));
  }

  /// `name` is "swp1", "7" or "mlx5_0/1".
  bool is_called(PortIndex port, const std::string& name) const {
    const std::string& own = end(port).port;
    if (same_name(own, name)) return true;
    const std::vector<std::string> parts = split(name, '/');
    if (adapter(port).empty()) return same_name(own, parts[0]);
    return same_name(adapter(port), parts[0]) &&
           (own.empty() || parts.size() == 1 || own == parts[1]);
  }

  void match(const std::string& node, std::vector<std::string>& names,
             std::vector<PortIndex> ports) {
    const std::size_t before = matches.size();
    for (const std::string& name : names) {
      const auto is_it = [&](PortIndex port) { return is_called(port, name); };
      if (std::ranges::count_if(ports, is_it) != 1) continue;
      matches[{node, name}] = *std::ranges::find_if(ports, is_it);
    }
    if (matches.size() > before || names.size() != ports.size()) return;
    const auto naturally = [](const std::string& a, const std::string& b) {
      return strverscmp(a.c_str(), b.c_str()) < 0;
    };
    const auto label = [this](PortIndex port) { return adapter(port) + end(port).port; };
    std::ranges::sort(names, naturally);
    std::ranges::stable_sort(ports, naturally, label);
    // mlx5_1 is not mlx5_0, but it may well be HCA-2.
    const std::string first = label(ports[0]);
    if (!letters_of(first).empty() && letters_of(first) == letters_of(names[0])) return;
    const bool is_switch = cabling_.nodes[end(ports[0]).node].is_switch;
    if (is_switch && (!first.empty() || (!cabling_.is_in_port_order && names[0] != "0"))) return;
    for (std::size_t i = 0; i < names.size(); ++i) matches[{node, names[i]}] = ports[i];
    if (names.size() > 1) in_order.push_back(node);
  }

  const Cabling& cabling_;
};

/// What one end of a link received, the other sent.
void mirror_traffic(Telemetry& fabric) {
  for (const auto& [sent, received] : {std::pair(Metric::tx_bytes, Metric::rx_bytes),
                                       std::pair(Metric::tx_packets, Metric::rx_packets)}) {
    for (const auto& [from, to] : {std::pair(sent, received), std::pair(received, sent)}) {
      for (const PortIndex port : fabric[from].ports()) {
        const std::optional<PortIndex> peer = fabric.ports[port].peer;
        if (!peer || !fabric[to].of(*peer).empty()) continue;
        std::ranges::copy(fabric[from].of(port),
                          fabric[to].edit(*peer, fabric.times.size()).begin());
      }
    }
  }
}

Telemetry joined(const Telemetry& read, Telemetry fabric, const PortMatcher::Matches& matches,
                 bool has_rates) {
  fabric.is_real = true;
  fabric.times = read.times;
  if (!has_rates) {
    for (DevicePort& port : fabric.ports) port.rate = {};
  }
  std::map<DeviceIndex, DeviceIndex> strangers;
  const auto stranger = [&](DeviceIndex device) {
    const auto [entry, is_new] = strangers.try_emplace(device, fabric.devices.size());
    if (is_new) fabric.devices.push_back(read.devices[device]);
    return entry->second;
  };
  for (PortIndex index = 0; index < read.ports.size(); ++index) {
    const DevicePort& port = read.ports[index];
    const auto match = matches.find({read.devices[port.device].name, port.name});
    const PortIndex place =
        match == matches.end() ? static_cast<PortIndex>(fabric.ports.size()) : match->second;
    if (match == matches.end()) fabric.ports.push_back({stranger(port.device), port.name});
    DevicePort& own = fabric.ports[place];
    own.name = port.name;
    if (own.rate == Rate{}) own.rate = port.rate;
    if (own.peer && fabric.ports[*own.peer].rate == Rate{}) fabric.ports[*own.peer].rate = own.rate;
    for (const Metric metric : all_metrics()) {
      const std::span<const std::int64_t> row = read[metric].of(index);
      // Two tools may have read one port under two names.
      if (row.empty() ||
          (!fabric[metric].of(place).empty() && fabric[metric].of(place).back() >= row.back())) {
        continue;
      }
      std::ranges::copy(row, fabric[metric].edit(place, row.size()).begin());
    }
  }
  mirror_traffic(fabric);
  fabric.communicators = read.communicators;
  fabric.collectives = read.collectives;
  fabric.collectives_are_timed = read.collectives_are_timed;
  for (CollectiveRecord& record : fabric.collectives) record.host = stranger(record.host);
  return fabric;
}

}  // namespace

void join_cabling(Collected& collected, const Cabling& cabling, const Where& source) {
  if (!collected.parts.front().is_real) {
    collected.notes.emplace_back(
        "A simulation's telemetry has its own cabling, so --fabric is not used");
    return;
  }
  const PortMatcher matcher(cabling, collected.ports);
  std::vector<std::string> unknown;
  std::set<PortIndex> links;
  for (const PortTotals& port : collected.ports) {
    const auto match = matcher.matches.find({port.node, port.port});
    if (match == matcher.matches.end()) {
      unknown.push_back(fmt::format("{} port {}", port.node, port.port));
    } else {
      links.insert(match->second / 2);
    }
  }
  if (links.empty() && !unknown.empty()) {
    refuse(source,
           "this fabric has none of the ports that were read, such as {}; give a cabling dump that "
           "names them, or name the counters' nodes as NAME=PATH",
           printable(some_of(unknown, 2)));
  }
  const Telemetry fabric = bare_fabric(cabling);
  for (Telemetry& part : collected.parts) {
    part = joined(part, fabric, matcher.matches, collected.span || part.times.size() == 1);
  }
  std::vector<std::string>& notes = collected.notes;
  notes.push_back(fmt::format("The counters cover {} of the fabric's {}", links.size(),
                              count_of(cabling.links.size(), "link")));
  if (!matcher.in_order.empty()) {
    notes.push_back(fmt::format(
        "The fabric does not call the ports of {} as their counters do, so they are assumed to be "
        "cabled in the order of their names",
        some_of(matcher.in_order)));
  }
  if (!unknown.empty()) {
    notes.push_back("Not found in the fabric, and so judged alone: " + some_of(unknown));
  }
}

}  // namespace weft
