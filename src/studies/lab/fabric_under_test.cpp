#include "studies/lab/fabric_under_test.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenario/scenario_file.hpp"

namespace weft {
namespace {

Changes bare_fabric() {
  constexpr Time kLongEnoughForAllRetries = 600_s;
  return {{"jobs", Value::List{}},
          {"probes", Value::List{}},
          {"verify", false},
          {"until", kLongEnoughForAllRetries},
          {"telemetry.interval", "auto"}};
}

}  // namespace

FabricUnderTest::FabricUnderTest(const ScenarioSource& source, Batch& batch)
    : batch_(batch), scenario_(source.load(bare_fabric())), scope_(choose_scope(scenario_)) {
  if (!scenario_.nics[scope_.groups[0][0]].transport.has_acks()) {
    refuse(scenario_.settings["nic"]["transport"].where(),
           "the lab times traffic until it has arrived, which udp does not promise; choose another "
           "transport");
  }
}

Results FabricUnderTest::run(const Trial& trial) const {
  Value::List faults = trial.faults;
  std::ranges::copy(scenario_.settings["faults"].items(), std::back_inserter(faults));
  Changes changes = Changes{{"jobs", trial.jobs}, {"faults", faults}} + trial.changes;
  for (auto& [key, value] : changes) value = placed_at(std::move(value), Where(trial.situation));

  std::optional<Scenario> scenario;
  try {
    scenario = scenario_.with(changes);
    require_packets(*scenario, "the lab measures their queues and their latency");
  } catch (const InputError& error) {
    throw NotApplicable(fmt::format("the fabric refuses the test's traffic ({})", error.what()));
  }
  Results results = batch_.run(*scenario, {.telemetry = trial.telemetry});
  for (const JobResult& job : results.jobs) {
    if (job.completed || job.background) continue;
    throw TrafficStalled(
        fmt::format("the traffic did not finish {}: {}", trial.situation, job.stop.text()));
  }
  return results;
}

PortIndex FabricUnderTest::index_of(NodePort port) const {
  const Graph& graph = scenario_.graph;
  return static_cast<PortIndex>(graph.ports(port.node).data() - graph.ports(0).data()) + port.port;
}

std::string FabricUnderTest::name_of(NodePort port) const {
  const Graph& graph = scenario_.graph;
  const NodeId peer = end_of(port).peer;
  return fmt::format(
      "{} -> {}{}", graph.name(port.node), graph.name(peer),
      graph.links_between(port.node, peer).size() > 1 ? fmt::format(" (port {})", port.port) : "");
}

Changes FabricUnderTest::selector_of(NodePort port) const {
  const Graph& graph = scenario_.graph;
  const Graph::End& end = end_of(port);
  const std::vector<LinkId> parallel = graph.links_between(port.node, end.peer);
  return {{"link", std::vector{graph.name(port.node), graph.name(end.peer)}},
          {"index", std::ranges::find(parallel, end.link) - parallel.begin()}};
}

Bytes FabricUnderTest::size_for(Time time, std::int64_t most_packets) const {
  constexpr Time kUsualRoundTrip = 15_us;
  constexpr std::int64_t kLeastPackets = 16;
  const Time stretched = time.scaled(std::max(scope_.round_trip / kUsualRoundTrip, 1.0));
  const std::int64_t packets = bytes_in(stretched, scope_.host_rate).count() / scope_.mtu.count();
  return scope_.mtu * std::max(std::min(packets, most_packets), kLeastPackets);
}

}  // namespace weft
