#include "studies/variations.hpp"

namespace weft {

Value job_keys_from(const Scenario& scenario, JobId job, Time start) {
  Value keys = scenario.settings["jobs"].items()[job];
  keys.erase("after");
  keys.edit("start") = Value(start);
  return keys;
}

EngineKind common_engine(const std::vector<const Scenario*>& scenarios) {
  EngineKind engine = EngineKind::packet;
  for (const Scenario* scenario : scenarios) {
    if (scenario->settings["engine"].text() != "auto") continue;
    if (!need_for_packets(*scenario).empty()) return EngineKind::packet;
    if (scenario->engine == EngineKind::flow) engine = EngineKind::flow;
  }
  return engine;
}

EngineKind engine_for_runs(const std::vector<const Scenario*>& scenarios, double runs_each) {
  constexpr double kMostPackets = 20e6;
  double packets = 0;
  for (const Scenario* scenario : scenarios) {
    if (!need_for_packets(*scenario).empty()) return EngineKind::packet;
    packets += scenario->packets * runs_each;
  }
  return packets > kMostPackets ? EngineKind::flow : common_engine(scenarios);
}

Changes engine_change(const Scenario& scenario, EngineKind engine) {
  if (scenario.engine == engine || scenario.settings["engine"].text() != "auto") return {};
  return {{"engine", name_of(engine)}};
}

}  // namespace weft
