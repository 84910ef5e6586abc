// Threads that work in rounds.
#pragma once

#include <functional>

namespace weft {

/// Runs rounds on `threads` threads: every thread calls `work(its number)`, and when all have
/// finished one of them calls `plan`. It starts with `plan`, and ends when that returns false.
/// The first exception ends the rounds and is rethrown.
void run_rounds(unsigned threads, const std::function<bool()>& plan,
                const std::function<void(unsigned)>& work);

}  // namespace weft
