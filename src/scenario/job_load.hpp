// What each job will ask of the fabric, worked out without running it.
#pragma once

#include <vector>

#include "scenario/scenario.hpp"

namespace weft {

/// Over the whole run, so as far as `until` and the other jobs let it come.
struct JobLoad {
  const Job* job = nullptr;
  double iterations = 0;
  double packets = 0;  ///< of data, without resends. NVLink has none
  double messages = 0;
  double nvlink_messages = 0;
  double connections = 0;  ///< between NICs
  double burst_bytes = 0;  ///< of all connections together, in one iteration
  /// If every NIC sent at its full rate.
  double start_seconds = 0;
  double end_seconds = 0;
};

/// By job.
std::vector<JobLoad> job_loads(const Scenario& scenario);

/// About how many data packets a job sends if it runs to its end.
double expected_packets(const Scenario& scenario, const Job& job);
/// About how many the run does.
double expected_packets(const Scenario& scenario);

/// How many samples the telemetry keeps. Left to itself it reads a port once for every eight
/// packets or so, to keep its cost a small share of the run's.
std::size_t most_samples(const Scenario& scenario);

/// Whether what one sends to the other passes no NIC.
inline bool share_server(const Graph& graph, HostId a, HostId b) {
  return graph.servers().over_nvlink(a, b);
}

inline double bytes_per_second(Rate rate) { return rate.real() / 8; }

}  // namespace weft
