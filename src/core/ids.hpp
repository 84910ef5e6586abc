// The numbers that name nodes, ports, jobs and lanes.
#pragma once

#include <cstdint>

namespace weft {

/// Hosts come first among the nodes, so a host's number is also its node's.
using NodeId = std::uint32_t;
using HostId = NodeId;
using PortId = std::uint16_t;
using JobId = std::uint16_t;

inline constexpr int kPriorities = 8;

/// An index among the priorities that a scenario uses. Ports keep queues for those alone.
using Lane = std::uint8_t;

enum class EngineKind : std::uint8_t { packet, flow };

constexpr const char* name_of(EngineKind engine) {
  return engine == EngineKind::flow ? "flow" : "packet";
}

}  // namespace weft
