// What a run records beside its results. None of it changes them.
#pragma once

#include <optional>

#include "core/param.hpp"
#include "settings/value.hpp"
#include "topology/graph.hpp"

namespace weft {

struct Job;

/// What is absent follows the size of the run.
struct Sampling {
  std::optional<Time> interval;
  std::optional<std::int64_t> samples;
};

struct Probe {
  std::string name;
  NodeId node = 0;
  std::optional<PortId> queue = {};  ///< else it watches the node's connections to `peer`
  HostId peer = 0;
  std::optional<JobId> job = {};
  Time from = {};
  Time until = kNever;
};

Param telemetry_param();
Param probes_param();

Sampling read_sampling(const Value& keys, const Graph& graph);
std::vector<Probe> read_probes(const Value& list, const Graph& graph, const std::vector<Job>& jobs);

}  // namespace weft
