#pragma once

#include <cstdint>

namespace weft {

/// Hosts come first among the nodes, so a host's number is also its node's.
using NodeId = std::uint32_t;
using HostId = NodeId;
using PortId = std::uint16_t;
using JobId = std::uint16_t;

inline constexpr int kPriorities = 8;

}  // namespace weft
