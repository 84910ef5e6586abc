#pragma once

#include <atomic>
#include <vector>

#include "core/units.hpp"
#include "live/descriptor.hpp"
#include "live/shared_array.hpp"

namespace weft {

/// The clock of a live run, in memory that its processes share.
///
/// Scenario time is the wall clock, slowed down. Each process has a seat, where it shows when its
/// next work is due, and where others note the mail that they send it. The least of all these times
/// is the floor: whatever is yet to happen anywhere happens at or after it. A process that keeps
/// within a lookahead of the floor can thus never get a packet too late, however the machine
/// stalls.
///
/// It takes no lock, since any process may be killed or stopped at any point.
class Timekeeper {
 public:
  using SeatId = std::uint32_t;

  Timekeeper(std::size_t seats, double slowdown);

  void start();
  /// Negative before the start.
  Time now() const;
  /// From now, and `most` at most.
  WallTime wall_until(Time time, WallTime most) const;
  /// Moves the clock on to `time`, and wakes the seats whose work is then due within `soon`.
  void skip_to(Time time, WallTime soon);
  Time skipped() const { return Time(shared_[0].skipped); }

  Time floor() const;
  /// Wakes those who waited for the floor to rise.
  void set_next(SeatId seat, Time next);

  /// Before a message is sent that is due at `at`.
  void post(SeatId seat, Time at);
  /// Once so many have been read, or will never be. `next` takes account of them.
  void settle(SeatId seat, std::int64_t messages, Time next);
  std::int64_t unread(SeatId seat) const;
  /// No unread message is due before this.
  Time earliest_mail(SeatId seat) const;

  /// The seat's process has ended, and no other will take its place.
  void vacate(SeatId seat);
  bool is_vacant(SeatId seat) const { return seats_[seat].vacant; }

  /// Asks to be woken when the floor reaches `level`. False if it already has.
  bool await(SeatId seat, Time level);
  const Descriptor& bell(SeatId seat) const { return bells_[seat]; }
  void silence(SeatId seat) const;

 private:
  struct Shared {
    std::atomic<std::int64_t> started = 0;  // on the wall clock
    std::atomic<std::int64_t> skipped = 0;
    std::atomic<std::uint64_t> posts = 0;
  };
  struct alignas(64) Seat {
    std::atomic<Time> next = Time{};
    std::atomic<Time> awaited = kNever;
    std::atomic<std::uint64_t> mail = 0;  // the earliest time, rounded down, and then the count
    std::atomic<bool> vacant = false;
  };

  void ring(std::size_t seat) const;
  void wake_waiters();

  double picoseconds_per_wall_nanosecond_;
  SharedArray<Shared> shared_{1};
  SharedArray<Seat> seats_;
  std::vector<Descriptor> bells_;
};

}  // namespace weft
