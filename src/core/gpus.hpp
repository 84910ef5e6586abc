// The GPUs that `topology.gpu` can name, with their makers' figures.
#pragma once

#include <span>
#include <string_view>

#include "core/units.hpp"

namespace weft {

/// GPUs of one generation share the constants that weft fits.
enum class Generation : std::uint8_t { ampere, hopper, blackwell, cdna3 };

struct Gpu {
  std::string_view name;
  Generation generation = Generation::hopper;
  std::uint32_t per_server = 8;
  std::uint32_t per_rack = 0;  ///< that share NVLink, where it reaches past the server
  Rate nvlink;                 ///< each way, as NCCL rates it
  Rate pcie;                   ///< each way, of what a NIC can move to or from its memory
  // The peaks of dense matrix products, in operations a second. 0 where it lacks the format.
  double bf16_flops = 0;
  double fp8_flops = 0;
  Bytes memory;
  Rate memory_rate;
};

std::span<const Gpu> known_gpus();

/// Null for a name that is not one of those.
const Gpu* find_gpu(std::string_view name);

}  // namespace weft
