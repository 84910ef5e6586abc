// The process that runs one node of a live run.
#pragma once

#include "packet/live/channel.hpp"
#include "packet/live/lifespan.hpp"
#include "packet/live/link_socket.hpp"
#include "packet/live/meters.hpp"
#include "packet/live/timekeeper.hpp"
#include "runtime/run_options.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// No process sleeps longer.
inline constexpr WallTime kHeartbeat = std::chrono::milliseconds(250);

/// What a node's process takes over from the supervisor.
struct NodeSetup {
  Scenario& scenario;  ///< its own copy, where killed switches are entered as faults
  const RunOptions& options;
  Timekeeper& time;
  Meters& meters;
  NodeId node;
  Lifespan life;
  Time stop;
  bool free_running;
  std::vector<LinkSocket> sockets;  ///< by port
};

/// Runs the node until its life or the run ends, and sends its report.
void run_node_process(NodeSetup setup, Channel& supervisor);

}  // namespace weft
