#include "analysis/lab/bench.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weft {
namespace {

/// Long enough for any transport to spend its retries.
constexpr const char* kTrialLimit = "600s";

Changes bare_fabric() {
  return {make_change("jobs", "[]"), make_change("probes", "[]"), make_change("verify", "false"),
          make_change("until", kTrialLimit), make_change("telemetry.interval", "auto")};
}

Change list_change(const char* key, const std::vector<std::string>& items) {
  return make_change(key, fmt::format("[{}]", fmt::join(items, ", ")));
}

}  // namespace

Bench::Bench(ScenarioLoader load, Batch& batch)
    : load_(std::move(load)),
      batch_(batch),
      fabric_(load_changed(load_, bare_fabric())),
      site_(choose_site(fabric_)) {
  if (!fabric_.nics[site_.groups[0][0]].transport.has_acks()) {
    refuse(fabric_.settings["nic"]["transport"].where(),
           "the lab times traffic until it has arrived, which udp does not promise; choose another "
           "transport");
  }
}

Results Bench::run(const Trial& trial) const {
  std::vector<std::string> faults = trial.faults;
  for (const Value& fault : fabric_.settings["faults"].items()) faults.push_back(one_line(fault));
  Changes changes = bare_fabric();
  changes.push_back(list_change("jobs", trial.jobs));
  changes.push_back(list_change("faults", faults));
  changes.insert(changes.end(), trial.changes.begin(), trial.changes.end());
  for (Change& change : changes) change.value.place_at(Where(trial.situation));

  std::optional<Scenario> scenario;
  try {
    scenario = load_changed(load_, changes);
  } catch (const InputError& error) {
    throw NotApplicable(fmt::format("the fabric refuses the test's traffic ({})", error.what()));
  }
  Results results = batch_.run(*scenario, {.telemetry = trial.telemetry});
  for (const JobResult& job : results.jobs) {
    if (job.completed || job.background) continue;
    throw TrafficStalled(
        fmt::format("the traffic did not finish {}: {}", trial.situation, job.reason));
  }
  return results;
}

PortIndex Bench::index_of(SitePort port) const {
  const Graph& graph = fabric_.graph;
  return static_cast<PortIndex>(graph.ports(port.node).data() - graph.ports(0).data()) + port.port;
}

std::string Bench::name_of(SitePort port) const {
  const Graph& graph = fabric_.graph;
  const NodeId peer = end_of(port).peer;
  return fmt::format(
      "{} -> {}{}", graph.name(port.node), graph.name(peer),
      graph.links_between(port.node, peer).size() > 1 ? fmt::format(" (port {})", port.port) : "");
}

std::string Bench::selector_of(SitePort port) const {
  const Graph& graph = fabric_.graph;
  const Graph::End& end = end_of(port);
  const std::vector<LinkId> parallel = graph.links_between(port.node, end.peer);
  const Value ends(Value::List{Value(graph.name(port.node)), Value(graph.name(end.peer))});
  return fmt::format("link: {}, index: {}", one_line(ends),
                     std::ranges::find(parallel, end.link) - parallel.begin());
}

Bytes Bench::size_for(Time time, std::int64_t most_packets) const {
  constexpr Time kUsualRoundTrip = 15_us;
  constexpr std::int64_t kLeastPackets = 16;
  const Time stretched = time.scaled(std::max(site_.round_trip / kUsualRoundTrip, 1.0));
  const std::int64_t packets = bytes_in(stretched, site_.host_rate).count() / site_.mtu.count();
  return site_.mtu * std::max(std::min(packets, most_packets), kLeastPackets);
}

}  // namespace weft
