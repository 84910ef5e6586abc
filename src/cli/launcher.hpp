// Finds out whether mpiexec or srun has started this process among others.
#pragma once

#include <functional>
#include <memory>

#include "core/processes.hpp"

namespace weft {

/// Joins the other processes if a launcher has started several. Null otherwise.
std::unique_ptr<Processes> join_processes();

/// Calls `prepare`. If that refuses the input in any process, the first of them prints why, and all
/// give false. `processes` is null in a run on its own.
bool prepare_together(Processes* processes, const std::function<void()>& prepare);

}  // namespace weft
