#pragma once

#include <fmt/ranges.h>

#include <cmath>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "settings/quantity_text.hpp"

namespace weft {

/// Draws values, most of them as a scenario would spell them.
///
/// Compilers evaluate a call's arguments in different orders, so no call takes two draws.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(mix(seed)) {}

  bool chance(double probability) { return random_.chance(probability); }
  /// Both ends included.
  int between(int low, int high) {
    const int choices = high - low + 1;
    return low + static_cast<int>(random_.below(static_cast<std::size_t>(choices)));
  }
  /// Every power of ten is as likely as any other.
  double spread(double low, double high) { return low * std::pow(high / low, random_.uniform()); }

  template <class Unit>
  Quantity<Unit> spread(Quantity<Unit> low, Quantity<Unit> high) {
    return Quantity<Unit>(std::llround(spread(low.real(), high.real())));
  }
  template <class Item>
  Item among(const std::vector<Item>& items) {
    return items[random_.below(items.size())];
  }
  std::string one_of(const std::vector<std::string>& words) { return among(words); }
  template <class Item>
  void shuffle(std::vector<Item>& items) {
    random_.shuffle(items);
  }

 private:
  Random random_;
};

/// A YAML map in the making.
class Keys {
 public:
  template <class Printable>
  Keys& add(const std::string& key, const Printable& value) {
    entries_.push_back(fmt::format("{}: {}", key, value));
    return *this;
  }
  template <class Unit>
  Keys& add(const std::string& key, Quantity<Unit> value) {
    return add(key, to_text(value));
  }
  Keys& add(const std::string& key, double value) { return add(key, fmt::format("{:.3g}", value)); }
  Keys& add(const std::string& key, const Keys& value) { return add(key, value.text()); }
  template <class Item>
  Keys& add(const std::string& key, const std::vector<Item>& items) {
    return add(key, fmt::format("[{}]", fmt::join(items, ", ")));
  }

  std::string text() const { return fmt::format("{{{}}}", fmt::join(entries_, ", ")); }
  /// A key a line, as at the top of a file.
  std::string lines() const { return fmt::format("{}\n", fmt::join(entries_, "\n")); }

 private:
  std::vector<std::string> entries_;
};

}  // namespace weft
