// Builds the task graph of one pipeline stage from a recipe.
#pragma once

#include "workload/training/recipe.hpp"

namespace weft {

/// What a stage spends its time on. The communication is in the order of the results.
enum class StepPart : std::uint8_t { forward, backward, optimizer, tp, cp, ep, pp, dp };
inline constexpr std::size_t kStepParts = 8;

struct TaskLabel {
  StepPart part = StepPart::forward;
  std::uint32_t pass = 0;  ///< counted in the order of the stage's schedule
};

struct StageTasks {
  TaskGraph graph;  ///< its only root takes no time
  std::vector<TaskLabel> labels;
};

StageTasks stage_tasks(const Recipe& recipe, Rank stage);

}  // namespace weft
