#pragma once

#include "live/channel.hpp"
#include "live/lifespan.hpp"
#include "live/link_socket.hpp"
#include "live/meters.hpp"
#include "live/timekeeper.hpp"
#include "simulation/simulation.hpp"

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
