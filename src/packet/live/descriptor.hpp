// File descriptors that close themselves, and system calls that throw.
#pragma once

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <span>
#include <system_error>
#include <utility>

namespace weft {

using WallClock = std::chrono::steady_clock;
using WallTime = std::chrono::nanoseconds;

/// Passes on a system call's result, or throws if it failed.
template <class Result>
Result checked(Result result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int number() const { return number_; }
  pollfd readable() const { return {number_, POLLIN, 0}; }

 private:
  int number_;
};

/// Sleeps until one of them is ready, or for `most`.
inline void wait_for(std::span<pollfd> descriptors, WallTime most) {
  constexpr std::int64_t kSecond = 1'000'000'000;
  const std::int64_t nanoseconds = std::max<std::int64_t>(most.count(), 0);
  const timespec timeout{nanoseconds / kSecond, nanoseconds % kSecond};
  const int ready = ppoll(descriptors.data(), descriptors.size(), &timeout, nullptr);
  if (ready < 0 && errno != EINTR) checked(ready, "ppoll");
}

}  // namespace weft
