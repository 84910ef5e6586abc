#include "settings/value.hpp"

#include <fmt/format.h>

#include <type_traits>

#include "settings/quantity_text.hpp"

namespace weft {

Value::Value(Data data, Where where) : data_(std::move(data)), where_(std::move(where)) {}

std::string Value::text() const {
  return std::visit(
      []<class T>(const T& held) -> std::string {
        if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
          return fmt::format("{}", held);
        } else if constexpr (requires { to_text(held); }) {
          return to_text(held);
        } else {
          return "";
        }
      },
      data_);
}

const Value::List& Value::items() const {
  static const List none;
  return given() ? std::get<List>(data_) : none;
}

const Value::Map& Value::entries() const {
  static const Map none;
  return given() ? std::get<Map>(data_) : none;
}

Value::List& Value::edit_items() {
  if (!given()) data_.emplace<List>();
  return std::get<List>(data_);
}

Value::Map& Value::edit_entries() {
  if (!given()) data_.emplace<Map>();
  return std::get<Map>(data_);
}

const Value& Value::operator[](std::string_view key) const {
  static const Value absent;
  if (!is<Map>()) return absent;
  for (const Entry& entry : entries()) {
    if (entry.key == key) return entry.value;
  }
  return absent;
}

Value& Value::edit(std::string_view key) {
  Map& map = edit_entries();
  for (Entry& entry : map) {
    if (entry.key == key) return entry.value;
  }
  map.push_back({std::string(key), Value({}, where_)});
  return map.back().value;
}

void Value::erase(std::string_view key) {
  if (is<Map>()) {
    std::erase_if(edit_entries(), [key](const Entry& entry) { return entry.key == key; });
  }
}

}  // namespace weft
