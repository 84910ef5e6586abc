// Turns a cable plan into a scenario's `topology`.
#include <boost/pending/disjoint_sets.hpp>
#include <set>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/cabling/cable_plan.hpp"
#include "import/cabling/roles.hpp"
#include "settings/quantity_text.hpp"
#include "topology/builders.hpp"

namespace weft {
namespace {

using Role = CablePlan::Role;
using Wire = CablePlan::Wire;

constexpr Cable kAssumedCable{400_Gbps, 1_us};

std::size_t host_ends(const CablePlan& plan, const Wire& wire) {
  return (plan.nodes[wire.a.node].role == Role::host ? 1U : 0U) +
         (plan.nodes[wire.b.node].role == Role::host ? 1U : 0U);
}

std::vector<std::size_t> count_links(const CablePlan& plan) {
  std::vector<std::size_t> links(plan.nodes.size());
  for (const Wire& wire : plan.wires) {
    ++links[wire.a.node];
    ++links[wire.b.node];
  }
  return links;
}

/// A plan of little but switches gets hosts, so that it can carry traffic.
void assume_hosts(CablePlan& plan, Draft& draft) {
  const std::vector<std::size_t> links = count_links(plan);
  std::vector<std::size_t> cabled;
  std::vector<std::size_t> leaves;
  std::size_t hosts = 0;
  for (std::size_t node = 0; node < links.size(); ++node) {
    if (links[node] == 0) continue;
    if (plan.nodes[node].role == Role::host) {
      ++hosts;
      continue;
    }
    cabled.push_back(node);
    if (is_named_leaf(plan.nodes[node].name)) leaves.push_back(node);
  }
  if (hosts >= 2) return;
  if (leaves.size() < 2) leaves = cabled;
  std::vector<std::string> names;
  for (const std::size_t leaf : leaves) {
    names.push_back(plan.nodes[leaf].name);
    plan.wires.push_back({{plan.node(names.back() + "-host", Role::host), ""}, {leaf, ""}});
  }
  draft.note("Fewer than two hosts are cabled, so one is assumed on each of {}.", some_of(names));
}

/// An open rate is that of the other cables of its tier, if any has one.
void assume_cables(CablePlan& plan, Draft& draft) {
  std::map<bool, std::vector<Rate>> rates;
  for (const Wire& wire : plan.wires) {
    if (wire.rate) rates[host_ends(plan, wire) > 0].push_back(*wire.rate);
  }
  std::map<bool, Rate> usual;
  for (const bool to_host : {false, true}) {
    const std::vector<Rate>& known = rates[rates[to_host].empty() ? !to_host : to_host];
    usual[to_host] = known.empty() ? kAssumedCable.rate : commonest(known);
  }
  std::map<Rate, std::size_t> assumed;
  std::size_t without_length = 0;
  for (Wire& wire : plan.wires) {
    if (!wire.rate) ++assumed[wire.rate.emplace(usual[host_ends(plan, wire) > 0])];
    if (!wire.delay) ++without_length;
    wire.delay = wire.delay.value_or(kAssumedCable.delay);
  }
  for (const auto& [rate, count] : assumed) {
    draft.note("No speed is given for {}, so {} is assumed.", count_of(count, "cable"),
               to_text(rate));
  }
  if (without_length > 0) {
    draft.note("No length is given for {}, so a delay of {} is assumed.",
               count_of(without_length, "cable"), to_text(kAssumedCable.delay));
  }
}

/// The few cables that are slower than their tier have usually trained down.
void warn_of_slow_cables(const CablePlan& plan, Draft& draft) {
  for (const std::size_t ends : {0U, 1U}) {
    std::vector<Rate> rates;
    for (const Wire& wire : plan.wires) {
      if (host_ends(plan, wire) == ends && wire.rate) rates.push_back(*wire.rate);
    }
    if (rates.empty()) continue;
    const Rate usual = commonest(rates);
    std::vector<std::string> slow;
    for (const Wire& wire : plan.wires) {
      if (host_ends(plan, wire) != ends || wire.rate.value_or(usual) >= usual) continue;
      slow.push_back(fmt::format("{} to {} at {}", plan.describe(wire.a), plan.describe(wire.b),
                                 to_text(*wire.rate)));
    }
    if (slow.empty() || slow.size() * 4 > rates.size()) continue;
    draft.warn("slower than the {} of the other cables {}: {}", to_text(usual),
               ends == 0 ? "between switches" : "to hosts", some_of(slow));
  }
}

/// Hosts come first, each server's together. It sorts the plan's wires as it does the links.
Wiring to_wiring(CablePlan& plan) {
  const std::vector<std::size_t> links = count_links(plan);
  std::vector<std::size_t> order;
  for (std::size_t node = 0; node < links.size(); ++node) {
    if (links[node] > 0) order.push_back(node);
  }
  std::ranges::stable_sort(order, [&plan](std::size_t a, std::size_t b) {
    const CablePlan::Node& first = plan.nodes[a];
    const CablePlan::Node& second = plan.nodes[b];
    return first.role == second.role ? natural_less(first.name, second.name)
                                     : first.role < second.role;
  });
  Wiring wiring;
  std::vector<NodeId> id_of(plan.nodes.size());
  bool numbered = true;
  for (NodeId id = 0; id < order.size(); ++id) {
    const CablePlan::Node& node = plan.nodes[order[id]];
    id_of[order[id]] = id;
    (node.role == Role::host ? wiring.host_names : wiring.switch_names).push_back(node.name);
    numbered = numbered && (node.role == Role::host ? node.name == fmt::format("host{}", id)
                                                    : !host_number(node.name));
  }
  wiring.hosts = static_cast<std::uint32_t>(wiring.host_names.size());
  if (numbered) wiring.host_names.clear();
  std::ranges::stable_sort(plan.wires, {}, [&id_of](const Wire& wire) {
    return std::pair<NodeId, NodeId>(std::minmax(id_of[wire.a.node], id_of[wire.b.node]));
  });
  for (const Wire& wire : plan.wires) {
    const auto [a, b] = std::minmax(id_of[wire.a.node], id_of[wire.b.node]);
    wiring.links.push_back({a, b, {*wire.rate, *wire.delay}});
  }
  return wiring;
}

void warn_of_islands(const Wiring& wiring, Draft& draft) {
  boost::disjoint_sets_with_storage<> parts(wiring.hosts + wiring.switch_names.size());
  for (const Link& link : wiring.links) parts.union_set(link.a, link.b);
  std::vector<std::size_t> part_of;
  for (NodeId host = 0; host < wiring.hosts; ++host) {
    part_of.push_back(parts.find_set(std::size_t{host}));
  }
  const std::size_t largest = commonest(part_of);
  std::vector<std::string> apart;
  for (NodeId host = 0; host < wiring.hosts; ++host) {
    if (part_of[host] != largest) apart.push_back(node_name(wiring, host));
  }
  if (apart.empty()) return;
  draft.warn("no cables join {} to the other hosts, so a job must keep to one part",
             some_of(apart));
}

/// 1 unless every host is an adapter of a server, and all servers have equally many.
std::uint32_t adapters_per_server(const Wiring& wiring, Draft& draft) {
  std::map<std::string, std::uint32_t> adapters;
  for (const std::string& name : wiring.host_names) ++adapters[name.substr(0, name.find('/'))];
  std::set<std::uint32_t> counts;
  for (const auto& [server, count] : adapters) counts.insert(count);
  if (counts.size() > 1) {
    draft.note(
        "Servers have {} to {} adapters, so no NVLink joins their hosts here. `weft replay` groups "
        "them as its log does.",
        *counts.begin(), *counts.rbegin());
  }
  if (counts.size() != 1 || *counts.begin() == 1) return 1;
  draft.note(
      "Each server has {} adapters. Each is assumed to have a GPU, and NVLink to join those.",
      *counts.begin());
  return *counts.begin();
}

void import_losses(const CablePlan& plan, Draft& draft) {
  std::map<std::pair<std::size_t, std::size_t>, std::int64_t> parallel;
  for (const Wire& wire : plan.wires) {
    const std::int64_t index = parallel[std::minmax(wire.a.node, wire.b.node)]++;
    if (wire.loss == 0) continue;
    const Value::List ends = {Value(plan.nodes[wire.a.node].name),
                              Value(plan.nodes[wire.b.node].name)};
    draft.at("faults").edit_items().push_back(map_of({{"kind", std::string("loss")},
                                                      {"link", ends},
                                                      {"index", index},
                                                      {"probability", wire.loss}}));
  }
}

}  // namespace

void drop_idle_wires(CablePlan& plan, Draft& draft) {
  const auto manages = [&plan](const CablePlan::End& end) {
    const Role role = plan.nodes[end.node].role;
    return role == Role::management || (role == Role::forwarder && is_management_port(end.port));
  };
  const std::size_t managing = std::erase_if(
      plan.wires, [&](const Wire& wire) { return manages(wire.a) || manages(wire.b); });
  std::vector<std::string> looped;
  std::erase_if(plan.wires, [&](const Wire& wire) {
    if (wire.a.node == wire.b.node) looped.push_back(plan.describe(wire.a));
    return wire.a.node == wire.b.node;
  });
  std::vector<std::string> managers;
  std::vector<std::string> unlinked;
  const std::vector<std::size_t> links = count_links(plan);
  for (std::size_t node = 0; node < plan.nodes.size(); ++node) {
    if (links[node] > 0) continue;
    (plan.nodes[node].role == Role::management ? managers : unlinked)
        .push_back(plan.nodes[node].name);
  }
  if (!managers.empty()) draft.note("Left out as management: {}.", some_of(managers, 8));
  if (managing > 0) draft.note("Left out: {}.", count_of(managing, "management cable"));
  if (!looped.empty()) draft.note("Left out, as cabled to their own node: {}.", some_of(looped));
  if (!unlinked.empty()) {
    draft.note("Left out, as they have no data cable: {}.", some_of(unlinked, 8));
  }
}

void import_cable_plan(CablePlan plan, Draft& draft) {
  const Where first = plan.wires.at(0).where;
  drop_idle_wires(plan, draft);
  if (plan.wires.empty()) {
    refuse(first, "no cable is left that could carry data; import the cabling of the data network");
  }
  warn_of_slow_cables(plan, draft);
  assume_hosts(plan, draft);
  assume_cables(plan, draft);
  split_servers(plan, draft);
  Wiring wiring = to_wiring(plan);
  draft.note("The fabric has {}, {} and {}.", count_of(wiring.hosts, "host"),
             count_of(wiring.switch_names.size(), "switch"),
             count_of(wiring.links.size(), "cable"));
  warn_of_islands(wiring, draft);
  wiring.servers.gpus =
      plan.gpus_per_server > 0 ? plan.gpus_per_server : adapters_per_server(wiring, draft);
  wiring.servers.nvlink_rate = plan.nvlink_rate.value_or(Rate{});
  draft.at("topology") = custom_topology_keys(wiring);
  import_losses(plan, draft);
  if (!plan.tables.empty()) import_forwarding_tables(plan, wiring, draft);
}

}  // namespace weft
