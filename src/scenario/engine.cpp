#include "scenario/engine.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "scenario/job_load.hpp"
#include "scenario/scenario.hpp"
#include "settings/quantity_text.hpp"
#include "workload/nccl/procedure.hpp"

namespace weft {
namespace {

/// Minutes on one core.
constexpr double kMostPacketsByDefault = 100e6;
constexpr double kMostNvlinkMessagesByDefault = 5e6;

double connections_of(const Scenario& scenario) {
  double connections = 0;
  for (const Job& job : scenario.jobs) {
    connections += job.workload->volume().connections * job.queue_pairs;
  }
  return connections;
}

/// A collective across racks has few packets for its many messages on NVLink. A job with one that
/// stays on NVLink is not counted, as that is computed whole.
bool has_many_nvlink_messages(const Scenario& scenario) {
  if (scenario.graph.servers().domain == 1) return false;
  double messages = 0;
  for (const JobLoad& load : job_loads(scenario)) {
    bool all_cross_servers = true;
    load.job->workload->for_each_procedure([&](const Procedure& procedure) {
      all_cross_servers = all_cross_servers && procedure.layout().servers() > 1;
    });
    if (all_cross_servers) messages += load.nvlink_messages;
  }
  return messages > kMostNvlinkMessagesByDefault;
}

void check_packets_possible(const Scenario& scenario, const std::string& reason) {
  const Value& asked = scenario.settings["engine"];
  if (asked.text() == "flow") {
    refuse(asked.where(), "engine: flow has no packets, and {}; set engine to auto or packet",
           reason);
  }
  if (connections_of(scenario) <= limits::kFlows) return;
  refuse(
      scenario.settings["jobs"].where(),
      "{}, and {:.0f} connections are past the packet engine's limit of {}; use fewer hosts or qps",
      reason, connections_of(scenario), with_commas(limits::kFlows));
}

}  // namespace

Param engine_param() {
  return param::word("engine", "auto", {"auto", "packet", "flow"},
                     "`packet` simulates every packet, and `flow` only rates. `auto` takes packets "
                     "up to 100 million of them, and where the scenario needs them");
}

Param zoom_param() {
  return param::group(
             "zoom",
             "A stretch that runs as packets under either engine. The telemetry covers "
             "only that",
             {param::time("at", "", "When it begins").required(),
              param::time("for", "2ms", "How long it lasts").range(1_us, limits::kDuration)})
      .optional();
}

std::optional<Zoom> read_zoom(const Value& keys, Time until) {
  if (!keys.given()) return std::nullopt;
  if (keys["at"].time() >= until) {
    refuse(keys["at"].where(), "zoom.at is not before until ({}); make it earlier", to_text(until));
  }
  return Zoom{keys["at"].time(), keys["for"].time()};
}

std::string need_for_packets(const Scenario& scenario) {
  if (scenario.verify) return "verify checks every byte";
  if (!scenario.probes.empty() && !scenario.zoom) return "probes without a zoom watch every packet";
  for (const Job& job : scenario.jobs) {
    if (job.workload->carries_bytes()) {
      return fmt::format("job {} carries real bytes", in_quotes(job.name));
    }
  }
  for (const auto& variant : scenario.switches.variants) {
    const Routing& routing = variant.config.routing;
    if (routing.of_ordered == Spreading::unknown || routing.of_unordered == Spreading::unknown) {
      return fmt::format("only packets show which ways the routing {} takes",
                         in_quotes(variant.config.routing_name));
    }
  }
  return "";
}

EngineKind choose_engine(const Scenario& scenario) {
  const std::string asked = scenario.settings["engine"].text();
  if (asked == "packet") return EngineKind::packet;
  if (const std::string need = need_for_packets(scenario); !need.empty()) {
    check_packets_possible(scenario, need);
    return EngineKind::packet;
  }
  if (asked == "flow") return EngineKind::flow;
  const bool is_large = scenario.packets > kMostPacketsByDefault ||
                        connections_of(scenario) > limits::kFlows ||
                        has_many_nvlink_messages(scenario);
  return is_large ? EngineKind::flow : EngineKind::packet;
}

void require_packets(Scenario& scenario, const std::string& reason) {
  check_packets_possible(scenario, reason);
  scenario.engine = EngineKind::packet;
}

}  // namespace weft
