#include "live/timekeeper.hpp"

#include <sys/eventfd.h>

#include "core/limits.hpp"

namespace weft {
namespace {

constexpr int kCountBits = 16;
constexpr std::uint64_t kCountMask = (1U << kCountBits) - 1;
/// Times have two bits to spare, and give up their lowest for the rest of the count.
constexpr int kSpareBits = 2;
static_assert(limits::kHorizon < Time(std::int64_t{1} << (64 - kSpareBits)));
static_assert(std::atomic<Time>::is_always_lock_free);

std::int64_t wall_nanoseconds() { return WallTime(WallClock::now().time_since_epoch()).count(); }

}  // namespace

Timekeeper::Timekeeper(std::size_t seats, double slowdown)
    : picoseconds_per_wall_nanosecond_((1_ns).real() / slowdown), seats_(seats) {
  for (std::size_t seat = 0; seat < seats; ++seat) {
    bells_.emplace_back(checked(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "eventfd"));
  }
}

void Timekeeper::start() {
  shared_[0].started = wall_nanoseconds();
  for (std::size_t seat = 0; seat < seats_.size(); ++seat) ring(seat);
}

Time Timekeeper::now() const {
  const std::int64_t started = shared_[0].started;
  if (started == 0) return Time(-1);
  return Time(wall_nanoseconds() - started).scaled(picoseconds_per_wall_nanosecond_) + skipped();
}

WallTime Timekeeper::wall_until(Time time, WallTime most) const {
  const Time present = now();
  if (present < Time{}) return most;
  const double wait = (time - present).real() / picoseconds_per_wall_nanosecond_;
  if (wait >= static_cast<double>(most.count())) return most;
  return WallTime(wait > 0 ? static_cast<std::int64_t>(wait) + 1 : 0);
}

void Timekeeper::skip_to(Time time, WallTime soon) {
  const Time gap = time - now();
  if (gap <= Time{}) return;
  shared_[0].skipped += gap.count();
  for (std::size_t seat = 0; seat < seats_.size(); ++seat) {
    if (wall_until(seats_[seat].next, soon) < soon) ring(seat);
  }
}

/// Work moves from one seat to another as mail, and could slip past a scan unseen.
Time Timekeeper::floor() const {
  while (true) {
    const std::uint64_t posts = shared_[0].posts;
    Time least = kNever;
    for (SeatId seat = 0; seat < seats_.size(); ++seat) {
      if (seats_[seat].vacant) continue;
      least = std::min(least, earliest_mail(seat));  // first, as `settle` clears it last
      least = std::min(least, seats_[seat].next.load());
    }
    if (shared_[0].posts == posts) return least;
  }
}

void Timekeeper::set_next(SeatId seat, Time next) {
  if (seats_[seat].next.exchange(next) < next) wake_waiters();
}

void Timekeeper::post(SeatId seat, Time at) {
  const auto time = static_cast<std::uint64_t>(std::clamp(at, Time{}, limits::kHorizon).count());
  const std::uint64_t due = time << kSpareBits & ~kCountMask;
  std::uint64_t mail = seats_[seat].mail;
  const auto with_one_more = [&] {
    const std::uint64_t count = mail & kCountMask;
    return (count == 0 ? due : std::min(due, mail - count)) | std::min(count + 1, kCountMask);
  };
  while (!seats_[seat].mail.compare_exchange_weak(mail, with_one_more())) {
  }
  ++shared_[0].posts;
}

void Timekeeper::settle(SeatId seat, std::int64_t messages, Time next) {
  if (messages == 0) return;
  if (next < seats_[seat].next.load()) seats_[seat].next = next;
  std::uint64_t mail = seats_[seat].mail;
  while (!seats_[seat].mail.compare_exchange_weak(
      mail, mail - std::min(mail & kCountMask, static_cast<std::uint64_t>(messages)))) {
  }
  wake_waiters();
}

std::int64_t Timekeeper::unread(SeatId seat) const {
  return static_cast<std::int64_t>(seats_[seat].mail & kCountMask);
}

Time Timekeeper::earliest_mail(SeatId seat) const {
  const std::uint64_t mail = seats_[seat].mail;
  if ((mail & kCountMask) == 0) return kNever;
  return Time(static_cast<std::int64_t>((mail & ~kCountMask) >> kSpareBits));
}

void Timekeeper::vacate(SeatId seat) {
  seats_[seat].vacant = true;
  wake_waiters();
}

bool Timekeeper::await(SeatId seat, Time level) {
  seats_[seat].awaited = level;
  if (level == kNever || floor() < level) return true;
  seats_[seat].awaited = kNever;
  return false;
}

void Timekeeper::wake_waiters() {
  const Time reached = std::min(floor(), kNever - 1_ps);
  for (std::size_t seat = 0; seat < seats_.size(); ++seat) {
    if (seats_[seat].awaited.load() > reached) continue;
    seats_[seat].awaited = kNever;
    ring(seat);
  }
}

void Timekeeper::ring(std::size_t seat) const { eventfd_write(bells_[seat].number(), 1); }

void Timekeeper::silence(SeatId seat) const {
  eventfd_t rings = 0;
  eventfd_read(bells_[seat].number(), &rings);
}

}  // namespace weft
