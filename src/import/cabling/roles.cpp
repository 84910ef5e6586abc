#include "import/cabling/roles.hpp"

#include <algorithm>
#include <set>

#include "core/spelling.hpp"
#include "core/tally.hpp"

namespace weft {
namespace {

using Terms = std::initializer_list<std::string_view>;

/// A term of under five letters must be a whole word, or "storage" would be a "tor".
bool mentions(std::string_view text, Terms terms) {
  std::string spaced = ' ' + lower_case(text) + ' ';
  std::ranges::replace_if(
      spaced, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  return std::ranges::any_of(terms, [&spaced](std::string_view term) {
    const bool may_be_part = term.size() >= 5 || term == "leaf";
    return spaced.find(may_be_part ? std::string(term) : fmt::format(" {} ", term)) !=
           std::string::npos;
  });
}

bool says_host(std::string_view text) {
  return mentions(text, {"host", "server", "client", "compute", "storage", "gpu", "dgx", "hgx",
                         "node", "worker", "srv", "pc", "h"});
}

bool says_switch(std::string_view text) {
  return is_named_leaf(text) || is_named_spine(text) ||
         mentions(text, {"switch", "router", "core", "exit", "border", "agg", "internet", "sw",
                         "rtr", "r", "pe"});
}

bool runs_a_switch(std::string_view system) {
  return mentions(
      system, {"cumulus", "cvx", "sonic", "frr", "frrouting", "srlinux", "srl", "nokia", "arista",
               "ceos", "veos", "cisco", "juniper", "junos", "vyos", "bridge", "ovs"});
}

/// Nothing where only the node's name and cables are left to go by.
std::optional<CablePlan::Role> stated_role(const NodeHints& node, bool has_switch_ports) {
  using enum CablePlan::Role;
  if (says_management(node.function)) return management;
  if (says_switch(node.function)) return forwarder;
  if (says_host(node.function)) return host;
  if (says_management(node.name)) return management;
  if (runs_a_switch(node.system) || has_switch_ports) return forwarder;
  const bool runs_linux =
      mentions(node.system, {"ubuntu", "centos", "rhel", "rocky", "debian", "fedora"});
  return runs_linux && !says_switch(node.name) ? std::optional(host) : std::nullopt;
}

}  // namespace

bool says_management(std::string_view text) {
  return mentions(text, {"oob", "mgmt", "management", "ipmi", "bmc", "netq"});
}

bool is_named_leaf(std::string_view name) { return mentions(name, {"leaf", "tor", "lf"}); }
bool is_named_spine(std::string_view name) { return mentions(name, {"spine"}); }

bool is_switch_port(std::string_view port) {
  const std::string lower = lower_case(port);
  return std::ranges::any_of(Terms{"swp", "ethernet", "e1-", "et-", "xe-", "ge-"},
                             [&lower](std::string_view start) { return lower.starts_with(start); });
}

bool is_management_port(std::string_view switch_port) {
  return same_name(switch_port, "eth0") || says_management(switch_port);
}

void add_lab(const std::vector<NodeHints>& nodes, const std::vector<NamedCable>& cables,
             const Where& file, CablePlan& plan, Draft& draft) {
  using enum CablePlan::Role;
  if (cables.empty()) refuse(file.at_line(1), "the file has no cables; is it cut short?");
  std::set<std::string> with_switch_ports;
  std::map<std::string, std::set<std::string>> peers;
  for (const NamedCable& cable : cables) {
    if (is_switch_port(cable.a_port)) with_switch_ports.insert(cable.a);
    if (is_switch_port(cable.b_port)) with_switch_ports.insert(cable.b);
    peers[cable.a].insert(cable.b);
    peers[cable.b].insert(cable.a);
  }
  std::set<std::string> switches = with_switch_ports;
  for (const NodeHints& node : nodes) {
    if (stated_role(node, false).value_or(says_switch(node.name) ? forwarder : host) != host) {
      switches.insert(node.name);
    }
  }
  // A server on many rails has many neighbours too, but all of them are switches.
  const auto is_hub = [&](const std::string& name) {
    return peers[name].size() > 2 && std::ranges::any_of(peers[name], [&](const std::string& peer) {
             return !switches.contains(peer);
           });
  };
  std::map<CablePlan::Role, std::vector<std::string>> guessed;
  const auto add = [&](const NodeHints& node) {
    if (const std::optional<std::size_t> known = plan.find(node.name)) return *known;
    std::optional<CablePlan::Role> role = stated_role(node, with_switch_ports.contains(node.name));
    if (!role) {
      const bool forwards = !says_host(node.name) && (says_switch(node.name) || is_hub(node.name));
      role = forwards ? forwarder : host;
      if (!peers[node.name].empty()) guessed[*role].push_back(node.name);
    }
    return plan.node(node.name, *role);
  };
  for (const NodeHints& node : nodes) add(node);
  for (const NamedCable& cable : cables) {
    plan.connect({{add({cable.a}), cable.a_port},
                  {add({cable.b}), cable.b_port},
                  cable.where,
                  cable.rate,
                  cable.delay},
                 draft);
  }
  for (const auto& [role, names] : guessed) {
    draft.note("Taken for {}, by their names and cables: {}.", role == host ? "hosts" : "switches",
               some_of(names));
  }
}

}  // namespace weft
