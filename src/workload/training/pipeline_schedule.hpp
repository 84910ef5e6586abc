// The order in which a pipeline stage takes its forward and backward passes.
#pragma once

#include "workload/training/parallelism.hpp"

namespace weft {

struct ChunkPass {
  bool forwards = true;
  Rank chunk = 0;  ///< among the stage's own
  std::uint32_t microbatch = 0;
};

/// Megatron-LM's: after a warm-up, one forward and one backward pass in turn. With several chunks
/// in a stage, about `pp` microbatches go through one chunk before they go through the next.
std::vector<ChunkPass> pipeline_schedule(const Parallelism& shape, Rank stage,
                                         std::uint32_t microbatches);

}  // namespace weft
