// The topology `custom`: any graph, as a list of links.
#include "topology/builders.hpp"

#include <algorithm>

#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"
#include "topology/cables.hpp"
#include "topology/server_keys.hpp"

namespace weft {
namespace {

using NodesByName = std::unordered_map<std::string, NodeId>;

void check_pairs(const Value& links) {
  if (links.items().empty()) {
    refuse(links.where(), "topology.links is empty; list links like [[host0, a], [host1, a]]");
  }
  for (const Value& link : links.items()) {
    if (link.items().size() != 2) {
      refuse(link.where(), "topology.links: a link has two ends, like [host0, leaf0]");
    }
  }
}

NodesByName named_hosts(const Value& names, Wiring& wiring) {
  NodesByName nodes;
  for (const Value& name : names.items()) {
    if (!nodes.emplace(name.text(), wiring.hosts++).second) {
      refuse(name.where(), "topology.hosts lists {} twice; keep one", in_quotes(name.text()));
    }
    if (is_bare_number(name.text()) && name.text() != std::to_string(wiring.hosts - 1)) {
      refuse(name.where(),
             "topology.hosts: jobs would take {0} for a host's position; call it n{0}",
             printable(name.text()));
    }
    wiring.host_names.push_back(name.text());
  }
  return nodes;
}

NodesByName numbered_hosts(const Value& links, Wiring& wiring) {
  NodesByName nodes;
  for (const Value& link : links.items()) {
    for (const Value& end : link.items()) {
      const std::optional<std::int64_t> number = host_number(end.text());
      if (!number) continue;
      check_fabric_size(end.where(), static_cast<double>(*number) + 1, 0, 0);
      nodes[end.text()] = static_cast<NodeId>(*number);
      wiring.hosts = std::max(wiring.hosts, static_cast<NodeId>(*number + 1));
    }
  }
  return nodes;
}

Wiring custom(const Value& keys) {
  const Value& links = keys["links"];
  check_pairs(links);
  Wiring wiring;
  wiring.servers = read_servers(keys);
  NodesByName nodes =
      keys["hosts"].given() ? named_hosts(keys["hosts"], wiring) : numbered_hosts(links, wiring);
  if (wiring.hosts == 0) {
    refuse(links.where(),
           "topology.links has no hosts; call them host0, host1, ... or list their names under "
           "\"hosts\"");
  }
  std::unordered_map<std::string, std::string> spellings;
  for (const std::string& name : wiring.host_names) spellings.emplace(lower_case(name), name);
  const auto node_of = [&](const Value& end) {
    const auto [entry, added] =
        nodes.emplace(end.text(), static_cast<NodeId>(wiring.hosts + wiring.switch_names.size()));
    if (!added) return entry->second;
    const auto [first, is_new] = spellings.emplace(lower_case(end.text()), end.text());
    if (!is_new) {
      refuse(end.where(),
             "topology.links: {} and {} differ only in letter case; use one spelling, or distinct "
             "names",
             in_quotes(end.text()), in_quotes(first->second));
    }
    wiring.switch_names.push_back(end.text());
    return entry->second;
  };
  const Cable host_link = read_cable(keys["link"], {});
  const Cable uplink = read_cable(keys["uplink"], host_link);
  for (const Value& link : links.items()) {
    const NodeId a = node_of(link.items()[0]);
    const NodeId b = node_of(link.items()[1]);
    if (a == b) {
      refuse(link.where(), "topology.links: {} is linked to itself; name two nodes",
             in_quotes(link.items()[0].text()));
    }
    wiring.links.push_back({a, b, std::min(a, b) < wiring.hosts ? host_link : uplink});
  }
  return wiring;
}

}  // namespace

void add_custom_topology(Registry<Wiring>& topologies) {
  const Param name = param::text("", "", "");
  topologies.add(
      {"custom",
       "Any graph. A host may have several links, and never forwards",
       {param::list("links", "Pairs of names; repeat a pair for parallel links",
                    param::list("", "", name))
            .required(),
        param::list("hosts", "The hosts' names in order, where they are not `hostN`", name)}},
      custom);
}

}  // namespace weft
