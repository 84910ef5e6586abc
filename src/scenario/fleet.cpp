#include "scenario/fleet.hpp"

#include <fnmatch.h>

#include <map>
#include <numeric>

#include "core/spelling.hpp"
#include "scenario/layers.hpp"
#include "settings/quantity_text.hpp"
#include "settings/ranges.hpp"
#include "settings/resolve.hpp"
#include "settings/yaml.hpp"
#include "topology/builders.hpp"

namespace weft {
namespace {

std::vector<NodeId> select_switches(const Graph& graph, const Value& members,
                                    const std::string& key) {
  std::vector<NodeId> chosen;
  for (const Value& item : members.is<Value::List>() ? members.items() : Value::List{members}) {
    for (const std::string& part : split(item.text(), ',')) {
      const std::string pattern(trimmed(part));
      if (pattern.find('*') == std::string::npos) {
        chosen.push_back(find_node(graph, Value(pattern, item.where())));
        if (graph.is_host(chosen.back())) {
          refuse(item.where(), "{}: {} is a host; name a switch", key, in_quotes(pattern));
        }
        continue;
      }
      const std::size_t before = chosen.size();
      for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
        if (fnmatch(pattern.c_str(), graph.name(node).c_str(), FNM_CASEFOLD) == 0) {
          chosen.push_back(node);
        }
      }
      if (chosen.size() == before) {
        refuse(item.where(), "{}: {} matches no switch; {}", key, in_quotes(pattern),
               graph.suggest_name(pattern));
      }
    }
  }
  return chosen;
}

/// What differs between a fleet of switches and one of NICs.
struct DeviceKind {
  std::string selector;
  NodeId first_node;
  std::uint32_t count;
  const std::vector<Model>& models;
  std::vector<NodeId> (*select)(const Graph&, const Value&, const std::string&);
};

void check_cabling(const Graph& graph, NodeId node, const Model& model, const Where& where) {
  const PortLimits& limits = model.ports;
  Rate used;
  for (const Graph::End& end : graph.ports(node)) {
    const Rate rate = graph.cable(end).rate;
    if (rate > limits.fastest_port) {
      refuse(
          where,
          "{} has a {} link, but the ports of {} reach {}; lower the rate or choose another model",
          printable(graph.name(node)), to_text(rate), model.name, to_text(limits.fastest_port));
    }
    used += std::max(rate, limits.least_port);
  }
  if (used <= limits.capacity) return;
  const Rate rate = graph.cable(graph.ports(node)[0]).rate;
  refuse(where,
         "{} needs {} ports, but {} has {} at {}; give it fewer links or choose another model",
         printable(graph.name(node)), graph.ports(node).size(), model.name,
         limits.capacity.count() / std::max(rate, limits.least_port).count(), to_text(rate));
}

template <class Config>
Fleet<Config> make_fleet(const Value& keys, const Param& device, const Graph& graph,
                         const DeviceKind& kind, const Catalog& catalog,
                         Config (*configure)(const Value&, const Catalog&)) {
  Value shared = keys;
  shared.erase("overrides");
  Fleet<Config> fleet{{{shared, configure(shared, catalog)}},
                      std::vector<std::uint32_t>(kind.count)};
  const std::string path = device.key + ".overrides";
  // For each change, what it makes of a variant. An entry for each device needs no variant each.
  std::map<std::string, std::map<std::uint32_t, std::uint32_t>> outcomes;
  for (const Value& entry : keys["overrides"].items()) {
    const Value::Entry* selector = find_entry(entry, kind.selector);
    if (selector == nullptr || !selector->value.given()) {
      refuse(entry.where(), "{}: each entry needs \"{}\", to say where it applies", path,
             kind.selector);
    }
    if (find_entry(entry, "overrides") != nullptr) {
      refuse(entry.where(), "{}: overrides do not nest; add another entry to the list", path);
    }
    Value changes = entry;
    changes.erase(selector->key);
    std::map<std::uint32_t, std::uint32_t>& changed = outcomes[to_yaml(changes)];
    for (const NodeId node : kind.select(graph, selector->value, path)) {
      std::uint32_t& variant = fleet.variant_of[node - kind.first_node];
      const auto [after, added] = changed.emplace(variant, fleet.variants.size());
      if (added) {
        const Value own = resolve(
            overlay_device(fleet.variants[variant].keys, changes, device, kind.models, path),
            device, path);
        fleet.variants.push_back({own, configure(own, catalog)});
      }
      variant = after->second;
    }
  }
  for (std::uint32_t index = 0; index < kind.count; ++index) {
    const Value& name = fleet.variants[fleet.variant_of[index]].keys["model"];
    if (name.given()) {
      check_cabling(graph, kind.first_node + index, *find_preset(kind.models, name.text()),
                    name.where());
    }
  }
  return fleet;
}

SwitchConfig configure_switch(const Value& keys, const Catalog& catalog) {
  SwitchConfig config = make_switch_config(keys, catalog);
  const Model* model = find_preset(switch_models(), keys["model"].text());
  if (model != nullptr && config.credits && !config.credits->buffer) {
    config.credits->buffer = model->credit_buffer;
  }
  return config;
}

}  // namespace

std::vector<HostId> select_hosts(const Graph& graph, const Value& members, const std::string& key) {
  if (!members.given()) {
    std::vector<HostId> all(graph.hosts());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  // An imported host is called `server/adapter`, and the server's name stands for all of its hosts.
  std::map<std::string, std::vector<HostId>> servers;
  return expand_members(members, key, "hosts", graph.hosts(), [&](const std::string& name) {
    const std::optional<NodeId> node = graph.find(name);
    if (node && graph.is_host(*node)) return std::vector<HostId>{*node};
    for (HostId host = servers.empty() ? 0 : graph.hosts(); host < graph.hosts(); ++host) {
      servers[lower_case(split(graph.name(host), '/')[0])].push_back(host);
    }
    return servers[lower_case(name)];
  });
}

Fleet<SwitchConfig> make_switches(const Value& keys, const Param& device, const Graph& graph,
                                  const Catalog& catalog) {
  return make_fleet(keys, device, graph,
                    {"switches", graph.hosts(), graph.switches(), switch_models(), select_switches},
                    catalog, configure_switch);
}

NicConfig configure_nic(const Value& keys, const Catalog& catalog) {
  NicConfig config = make_nic_config(keys, catalog);
  const Model* model = find_preset(nic_models(), keys["model"].text());
  if (model == nullptr || model->reorders || !config.transport.takes_any_order) return config;
  if (config.transport_name != "ddp") {
    refuse(keys["model"].where(),
           "{} cannot place packets out of order, as transport {} needs; choose another model",
           model->name, config.transport_name);
  }
  Value in_order = keys;
  in_order.edit("transport") = Value(Value::Map{{"kind", Value(std::string("go-back-n"))}});
  return make_nic_config(in_order, catalog);
}

Fleet<NicConfig> make_nics(const Value& keys, const Param& device, const Graph& graph,
                           const Catalog& catalog) {
  return make_fleet(keys, device, graph, {"hosts", 0, graph.hosts(), nic_models(), select_hosts},
                    catalog, configure_nic);
}

}  // namespace weft
