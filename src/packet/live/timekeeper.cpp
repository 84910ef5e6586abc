#include "packet/live/timekeeper.hpp"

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

Timekeeper::Timekeeper(std::size_t clocks, double slowdown)
    : picoseconds_per_wall_nanosecond_((1_ns).real() / slowdown), clocks_(clocks) {
  for (std::size_t clock = 0; clock < clocks; ++clock) {
    bells_.emplace_back(checked(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "eventfd"));
  }
}

void Timekeeper::start() {
  shared_[0].started = wall_nanoseconds();
  for (std::size_t clock = 0; clock < clocks_.size(); ++clock) ring(clock);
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
  for (std::size_t clock = 0; clock < clocks_.size(); ++clock) {
    if (wall_until(clocks_[clock].next, soon) < soon) ring(clock);
  }
}

/// Work moves from one clock to another as mail, and could slip past a scan unseen.
Time Timekeeper::floor() const {
  while (true) {
    const std::uint64_t posts = shared_[0].posts;
    Time least = kNever;
    for (ClockId clock = 0; clock < clocks_.size(); ++clock) {
      if (clocks_[clock].vacant) continue;
      least = std::min(least, earliest_mail(clock));  // first, as `settle` clears it last
      least = std::min(least, clocks_[clock].next.load());
    }
    if (shared_[0].posts == posts) return least;
  }
}

void Timekeeper::set_next(ClockId clock, Time next) {
  if (clocks_[clock].next.exchange(next) < next) wake_waiters();
}

void Timekeeper::post(ClockId clock, Time at) {
  const auto time = static_cast<std::uint64_t>(std::clamp(at, Time{}, limits::kHorizon).count());
  const std::uint64_t due = time << kSpareBits & ~kCountMask;
  std::uint64_t mail = clocks_[clock].mail;
  const auto with_one_more = [&] {
    const std::uint64_t count = mail & kCountMask;
    return (count == 0 ? due : std::min(due, mail - count)) | std::min(count + 1, kCountMask);
  };
  while (!clocks_[clock].mail.compare_exchange_weak(mail, with_one_more())) {
  }
  ++shared_[0].posts;
}

void Timekeeper::settle(ClockId clock, std::int64_t messages, Time next) {
  if (messages == 0) return;
  if (next < clocks_[clock].next.load()) clocks_[clock].next = next;
  std::uint64_t mail = clocks_[clock].mail;
  while (!clocks_[clock].mail.compare_exchange_weak(
      mail, mail - std::min(mail & kCountMask, static_cast<std::uint64_t>(messages)))) {
  }
  wake_waiters();
}

std::int64_t Timekeeper::unread(ClockId clock) const {
  return static_cast<std::int64_t>(clocks_[clock].mail & kCountMask);
}

Time Timekeeper::earliest_mail(ClockId clock) const {
  const std::uint64_t mail = clocks_[clock].mail;
  if ((mail & kCountMask) == 0) return kNever;
  return Time(static_cast<std::int64_t>((mail & ~kCountMask) >> kSpareBits));
}

void Timekeeper::vacate(ClockId clock) {
  clocks_[clock].vacant = true;
  wake_waiters();
}

bool Timekeeper::await(ClockId clock, Time level) {
  clocks_[clock].awaited = level;
  if (level == kNever || floor() < level) return true;
  clocks_[clock].awaited = kNever;
  return false;
}

void Timekeeper::wake_waiters() {
  const Time reached = std::min(floor(), kNever - 1_ps);
  for (std::size_t clock = 0; clock < clocks_.size(); ++clock) {
    if (clocks_[clock].awaited.load() > reached) continue;
    clocks_[clock].awaited = kNever;
    ring(clock);
  }
}

void Timekeeper::ring(std::size_t clock) const { eventfd_write(bells_[clock].number(), 1); }

void Timekeeper::silence(ClockId clock) const {
  eventfd_t rings = 0;
  eventfd_read(bells_[clock].number(), &rings);
}

}  // namespace weft
