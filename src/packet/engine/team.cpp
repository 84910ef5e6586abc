#include "packet/engine/team.hpp"

#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace weft {
namespace {

/// A round can take under a microsecond, less than it takes to sleep and wake, so this spins
/// where std::barrier would sleep. It yields after a while, in case cores are short.
class SpinBarrier {
 public:
  explicit SpinBarrier(unsigned threads) : threads_(threads) {}

  template <class Last>
  void arrive(Last last) {
    const unsigned round = round_.load(std::memory_order_relaxed);
    if (arrived_.fetch_add(1, std::memory_order_acq_rel) + 1 == threads_) {
      last();
      arrived_.store(0, std::memory_order_relaxed);
      round_.store(round + 1, std::memory_order_release);
      return;
    }
    for (unsigned spins = 0; round_.load(std::memory_order_acquire) == round; ++spins) {
      if (spins > kSpinsBeforeYield) std::this_thread::yield();
    }
  }

 private:
  static constexpr unsigned kSpinsBeforeYield = 2000;

  unsigned threads_;
  alignas(64) std::atomic<unsigned> arrived_ = 0;
  alignas(64) std::atomic<unsigned> round_ = 0;
};

}  // namespace

void run_rounds(unsigned threads, const std::function<bool()>& plan,
                const std::function<void(unsigned)>& work) {
  if (threads == 1) {
    while (plan()) work(0);
    return;
  }
  SpinBarrier barrier(threads);
  bool running = true;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      const std::scoped_lock lock(failure_mutex);
      if (!failure) failure = std::current_exception();
    }
  };
  const auto between_rounds = [&] {
    running = false;
    if (!failure) guarded([&] { running = plan(); });
  };
  const auto member = [&](unsigned number) {
    while (true) {
      barrier.arrive(between_rounds);
      if (!running) return;
      guarded([&] { work(number); });
    }
  };
  {
    std::vector<std::jthread> others;
    for (unsigned number = 1; number < threads; ++number) others.emplace_back(member, number);
    member(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace weft
