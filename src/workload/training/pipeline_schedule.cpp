#include "workload/training/pipeline_schedule.hpp"

#include <algorithm>

namespace weft {

std::vector<ChunkPass> pipeline_schedule(const Parallelism& shape, Rank stage,
                                         std::uint32_t microbatches) {
  // A last group of fewer than pp would leave the stages waiting for each other, so the rest is
  // shared among the groups.
  const std::uint64_t groups = std::max(microbatches / shape.pp, 1U);
  const auto start_of = [&](std::uint64_t group) {
    return static_cast<std::uint32_t>(group * microbatches / groups);
  };
  std::vector<ChunkPass> forward;
  for (std::uint64_t group = 0; group < groups; ++group) {
    for (Rank chunk = 0; chunk < shape.vp; ++chunk) {
      for (std::uint32_t each = start_of(group); each < start_of(group + 1); ++each) {
        forward.push_back({true, chunk, each});
      }
    }
  }
  const std::size_t later_stages = shape.pp - 1 - stage;
  const std::size_t largest_group = (microbatches + groups - 1) / groups;
  const std::size_t warm_up =
      std::min(shape.vp == 1 ? later_stages : 2 * later_stages + (shape.vp - 1) * largest_group,
               forward.size());
  std::vector<ChunkPass> passes;
  for (std::size_t turn = 0; turn < forward.size() + warm_up; ++turn) {
    if (turn < forward.size()) passes.push_back(forward[turn]);
    if (turn < warm_up) continue;
    const ChunkPass& mirrored = forward[turn - warm_up];
    passes.push_back({false, shape.vp - 1 - mirrored.chunk, mirrored.microbatch});
  }
  return passes;
}

}  // namespace weft
