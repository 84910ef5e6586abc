// Input past these is refused before anything is allocated. docs/limits.md lists them.
#pragma once

#include <cstdint>

#include "core/units.hpp"

namespace weft::limits {

inline constexpr std::int64_t kHosts = 1 << 20;
inline constexpr std::int64_t kSwitches = 100'000;
inline constexpr std::int64_t kLinks = 4'000'000;
inline constexpr std::int64_t kSwitchPorts = 65'000;
inline constexpr std::int64_t kHostPorts = 32;
inline constexpr std::int64_t kRouteEntries = 500'000'000;
inline constexpr std::int64_t kJobs = 10'000;
inline constexpr std::int64_t kFlows = 10'000'000;
/// Of collectives under the flow engine, and how many of one collective's get a record.
inline constexpr std::int64_t kWholeConnections = 150'000'000;
inline constexpr std::int64_t kListedConnections = 500'000;
inline constexpr std::int64_t kIterations = 10'000'000;
inline constexpr std::int64_t kTracedPackets = 200'000;
inline constexpr std::int64_t kFaultCycles = 100'000;
inline constexpr std::int64_t kLoggedEvents = 100'000;
inline constexpr std::int64_t kLoggedCollectives = 20'000;
inline constexpr std::int64_t kPortSamples = 20'000'000;
inline constexpr std::int64_t kProbes = 100;
inline constexpr std::int64_t kProbePoints = 5'000'000;
inline constexpr std::int64_t kYamlDepth = 32;
inline constexpr std::int64_t kYamlValues = 5'000'000;
inline constexpr Bytes kFileSize = 512_MiB;
inline constexpr Bytes kScenarioSize = 64_MiB;
inline constexpr Bytes kMessageSize = 10'000_GB;
inline constexpr Bytes kVerifiedBytes = 4_GiB;
inline constexpr Time kDuration = 86'400_s;
/// Thirty days: under a third of what 64 bits of picoseconds hold, so that sums cannot overflow.
inline constexpr Time kHorizon = kDuration * 30;

}  // namespace weft::limits
