#pragma once

#include <functional>
#include <mutex>

#include "simulation/simulation.hpp"

namespace weft {

/// None of these changes the results.
struct BatchOptions {
  unsigned threads = 0;  ///< 0 for one a core
  /// Called after each run with the number done so far, by one thread at a time.
  std::function<void(std::size_t)> on_run = {};
};

/// Spreads independent simulations over the cores.
class Batch {
 public:
  explicit Batch(BatchOptions options);

  /// Calls `task` with 0 to `count` - 1, several at once. Rethrows the lowest one's exception.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& task);
  /// With the threads that the other tasks leave free.
  Results run(const Scenario& scenario, RunOptions options = {});

  std::size_t runs() const { return runs_; }

 private:
  BatchOptions options_;
  unsigned threads_each_;
  std::mutex mutex_;
  std::size_t runs_ = 0;
};

}  // namespace weft
