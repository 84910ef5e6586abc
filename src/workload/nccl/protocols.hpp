// The buffer sizes, overheads and latencies of NCCL's three protocols.
#pragma once

#include <array>

#include "workload/nccl/settings.hpp"

namespace weft {

struct Latencies {
  Time base;
  Time nvlink_hop;
  Time network_hop;
};

struct ProtocolFacts {
  static constexpr std::int64_t kLine = 128;

  Bytes step;               ///< the data in one of a connection's buffers
  std::int64_t data_bytes;  ///< in every line on the wire
  Latencies ring;
  Latencies tree;

  const Latencies& of(Algorithm algorithm) const {
    return algorithm == Algorithm::tree ? tree : ring;
  }
  Bytes on_wire(Bytes data) const { return Bytes(divide_up(data.count() * kLine, data_bytes)); }
};

/// NCCL 2.30's figures.
inline const ProtocolFacts& facts_of(Protocol protocol) {
  static constexpr std::array<ProtocolFacts, 3> kProtocols{{
      {32_KiB, 64, {6600_ns, 600_ns, 2700_ns}, {6800_ns, 600_ns, 5_us}},
      {576'000_B, 120, {14_us, 1900_ns, 4_us}, {14_us, 1250_ns, 8500_ns}},
      {512_KiB, 128, {8400_ns, 3400_ns, 14_us}, {8400_ns, 4_us, 14_us}},
  }};
  return kProtocols.at(static_cast<std::size_t>(protocol));
}

}  // namespace weft
