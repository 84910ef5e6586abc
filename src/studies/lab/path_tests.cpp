// How a healthy fabric spreads traffic: path-imbalance, reordering and collectives.
#include <fmt/format.h>

#include <algorithm>

#include "settings/quantity_text.hpp"
#include "studies/lab/exchange.hpp"
#include "studies/lab/tests.hpp"
#include "studies/statistics.hpp"

namespace weft::lab {
namespace {

/// Neighbours in it sit on different leaves, so that every step crosses the fabric.
std::vector<HostId> crossing_ring(const TestScope& scope) {
  constexpr std::size_t kMostPerLeaf = 16;
  std::vector<HostId> ring;
  const std::size_t size = std::min(scope.groups[0].size(), kMostPerLeaf);
  for (std::size_t index = 0; index < size; ++index) {
    ring.push_back(scope.groups[0][index]);
    ring.push_back(scope.groups[1][(index + size / 2) % size]);
  }
  return ring;
}

}  // namespace

void path_imbalance(const FabricUnderTest& fabric, LabOutcome& outcome) {
  const Exchange exchange(fabric);
  exchange.require_paths();
  outcome.procedure = exchange.description() + '.';
  outcome.advice =
      "Flows that keep one path collide. Try adaptive routing with NICs that can reorder, or more "
      "queue pairs.";
  const Results results = exchange.run_healthy();
  const Time time = results.jobs[0].time;
  std::vector<double> gbps;
  std::vector<double> loads;
  std::vector<double> queues;
  for (const NodePort& uplink : fabric.scope().uplinks) {
    const PortCounters& counters = results.ports[fabric.index_of(uplink)].counters;
    gbps.push_back(in_gbps(rate_of(counters.tx_bytes, time)));
    loads.push_back(gbps.back() / in_gbps(fabric.rate_of(uplink)));
    queues.push_back(counters.peak_queue.real());
  }
  outcome.add("efficiency", "throughput, of what the cabling allows", Unit::share,
              exchange.efficiency(results));
  outcome.at_least(kLeastEfficiency);
  outcome.add("imbalance", "busiest uplink over the mean", Unit::ratio,
              std::ranges::max(loads) / mean_of(loads));
  // Where the uplinks could carry twice the load, an uneven spread holds nothing up.
  if (fabric.scope().demand() * 2 > fabric.scope().narrowest) outcome.at_most(1.25);
  outcome.add("slowest_gbps", "slowest flow", Unit::gbps, results.jobs[0].goodput_gbps.min);
  outcome.add("fastest_gbps", "fastest flow", Unit::gbps, results.jobs[0].goodput_gbps.max);
  outcome.add("deepest_queue_bytes", "deepest uplink queue", Unit::bytes, std::ranges::max(queues));
  outcome.add("shallowest_queue_bytes", "shallowest uplink queue", Unit::bytes,
              std::ranges::min(queues));
  outcome.plots = {
      exchange.uplink_plot("Load of each uplink", "Mean rate", "Gb/s", {{"Load", gbps}}),
      exchange.uplink_plot("Peak queue of each uplink", "Queue", "B", {{"Peak queue", queues}})};
}

void reordering(const FabricUnderTest& fabric, LabOutcome& outcome) {
  constexpr Time kDetour = 2_us;
  constexpr Bytes kMostVerified = 2_MB;
  const TestScope& scope = fabric.scope();
  Exchange(fabric).require_paths();
  Value::List overrides = fabric.scenario().settings["topology"]["overrides"].items();
  for (std::size_t index = 0; index < scope.uplinks.size(); index += 2) {
    const NodePort uplink = scope.uplinks[index];
    const Time delay = fabric.scenario().graph.cable(fabric.end_of(uplink)).delay + kDetour;
    overrides.push_back(map_of(fabric.selector_of(uplink) + Changes{{"delay", delay}}));
  }
  const Exchange exchange(fabric, {{"verify", true}, {"topology.overrides", overrides}},
                          kMostVerified.count() / scope.mtu.count());
  outcome.procedure =
      fmt::format("{}, as real bytes. Every second uplink of one leaf is made {} longer.",
                  exchange.description(), rounded(kDetour));
  outcome.advice =
      "The transport takes late packets for lost ones. Use transport ddp with a larger window, or "
      "spray only traffic that can be reordered.";
  const Results results = fabric.run(exchange.trial("over paths of unequal length"));
  const Counters& counters = results.counters;
  const auto needless =
      std::max<std::int64_t>(counters.retransmits - counters.drops - counters.trims, 0);
  outcome.add("corrupt_bytes", "corrupt data", Unit::bytes, results.corrupt.real());
  outcome.at_most(0);
  outcome.add("needless_resends", "packets resent though not lost", Unit::share,
              static_cast<double>(needless) / static_cast<double>(counters.data_packets));
  outcome.at_most(0.001);
  outcome.add("checked_bytes", "data checked", Unit::bytes, results.checked.real());
  outcome.count("out_of_order", "packets out of order", counters.out_of_order);
  outcome.count("reorder_distance", "farthest ahead, in packets",
                results.jobs[0].reorder_distance.max());
  outcome.count("retransmits", "retransmissions", counters.retransmits);
  if (counters.out_of_order == 0) {
    outcome.notes.emplace_back("This fabric kept every flow in order.");
  }
}

void collectives(const FabricUnderTest& fabric, LabOutcome& outcome) {
  constexpr std::int64_t kMostPackets = 500'000;
  const TestScope& scope = fabric.scope();
  const std::vector<HostId> ring = crossing_ring(scope);
  const std::int64_t ranks = std::ssize(ring);
  const Bytes piece = fabric.size_for(40_us, kMostPackets / (2 * ranks * ranks));
  const double crowding = std::max(scope.host_rate * (ranks / 2) / scope.narrowest, 1.0);
  outcome.procedure = fmt::format(
      "{} ranks run a ring all-reduce and a ring all-gather of {}{}.", ranks,
      rounded(piece * ranks), scope.uplinks.empty() ? "" : ", with each step between two leaves");
  outcome.advice =
      "A ring runs at the pace of its slowest flow. See path-imbalance, and look for a slow link.";
  LabPlot plot{
      "Bus bandwidth", "Bus bandwidth", "GB/s", {}, {}, {{"Measured"}, {"Cabling allows"}}};
  Counters sum;
  for (const auto& [kind, name] :
       {std::pair("allreduce", "all-reduce"), {"allgather", "all-gather"}}) {
    const Value keys = map_of({{"kind", kind}, {"hosts", ring}, {"size", piece * ranks}});
    const Results results = fabric.run({fmt::format("in the {}", name), {keys}});
    const JobResult& job = results.jobs[0];
    const Time sending = wire_time(job.bytes / ranks, scope.host_rate).scaled(crowding);
    const double efficiency = std::max(job.ideal, sending) / job.time;
    outcome.add(fmt::format("{}_efficiency", kind),
                fmt::format("{}, of what the cabling allows", name), Unit::share, efficiency);
    outcome.at_least(kLeastEfficiency);
    outcome.add(fmt::format("{}_busbw_GBps", kind), fmt::format("{} bus bandwidth", name),
                Unit::gbytes, job.busbw_gbytes);
    plot.categories.emplace_back(name);
    plot.rows[0].values.push_back(job.busbw_gbytes);
    plot.rows[1].values.push_back(job.busbw_gbytes / efficiency);
    sum.add(results.counters);
  }
  outcome.count("drops", "packets dropped", sum.drops);
  outcome.at_most(0);
  outcome.count("retransmits", "retransmissions", sum.retransmits);
  outcome.count("ecn_marks", "ECN marks", sum.ecn_marks);
  outcome.count("pfc_pauses", "PFC pauses", sum.pfc_pauses);
  outcome.count("out_of_order", "packets out of order", sum.out_of_order);
  outcome.plots = {plot};
}

}  // namespace weft::lab
