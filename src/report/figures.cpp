#include "report/figures.hpp"

#include <algorithm>

#include "workload/tasks/task_job.hpp"

namespace weft {

double utilisation(const Graph& graph, const PortResult& port, Time simulated) {
  if (simulated == Time{}) return 0;
  return std::min(
      wire_time(port.counters.tx_bytes, graph.cable(graph.ports(port.node)[port.port]).rate) /
          simulated,
      1.0);
}

double communication_share(const Job& job, const JobResult& result) {
  const std::int64_t iterations = std::ssize(result.iterations);
  Time computing = job.repetition.compute * iterations;
  Time healthy = computing;
  for (const RankRecord& rank : result.ranks) {
    computing = std::max(computing, rank.computing);
    healthy = std::max(healthy, rank.computing - rank.held_back);
  }
  const auto* tasks = dynamic_cast<const TaskJob*>(job.workload.get());
  if (tasks != nullptr && iterations > 0) {
    constexpr std::int64_t kMostPlayed = 16;
    const std::int64_t played = std::min(iterations, kMostPlayed);
    // A slow host stretches that by as much as it stretches the busiest rank.
    computing += time_without_network(*tasks, played) / played * iterations - healthy;
  }
  return result.time > computing ? 1 - computing / result.time : 0;
}

}  // namespace weft
