#include "scenario/scenario.hpp"

#include <algorithm>

#include "control/control_state.hpp"
#include "scenario/fleet.hpp"
#include "scenario/job_load.hpp"
#include "scenario/jobs.hpp"
#include "scenario/scenario_file.hpp"
#include "scenario/warnings.hpp"
#include "settings/resolve.hpp"

namespace weft {

namespace {

std::vector<int> priorities_in_use(const std::vector<Job>& jobs) {
  unsigned used = 0;
  for (const Job& job : jobs) used |= 1U << job.priority | job.workload->extra_priorities();
  std::vector<int> list;
  for (int priority = 0; priority < kPriorities; ++priority) {
    if ((used >> priority & 1U) != 0) list.push_back(priority);
  }
  return list;
}

Bytes largest_frame(const Scenario& scenario) {
  Bytes largest;
  for (const Job& job : scenario.jobs) {
    for (const auto& nic : job.nics) largest = std::max(largest, nic->framing.frame());
  }
  return largest + (scenario.tenants.names().empty() ? 0_B : kTunnelHeader);
}

}  // namespace

Scenario make_scenario(Value settings, const Catalog& catalog, const JobFiles& files,
                       const FabricCache& fabrics) {
  const Param schema = scenario_schema(catalog);
  const Param& nic_param = *find_field(schema, "", "nic");
  Scenario scenario;
  scenario.settings = std::move(settings);
  const Value& keys = scenario.settings;
  scenario.name = keys["name"].text();
  scenario.seed = keys["seed"].integer();
  scenario.until = keys["until"].value_or(kNever);
  scenario.barrier = keys["barrier"].time();
  scenario.verify = keys["verify"].boolean();
  scenario.graph = fabrics.graph(keys["topology"]);
  scenario.switches =
      make_switches(keys["switch"], *find_field(schema, "", "switch"), scenario.graph, catalog);
  scenario.nics = make_nics(keys["nic"], nic_param, scenario.graph, catalog);
  scenario.tenants = Tenants(keys["tenants"], scenario.graph);
  scenario.faults = read_faults(keys["faults"], scenario.graph, scenario.seeds().of("faults"));
  scenario.jobs = make_jobs(scenario, nic_param, catalog, files);
  scenario.drain = read_drain_policy(keys["drain"]);
  scenario.sampling = read_sampling(keys["telemetry"], scenario.graph);
  scenario.probes = read_probes(keys["probes"], scenario.graph, scenario.jobs);
  scenario.priorities = priorities_in_use(scenario.jobs);
  scenario.largest_frame = largest_frame(scenario);
  set_up_subnet(scenario, fabrics);
  scenario.zoom = read_zoom(keys["zoom"], scenario.until);
  scenario.packets = expected_packets(scenario);
  scenario.engine = choose_engine(scenario);
  scenario.warnings = find_warnings(scenario);
  return scenario;
}

Scenario Scenario::with(const Changes& changes) const { return source->load(changes); }

ControlPlan Scenario::control_plan() const {
  std::vector<Time> convergence;
  convergence.reserve(graph.switches());
  for (std::uint32_t index = 0; index < graph.switches(); ++index) {
    convergence.push_back(switches[index].routing.is_static ? kNever : switches[index].convergence);
  }
  return {
      graph,      faults, drain, manager(), managed_tables, lanes_per_class, std::move(convergence),
      !credits(), seeds()};
}

}  // namespace weft
