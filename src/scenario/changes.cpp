#include "scenario/changes.hpp"

#include <yaml-cpp/emitter.h>

#include "core/spelling.hpp"
#include "settings/yaml.hpp"

namespace weft {
namespace {

void emit_flow(YAML::Emitter& out, const Value& value) {
  if (value.is<Value::List>()) {
    out << YAML::Flow << YAML::BeginSeq;
    for (const Value& item : value.items()) emit_flow(out, item);
    out << YAML::EndSeq;
  } else if (value.is<Value::Map>()) {
    out << YAML::Flow << YAML::BeginMap;
    for (const Value::Entry& entry : value.entries()) {
      out << YAML::Key << entry.key << YAML::Value;
      emit_flow(out, entry.value);
    }
    out << YAML::EndMap;
  } else if (value.given()) {
    out << value.text();
  } else {
    out << YAML::Null;
  }
}

}  // namespace

std::string Change::assignment() const { return key + '=' + one_line(value); }

Changes operator+(Changes first, const Changes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Changes parse_changes(const std::vector<std::string>& assignments) {
  Changes changes;
  for (const std::string& text : assignments) {
    const Where where("--set " + printable(text));
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos || equals == 0) {
      refuse(where, "write KEY=VALUE, like nic.cc=none or jobs.train.size=1GiB");
    }
    const Value value = parse_yaml(text.substr(equals + 1), where, false);
    if (!value.given()) refuse(where, "the value is missing; write KEY=VALUE");
    changes.emplace_back(text.substr(0, equals), value);
  }
  return changes;
}

Value map_of(const Changes& keys) {
  Value map(Value::Map{});
  for (const auto& [key, value] : keys) map.edit(key) = value;
  return map;
}

Value placed_at(Value value, const Where& where) {
  value.place_at(where);
  if (value.is<Value::List>()) {
    for (Value& item : value.edit_items()) item = placed_at(std::move(item), where);
  } else if (value.is<Value::Map>()) {
    for (auto& [key, part] : value.edit_entries()) part = placed_at(std::move(part), where);
  }
  return value;
}

std::string one_line(const Value& value) {
  YAML::Emitter out;
  emit_flow(out, value);
  return out.c_str();
}

std::string fingerprint(const Value& value) {
  std::string text = value.text();
  if (value.is<Value::List>()) {
    for (const Value& item : value.items()) text += fingerprint(item);
  } else if (value.is<Value::Map>()) {
    for (const auto& [key, part] : value.entries()) {
      text += fingerprint(Value(key)) + fingerprint(part);
    }
  }
  return fmt::format("{}.{}:{}", value.data().index(), text.size(), text);
}

}  // namespace weft
