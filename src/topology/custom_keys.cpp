// Writes a graph as the keys of a `custom` topology.
#include <cmath>
#include <map>

#include "core/tally.hpp"
#include "settings/ranges.hpp"
#include "topology/builders.hpp"
#include "topology/cables.hpp"
#include "topology/server_keys.hpp"

namespace weft {
namespace {

using CableKey = std::pair<Rate, Time>;

CableKey key_of(const Cable& cable) { return {cable.rate, cable.delay}; }

/// A delay that came from a length goes back to one.
void write_delay(Time delay, Value& keys) {
  const auto delay_of = [](double metres) {
    return read_cable(Value(Value::Map{{"length", Value(fmt::format("{}m", metres))}}), {}).delay;
  };
  const double metres = std::round(delay / delay_of(1e6) * 1e7) / 10;
  if (delay.count() % (1_ns).count() != 0 && delay_of(metres) == delay) {
    keys.edit("length") = Value(fmt::format("{}m", metres));
  } else {
    keys.edit("delay") = Value(delay);
  }
}

void write_cable(const CableKey& cable, const CableKey& inherited, Value& keys) {
  if (cable.first != inherited.first) keys.edit("rate") = Value(cable.first);
  if (cable.second != inherited.second) write_delay(cable.second, keys);
}

Value ends_of(const Wiring& wiring, NodeId a, NodeId b) {
  return Value(Value::List{Value(node_name(wiring, a)), Value(node_name(wiring, b))});
}

void write_overrides(const Wiring& wiring, const CableKey& host_link, const CableKey& uplink,
                     Value& topology) {
  std::map<std::pair<NodeId, NodeId>, std::map<CableKey, std::vector<std::uint32_t>>> bundles;
  std::map<std::pair<NodeId, NodeId>, std::uint32_t> widths;
  for (const Link& link : wiring.links) {
    const std::pair<NodeId, NodeId> ends = std::minmax(link.a, link.b);
    bundles[ends][key_of(link.cable)].push_back(widths[ends]++);
  }
  for (const auto& [ends, bundle] : bundles) {
    const CableKey& usual = ends.first < wiring.hosts ? host_link : uplink;
    for (const auto& [cable, indices] : bundle) {
      if (cable == usual) continue;
      Value& change = topology.edit("overrides").edit_items().emplace_back();
      change.edit("link") = ends_of(wiring, ends.first, ends.second);
      if (bundle.size() > 1) change.edit("index") = Value(to_ranges(indices));
      write_cable(cable, usual, change);
    }
  }
}

}  // namespace

std::string node_name(const Wiring& wiring, NodeId node) {
  if (node >= wiring.hosts) return wiring.switch_names[node - wiring.hosts];
  return wiring.host_names.empty() ? fmt::format("host{}", node) : wiring.host_names[node];
}

Value custom_topology_keys(const Wiring& wiring) {
  std::vector<CableKey> host_links;
  std::vector<CableKey> uplinks;
  for (const Link& link : wiring.links) {
    (std::min(link.a, link.b) < wiring.hosts ? host_links : uplinks).push_back(key_of(link.cable));
  }
  const CableKey host_link = commonest(host_links);
  const CableKey uplink = uplinks.empty() ? host_link : commonest(uplinks);
  Value topology;
  topology.edit("kind") = Value(std::string("custom"));
  write_cable(host_link, {Rate{}, kNever}, topology.edit("link"));
  if (uplink != host_link) write_cable(uplink, host_link, topology.edit("uplink"));
  write_servers(wiring.servers, topology);
  write_overrides(wiring, host_link, uplink, topology);
  for (const std::string& name : wiring.host_names) {
    topology.edit("hosts").edit_items().emplace_back(name);
  }
  for (const Link& link : wiring.links) {
    topology.edit("links").edit_items().push_back(ends_of(wiring, link.a, link.b));
  }
  return topology;
}

}  // namespace weft
