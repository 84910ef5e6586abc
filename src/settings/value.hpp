// A setting, as it was written or after its check, with the place where it stands.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/error.hpp"
#include "core/units.hpp"

namespace weft {

/// A tree of settings, each with its place in the input. As read from a file its leaves are
/// text; `resolve` gives them their types.
class Value {
 public:
  struct Entry;
  using List = std::vector<Value>;
  using Map = std::vector<Entry>;
  using Data = std::variant<std::monostate, bool, std::int64_t, double, std::string, Time, Bytes,
                            Rate, List, Map>;

  Value() = default;
  explicit Value(Data data, Where where = {});

  const Data& data() const { return data_; }
  const Where& where() const { return where_; }
  void place_at(Where where) { where_ = std::move(where); }

  template <class T>
  bool is() const {
    return std::holds_alternative<T>(data_);
  }
  /// False for a key that is absent or empty.
  bool given() const { return !is<std::monostate>(); }
  bool is_scalar() const { return given() && !is<List>() && !is<Map>(); }

  bool boolean() const { return std::get<bool>(data_); }
  std::int64_t integer() const { return std::get<std::int64_t>(data_); }
  double number() const { return std::get<double>(data_); }
  Time time() const { return std::get<Time>(data_); }
  Bytes bytes() const { return std::get<Bytes>(data_); }
  Rate rate() const { return std::get<Rate>(data_); }
  /// Any scalar, as text that parses to the same value.
  std::string text() const;
  /// The value, or `fallback` where it is absent or a word such as `auto`.
  template <class T>
  T value_or(T fallback) const {
    return is<T>() ? std::get<T>(data_) : fallback;
  }

  /// Nothing where it is absent or a word such as `auto`.
  template <class T>
  std::optional<T> if_is() const {
    return is<T>() ? std::optional(std::get<T>(data_)) : std::nullopt;
  }

  /// Empty where the value is absent.
  const List& items() const;
  const Map& entries() const;
  List& edit_items();
  Map& edit_entries();

  /// An absent key gives a value that is not `given`.
  const Value& operator[](std::string_view key) const;
  /// Adds the key if it is absent.
  Value& edit(std::string_view key);
  void erase(std::string_view key);
  /// The name of a choice.
  std::string kind() const { return (*this)["kind"].text(); }

 private:
  Data data_;
  Where where_;
};

struct Value::Entry {
  std::string key;
  Value value;
};

}  // namespace weft
