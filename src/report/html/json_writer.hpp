#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::html {

/// Writes JSON as it goes, as a tree with a node for each sample would cost more than a small run.
/// The text is safe inside a <script> element.
class JsonWriter {
 public:
  /// '{' or '['.
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  JsonWriter& key(std::string_view name);

  JsonWriter& value(const std::string& text);
  /// A string that needs no escapes.
  JsonWriter& verbatim(std::string_view text);
  JsonWriter& value(std::int64_t count);
  /// To six digits; null if it is not finite.
  JsonWriter& value(double number);

  template <class Item>
  JsonWriter& value(const std::optional<Item>& item) {
    return item ? value(*item) : token("null");
  }
  template <class Item>
  JsonWriter& value(const std::vector<Item>& items) {
    open('[');
    for (const Item& item : items) value(item);
    return close(']');
  }
  template <class Item>
  JsonWriter& field(std::string_view name, const Item& item) {
    return key(name).value(item);
  }
  JsonWriter& flag(std::string_view name, bool set) {
    return key(name).token(set ? "true" : "false");
  }

  std::string take() { return std::move(text_); }

 private:
  JsonWriter& token(std::string_view token);

  std::string text_;
  bool after_value_ = false;
};

}  // namespace weft::html
