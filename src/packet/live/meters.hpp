// What the processes count as they go, where the supervisor can read it even after their death.
#pragma once

#include <atomic>

#include "packet/live/shared_array.hpp"
#include "scenario/scenario.hpp"

namespace weft {

struct Meters {
  using Count = std::atomic<std::int64_t>;

  struct alignas(64) Process {
    Count beats;     ///< turns of its loop, which show that it lives
    Count activity;  ///< packets and pauses that it has sent, read or handled
    Count datagrams;
    Count late;
    Count rejected;
    Count lost;
    std::atomic<Time> worst_lag;
  };

  explicit Meters(const Scenario& scenario)
      : processes(scenario.graph.nodes()),
        port_bytes(2 * scenario.graph.links().size()),
        job_packets(scenario.jobs.size()) {}

  std::int64_t total(Count Process::*meter) const {
    std::int64_t sum = 0;
    for (const Process& process : processes) sum += process.*meter;
    return sum;
  }

  SharedArray<Process> processes;
  SharedArray<Count> port_bytes;   ///< sent, by `port_index`
  SharedArray<Count> job_packets;  ///< first transmissions
};

}  // namespace weft
