// Changes to a scenario's settings, from `--set`, from a variant or from weft's own studies.
#pragma once

#include <string>
#include <vector>

#include "settings/value.hpp"

namespace weft {

/// From a number, a quantity, a text, a Value, or a vector of any of these.
template <class T>
Value to_value(const T& given) {
  if constexpr (std::is_same_v<T, Value>) {
    return given;
  } else if constexpr (std::is_convertible_v<T, std::string>) {
    return Value(std::string(given));
  } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    return Value(static_cast<std::int64_t>(given));
  } else if constexpr (requires { given.begin(); }) {
    Value list(Value::List{});
    for (const auto& item : given) list.edit_items().push_back(to_value(item));
    return list;
  } else {
    return Value(given);
  }
}

/// A new value for a dotted path. Messages name the value's place, or else that of its parent.
struct Change {
  template <class T>
  Change(std::string path, const T& given) : key(std::move(path)), value(to_value(given)) {}

  std::string key;
  Value value;

  /// Fit for `--set`.
  std::string assignment() const;
};
using Changes = std::vector<Change>;

Changes operator+(Changes first, const Changes& second);

/// Each text is that of a `--set`.
Changes parse_changes(const std::vector<std::string>& assignments);

/// The map that has these keys.
Value map_of(const Changes& keys);

/// The value with all of its parts at one place.
Value placed_at(Value value, const Where& where);

/// YAML on one line, for people to read.
std::string one_line(const Value& value);

/// The same text for values that say the same, wherever they were written.
std::string fingerprint(const Value& value);

}  // namespace weft
