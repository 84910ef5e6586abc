#include "scenario/subnet.hpp"

#include "control/subnet_manager.hpp"
#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "scenario/changes.hpp"
#include "scenario/given_tables.hpp"
#include "scenario/link_buffers.hpp"
#include "settings/quantity_text.hpp"
#include "topology/builders.hpp"
#include "topology/reach.hpp"

namespace weft {
namespace {

void check_switches_agree(const Scenario& scenario) {
  const Where& overrides = scenario.settings["switch"]["overrides"].where();
  for (const auto& [keys, config] : scenario.switches.variants) {
    if (config.routing.manager != scenario.manager()) {
      refuse(overrides,
             "one subnet manager routes the whole fabric; set it under switch.routing, not in "
             "overrides");
    }
    if (config.credits.has_value() != scenario.credits().has_value()) {
      refuse(overrides,
             "both ends of a link must count credits; set flow_control for all switches, not in "
             "overrides");
    }
    const std::optional<Bytes> buffer = config.credits ? config.credits->buffer : std::nullopt;
    if (buffer && buffer->count() / 64 < blocks_of(scenario.largest_frame)) {
      refuse(keys["flow_control"]["buffer"].where().known() ? keys["flow_control"]["buffer"].where()
                                                            : scenario.settings.where(),
             "a credit buffer of {} holds no whole packet; make it {}B or more", to_text(*buffer),
             64 * blocks_of(scenario.largest_frame));
    }
  }
  if (scenario.credits() && !scenario.tenants.names().empty()) {
    refuse(scenario.settings["tenants"].where(),
           "tenants are EVPN VRFs, which need Ethernet; remove them, or choose a platform without "
           "credits");
  }
}

void check_route_entries(const Scenario& scenario) {
  const std::int64_t entries = route_entries(scenario);
  if (entries <= limits::kRouteEntries) return;
  refuse(scenario.settings["topology"].where(),
         "topology: {} routes are past the limit of {}, as each switch has one to each {}",
         with_commas(entries), with_commas(limits::kRouteEntries),
         scenario.manager()
             ? "host under a subnet manager; use a smaller fabric, or adaptive routing"
             : "leaf; use larger switches");
}

std::pair<std::shared_ptr<const Routes>, std::shared_ptr<const PortTables>> first_routes(
    const Scenario& scenario) {
  const Graph& graph = scenario.graph;
  const std::optional<ManagerSettings>& settings = scenario.manager();
  if (!settings) return {std::make_shared<const Routes>(graph), nullptr};
  const Value& given = scenario.switches.variants[0].keys["routing"]["tables"];
  SubnetManager::Sweep sweep = given.given()
                                   ? SubnetManager::Sweep{given_tables(graph, given)}
                                   : SubnetManager(graph, *settings, scenario.lanes_per_class)
                                         .sweep(healthy_capacity(graph), nullptr);
  if (!sweep.free_of_loops && scenario.switches.variants[0].keys["flow_control"].kind() != "none") {
    refuse(scenario.settings["topology"].where(),
           "dfsssp needs more than {} virtual lanes for each priority here; use credits and fewer "
           "priorities, or another engine",
           scenario.lanes_per_class);
  }
  const auto tables = std::make_shared<const PortTables>(std::move(sweep.tables));
  return {std::make_shared<const Routes>(graph, *tables), tables};
}

}  // namespace

void set_up_subnet(Scenario& scenario, const FabricCache& fabrics) {
  check_switches_agree(scenario);
  const std::optional<ManagerSettings>& settings = scenario.manager();
  const bool has_layers = settings && settings->engine == "dfsssp";
  if (scenario.credits() && (has_layers || scenario.credits()->sprays_lanes)) {
    scenario.lanes_per_class =
        static_cast<Lane>(kPriorities / std::max<std::size_t>(scenario.priorities.size(), 1));
  }
  check_route_entries(scenario);
  if (has_layers) fabrics.add_routes(scenario);  // only they show whether the lanes suffice
}

std::int64_t route_entries(const Scenario& scenario) {
  const Graph& graph = scenario.graph;
  return (scenario.manager() ? graph.hosts() : count_edges(graph)) * graph.switches();
}

const Graph& FabricCache::graph(const Value& topology) const {
  return graphs_.get(fingerprint(topology), [&] { return build_graph(topology); });
}

void FabricCache::add_routes(Scenario& scenario) const {
  std::string key = fingerprint(scenario.settings["topology"]);
  if (scenario.manager()) {
    const Value& keys = scenario.switches.variants[0].keys;
    key += fingerprint(keys["routing"]) + keys["flow_control"].kind() +
           std::to_string(scenario.lanes_per_class);
  }
  std::tie(scenario.routes, scenario.managed_tables) =
      routes_.get(key, [&] { return first_routes(scenario); });
}

}  // namespace weft
