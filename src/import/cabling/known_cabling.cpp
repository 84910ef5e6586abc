#include "import/cabling/known_cabling.hpp"

#include "core/spelling.hpp"
#include "import/import_inputs.hpp"
#include "scenario/scenario_file.hpp"

namespace weft {
namespace {

/// containerlab's files have a topology too, whose links have endpoints.
bool is_scenario_text(const SourceFile& file) {
  return !file.contains("endpoints") && file.any_line([](std::string_view line) {
    const std::string text = lower_case(trimmed(line));
    return !text.starts_with('#') && (text.find("topology:") != std::string::npos ||
                                      text.find("\"topology\"") != std::string::npos);
  });
}

Cabling cabling_of(const Scenario& scenario) {
  const Graph& graph = scenario.graph;
  Cabling cabling;
  cabling.is_in_port_order = scenario.settings["topology"].kind() != "custom";
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    cabling.nodes.push_back({graph.name(node), !graph.is_host(node)});
  }
  for (const Link& link : graph.links()) {
    cabling.links.push_back({{link.a}, {link.b}, link.cable.rate, link.cable.delay});
  }
  return cabling;
}

Cabling cabling_of(const CablePlan& plan) {
  Cabling cabling;
  for (const CablePlan::Node& node : plan.nodes) {
    cabling.nodes.push_back({node.name, node.role != CablePlan::Role::host, node.aliases});
  }
  for (const CablePlan::Wire& wire : plan.wires) {
    cabling.links.push_back({{wire.a.node, wire.a.port},
                             {wire.b.node, wire.b.port},
                             wire.rate.value_or(Rate{}),
                             wire.delay.value_or(Time{})});
  }
  return cabling;
}

}  // namespace

Cabling read_known_cabling(const std::filesystem::path& path) {
  const SourceFile file = SourceFile::read(path, {});
  if (is_scenario_text(file)) {
    return cabling_of(ScenarioSource(file.text, file.where(), path.parent_path())
                          .check({{"jobs", Value::List{}}}));
  }
  Draft unused;
  CablePlan plan = sort_text(file, unused).cabling;
  drop_idle_wires(plan, unused);
  if (plan.wires.empty()) {
    refuse(file.where(0), "this has no cables; give a scenario, or cabling that weft import reads");
  }
  return cabling_of(plan);
}

}  // namespace weft
