// Time, bytes and rate, as integers of types that do not mix.
#pragma once

#include <compare>
#include <cstdint>
#include <limits>

namespace weft {

/// An integer count of one unit. Quantities of different units do not mix.
template <class Unit>
class Quantity {
 public:
  constexpr Quantity() = default;
  constexpr explicit Quantity(std::int64_t count) : count_(count) {}

  static constexpr Quantity max() { return Quantity(std::numeric_limits<std::int64_t>::max()); }

  constexpr std::int64_t count() const { return count_; }
  constexpr double real() const { return static_cast<double>(count_); }
  /// Rounds towards zero.
  constexpr Quantity scaled(double factor) const {
    return Quantity(static_cast<std::int64_t>(real() * factor));
  }

  constexpr auto operator<=>(const Quantity&) const = default;
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  friend constexpr Quantity operator+(Quantity a, Quantity b) {
    return Quantity(a.count_ + b.count_);
  }
  friend constexpr Quantity operator-(Quantity a, Quantity b) {
    return Quantity(a.count_ - b.count_);
  }
  friend constexpr Quantity operator*(Quantity a, std::int64_t n) { return Quantity(a.count_ * n); }
  friend constexpr Quantity operator/(Quantity a, std::int64_t n) { return Quantity(a.count_ / n); }
  friend constexpr double operator/(Quantity a, Quantity b) { return a.real() / b.real(); }

 private:
  std::int64_t count_ = 0;
};

using Time = Quantity<struct Picoseconds>;
using Bytes = Quantity<struct Octets>;
using Rate = Quantity<struct BitsPerSecond>;

inline constexpr Time kNever = Time::max();

inline namespace literals {
#define WEFT_LITERAL(suffix, Type, scale)                       \
  constexpr auto operator""##suffix(unsigned long long count) { \
    return Type(static_cast<std::int64_t>(count) * (scale));    \
  }
WEFT_LITERAL(_ps, Time, 1)
WEFT_LITERAL(_ns, Time, 1'000)
WEFT_LITERAL(_us, Time, 1'000'000)
WEFT_LITERAL(_ms, Time, 1'000'000'000)
WEFT_LITERAL(_s, Time, 1'000'000'000'000)
WEFT_LITERAL(_B, Bytes, 1)
WEFT_LITERAL(_KB, Bytes, 1'000)
WEFT_LITERAL(_MB, Bytes, 1'000'000)
WEFT_LITERAL(_GB, Bytes, 1'000'000'000)
WEFT_LITERAL(_KiB, Bytes, 1 << 10)
WEFT_LITERAL(_MiB, Bytes, 1 << 20)
WEFT_LITERAL(_GiB, Bytes, 1 << 30)
WEFT_LITERAL(_Mbps, Rate, 1'000'000)
WEFT_LITERAL(_Gbps, Rate, 1'000'000'000)
#undef WEFT_LITERAL
}  // namespace literals

constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

namespace detail {
// Bits times 10^12 overflows 64 bits near 1.15 MB.
__extension__ using Wide = __int128;
inline constexpr std::int64_t kBitPicosPerByteSecond = 8'000'000'000'000;
}  // namespace detail

/// How long `size` occupies a link, rounded up.
constexpr Time wire_time(Bytes size, Rate rate) {
  const detail::Wide scaled = detail::Wide{size.count()} * detail::kBitPicosPerByteSecond;
  return Time(static_cast<std::int64_t>((scaled + rate.count() - 1) / rate.count()));
}

/// What a link carries in `time`, rounded down.
constexpr Bytes bytes_in(Time time, Rate rate) {
  return Bytes(static_cast<std::int64_t>(detail::Wide{time.count()} * rate.count() /
                                         detail::kBitPicosPerByteSecond));
}

constexpr Rate rate_of(Bytes size, Time time) {
  return Rate(static_cast<std::int64_t>(detail::Wide{size.count()} *
                                        detail::kBitPicosPerByteSecond / time.count()));
}

constexpr double in_us(Time time) { return time / 1_us; }
constexpr double in_gbps(Rate rate) { return rate / 1_Gbps; }

static_assert(wire_time(4096_B, 400_Gbps) == 81'920_ps);

}  // namespace weft
