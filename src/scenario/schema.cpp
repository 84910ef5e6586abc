#include "scenario/schema.hpp"

#include "control/drains.hpp"
#include "control/faults.hpp"
#include "core/limits.hpp"
#include "scenario/comparison.hpp"
#include "scenario/engine.hpp"
#include "scenario/nic_config.hpp"
#include "scenario/observation.hpp"
#include "scenario/presets.hpp"
#include "scenario/reliability.hpp"
#include "scenario/switch_config.hpp"
#include "scenario/tenants.hpp"
#include "topology/builders.hpp"

namespace weft {
namespace {

Param jobs_param() {
  const Params shared = {
      param::text("name", "", "Its name in results. By default its kind"),
      param::time("start", "0", "When it starts"),
      param::text("after", "", "A job that must finish first"),
      param::integer("iterations", "1", "How often it runs, over the same connections")
          .range(1, limits::kIterations),
      param::time("compute", "0", "A pause before each iteration"),
      param::integer("priority", "3",
                     "Its PFC class or virtual lane; 0 by default under credits. An ns-3 flow file "
                     "has its own")
          .range(0, kPriorities - 1),
      param::boolean("background", "false", "It stops when the other jobs have finished"),
      param::integer("qps", "1",
                     "Queue pairs for each connection. Every message is split evenly over them")
          .range(1, 128),
      param::patch("transport", "Changes to `nic.transport` for this job"),
      param::patch("cc", "Changes to `nic.cc` for this job")};
  return param::list("jobs", "The traffic", param::choice("", "", "", job_kinds().kinds(), shared));
}

/// `switch` or `nic`: its own keys, a model under them, and overrides on top.
Param device_param(const char* key, const char* help, const Params& own,
                   const std::vector<Model>& models, const char* selector) {
  const Params model = {param::word("model", "", names_of(models),
                                    "A product, which limits the ports and sets defaults")};
  const Params overrides = {param::list(
      "overrides",
      fmt::format("For mixed fleets: each has `{}`, and the keys that differ there", selector),
      param::patch("", ""))};
  return param::group(key, help, model + own + overrides);
}

}  // namespace

Param scenario_schema(const Catalog& catalog) {
  return param::group(
      "", "",
      {param::text("name", "scenario", "Its name in results"),
       param::integer("seed", "1", "Fixes every random choice"),
       param::word("platform", "roce-ecmp", names_of(platforms()),
                   "A preset for `switch` and `nic`"),
       engine_param(),
       zoom_param(),
       param::time("until", "", "Stops the run at this simulated time"),
       param::time("barrier", "1us", "The delay of whatever waits for other hosts without a packet")
           .range(1_ns, limits::kDuration),
       param::boolean("verify", "false",
                      "Messages carry real bytes, which are placed, reduced and compared with the "
                      "true result"),
       topology_param(),
       device_param("switch", "Every switch", switch_params(catalog), switch_models(), "switches"),
       device_param("nic", "Every NIC", nic_params(catalog), nic_models(), "hosts"),
       tenants_param(),
       jobs_param(),
       faults_param(),
       drain_param(),
       telemetry_param(),
       probes_param(),
       cost_param(),
       reliability_param(),
       variants_param(),
       param::list("plugins", "Shared libraries that add algorithms", param::path("", ""))});
}

}  // namespace weft
