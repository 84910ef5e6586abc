// The memory that training a model takes on each GPU.
#pragma once

#include "workload/training/model_setup.hpp"

namespace weft {

/// In bytes.
struct GpuMemory {
  double states = 0;  ///< weights, gradients and the optimizer's
  double activations = 0;

  double total() const { return states + activations; }
};

/// Of the stage that needs most, at its peak.
GpuMemory gpu_memory(const ModelSetup& setup);

/// Where the job does not fit its GPUs: what it needs, and the changes with which it would.
std::optional<std::string> memory_warning(const ModelSetup& setup);

}  // namespace weft
