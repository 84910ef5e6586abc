// The clock of a live run, in memory that its processes share.
#pragma once

#include <atomic>
#include <vector>

#include "core/units.hpp"
#include "packet/live/descriptor.hpp"
#include "packet/live/shared_array.hpp"

namespace weft {

/// Scenario time is the wall clock, slowed down. Each process has a clock, where it shows when its
/// next work is due, and where others note the mail that they send it. The least of all these times
/// is the floor: whatever is yet to happen anywhere happens at or after it. A process that keeps
/// within a lookahead of the floor can thus never get a packet too late, however the machine
/// stalls.
///
/// It takes no lock, since any process may be killed or stopped at any point.
class Timekeeper {
 public:
  using ClockId = std::uint32_t;

  Timekeeper(std::size_t clocks, double slowdown);

  void start();
  /// Negative before the start.
  Time now() const;
  /// From now, and `most` at most.
  WallTime wall_until(Time time, WallTime most) const;
  /// Moves the clock on to `time`, and wakes the clocks whose work is then due within `soon`.
  void skip_to(Time time, WallTime soon);
  Time skipped() const { return Time(shared_[0].skipped); }

  Time floor() const;
  /// Wakes those who waited for the floor to rise.
  void set_next(ClockId clock, Time next);

  /// Before a message is sent that is due at `at`.
  void post(ClockId clock, Time at);
  /// Once so many have been read, or will never be. `next` takes account of them.
  void settle(ClockId clock, std::int64_t messages, Time next);
  std::int64_t unread(ClockId clock) const;
  /// No unread message is due before this.
  Time earliest_mail(ClockId clock) const;

  /// The clock's process has ended, and no other will take its place.
  void vacate(ClockId clock);
  bool is_vacant(ClockId clock) const { return clocks_[clock].vacant; }

  /// Asks to be woken when the floor reaches `level`. False if it already has.
  bool await(ClockId clock, Time level);
  const Descriptor& bell(ClockId clock) const { return bells_[clock]; }
  void silence(ClockId clock) const;

 private:
  struct Shared {
    std::atomic<std::int64_t> started = 0;  // on the wall clock
    std::atomic<std::int64_t> skipped = 0;
    std::atomic<std::uint64_t> posts = 0;
  };
  struct alignas(64) ProcessClock {
    std::atomic<Time> next = Time{};
    std::atomic<Time> awaited = kNever;
    std::atomic<std::uint64_t> mail = 0;  // the earliest time, rounded down, and then the count
    std::atomic<bool> vacant = false;
  };

  void ring(std::size_t clock) const;
  void wake_waiters();

  double picoseconds_per_wall_nanosecond_;
  SharedArray<Shared> shared_{1};
  SharedArray<ProcessClock> clocks_;
  std::vector<Descriptor> bells_;
};

}  // namespace weft
