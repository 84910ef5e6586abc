// Prints a tree of settings as YAML.
#include <yaml-cpp/emitter.h>

#include "settings/yaml.hpp"

namespace weft {
namespace {

constexpr std::size_t kWidestLine = 76;
constexpr std::size_t kLongestRow = 32;

/// About how wide the value is on one line, or anything past `kWidestLine`.
std::size_t flat_width(const Value& value) {
  std::size_t width = value.text().size() + 2;
  if (value.is<Value::List>()) {
    for (const Value& item : value.items()) width += width > kWidestLine ? 0 : flat_width(item);
  } else if (value.is<Value::Map>()) {
    for (const Value::Entry& entry : value.entries()) {
      width += entry.key.size() + 2 + flat_width(entry.value);
    }
  }
  return width;
}

void emit(YAML::Emitter& out, const Value& value, bool is_root) {
  if (!value.given()) {
    out << YAML::Null;
    return;
  }
  // A choice without parameters reads best as its name.
  const bool is_bare_choice = value["kind"].given() && value.entries().size() == 1;
  if (value.is_scalar() || is_bare_choice) {
    out << (is_bare_choice ? value.kind() : value.text());
    return;
  }
  const bool is_list = value.is<Value::List>();
  const bool is_plain_list = is_list && !value.items().empty() && value.items()[0].is_scalar() &&
                             value.items().size() <= kLongestRow;
  if (!is_root && (is_plain_list || flat_width(value) <= kWidestLine)) out << YAML::Flow;
  if (is_list) {
    out << YAML::BeginSeq;
    for (const Value& item : value.items()) emit(out, item, false);
    out << YAML::EndSeq;
    return;
  }
  out << YAML::BeginMap;
  for (const Value::Entry& entry : value.entries()) {
    out << YAML::Key << entry.key << YAML::Value;
    emit(out, entry.value, false);
  }
  out << YAML::EndMap;
}

}  // namespace

std::string to_yaml(const Value& value) {
  YAML::Emitter out;
  emit(out, value, true);
  return std::string(out.c_str()) + '\n';
}

}  // namespace weft
