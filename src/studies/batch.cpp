#include "studies/batch.hpp"

#include <algorithm>
#include <thread>

namespace weft {

Batch::Batch(BatchOptions options) : options_(std::move(options)) {
  if (options_.threads == 0) options_.threads = std::max(std::thread::hardware_concurrency(), 1U);
  threads_each_ = options_.threads;
}

void Batch::for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
  const auto workers = static_cast<unsigned>(std::clamp<std::size_t>(count, 1, options_.threads));
  threads_each_ = options_.threads / workers;
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        if (options_.interrupted && options_.interrupted()) break_off();
        task(index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
  };
  {
    std::vector<std::jthread> others;
    for (unsigned number = 1; number < workers; ++number) others.emplace_back(work);
    work();
  }
  threads_each_ = options_.threads;
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void Batch::for_each_until_interrupted(std::size_t count,
                                       const std::function<void(std::size_t)>& task) {
  try {
    for_each(count, task);
  } catch (const BatchInterrupted&) {
    // `is_partial` tells of it.
  }
}

void Batch::break_off() {
  is_partial_ = true;
  throw BatchInterrupted();
}

Results Batch::run(const Scenario& scenario, RunOptions options) {
  options.threads = std::min(default_threads(scenario), threads_each_);
  options.zooms = options.telemetry;
  options.interrupted = options_.interrupted;
  Results results = simulate(scenario, options);
  if (results.interrupted) break_off();
  const std::scoped_lock lock(mutex_);
  ++runs_;
  if (options_.on_run) options_.on_run(runs_);
  return results;
}

}  // namespace weft
