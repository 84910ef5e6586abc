#pragma once

#include <memory>

#include "engine/processes.hpp"

namespace weft {

/// Joins the other processes if mpiexec has started several. Null otherwise.
std::unique_ptr<Processes> join_processes();

/// Whether `ready` is true in every process.
bool all_are_ready(Processes& processes, bool ready);

}  // namespace weft
