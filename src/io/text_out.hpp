// Writes long text files quickly, with exact decimals.
#pragma once

#include <charconv>
#include <concepts>
#include <cstring>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include "core/units.hpp"

namespace weft {

/// Collects millions of short pieces, which a stream would take ten times as long for.
class TextOut {
 public:
  /// A number with this many digits after the point, of its mantissa if it is scientific.
  struct Real {
    double value;
    int digits;
    std::chars_format format = std::chars_format::fixed;
  };

  explicit TextOut(std::ostream& out) : out_(out), block_(kBlock) {}
  TextOut(const TextOut&) = delete;
  TextOut& operator=(const TextOut&) = delete;
  ~TextOut() { flush(); }

  template <class... Pieces>
  void put(const Pieces&... pieces) {
    (add(pieces), ...);
  }
  /// Each after a comma. `number_of(item)` points to its number, or is null for an empty cell.
  template <class Items, class NumberOf>
  void put_cells(const Items& items, NumberOf number_of) {
    constexpr std::size_t kLongestInteger = 20;
    char* end = room(items.size() * (1 + kLongestInteger));
    for (const auto& item : items) {
      *end++ = ',';
      const std::int64_t* const number = number_of(item);
      if (number == nullptr) continue;
      if (*number == 0) {
        *end++ = '0';
      } else {
        end = std::to_chars(end, end + kLongestInteger, *number).ptr;
      }
    }
    used_ = static_cast<std::size_t>(end - block_.data());
  }

 private:
  static constexpr std::size_t kBlock = 1 << 16;
  static constexpr std::size_t kLongestNumber = 400;

  void flush() {
    out_.write(block_.data(), static_cast<std::streamsize>(used_));
    used_ = 0;
  }
  [[gnu::noinline]] void make_room(std::size_t size) {
    flush();
    block_.resize(std::max(block_.size(), size));
  }
  char* room(std::size_t size) {
    if (used_ + size > block_.size()) [[unlikely]] {
      make_room(size);
    }
    return block_.data() + used_;
  }
  template <class... How>
  void add_number(How... how) {
    char* const at = room(kLongestNumber);
    used_ += static_cast<std::size_t>(std::to_chars(at, at + kLongestNumber, how...).ptr - at);
  }

  void add(char letter) {
    *room(1) = letter;
    ++used_;
  }
  void add(std::string_view text) {
    std::memcpy(room(text.size()), text.data(), text.size());
    used_ += text.size();
  }
  template <std::integral Integer>
  void add(Integer number) {
    number == 0 ? add('0') : add_number(number);
  }
  void add(const Real& real) {
    real.value == 0 ? add('0') : add_number(real.value, real.format, real.digits);
  }

  std::ostream& out_;
  std::vector<char> block_;
  std::size_t used_ = 0;
};

/// `count` over ten to the power of `places`, exactly, and without trailing zeros.
inline std::string decimal_text(std::int64_t count, std::size_t places) {
  std::string text = fmt::format("{:0{}}", count, places + 1);
  text.insert(text.size() - places, 1, '.');
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}
inline std::string microseconds_text(Time time) { return decimal_text(time.count(), 6); }

}  // namespace weft
