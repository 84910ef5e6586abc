// Spreads independent simulations over the cores.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "simulation/simulation.hpp"

namespace weft {

/// Only an interruption changes the results.
struct BatchOptions {
  unsigned threads = 0;  ///< 0 for one a core
  /// Called after each run with the number done so far, by one thread at a time.
  std::function<void(std::size_t)> on_run = {};
  /// Once it is true, the runs under way are dropped and no further task begins.
  std::function<bool()> interrupted = {};
};

/// What a batch throws once it is interrupted. Whoever catches it keeps the runs that finished.
struct BatchInterrupted : std::exception {
  static constexpr const char* kReason = "it was interrupted";
  const char* what() const noexcept override { return kReason; }
};

class Batch {
 public:
  explicit Batch(BatchOptions options);

  /// Calls `task` with 0 to `count` - 1, several at once. Rethrows the lowest one's exception.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& task);
  /// The same, but an interruption only leaves the remaining tasks undone.
  void for_each_until_interrupted(std::size_t count, const std::function<void(std::size_t)>& task);
  /// With the threads that the other tasks leave free.
  Results run(const Scenario& scenario, RunOptions options = {});

  std::size_t runs() const { return runs_; }
  /// Whether an interruption has cost it a run.
  bool is_partial() const { return is_partial_; }

 private:
  [[noreturn]] void break_off();

  BatchOptions options_;
  unsigned threads_each_;
  std::mutex mutex_;
  std::size_t runs_ = 0;
  std::atomic<bool> is_partial_ = false;
};

}  // namespace weft
