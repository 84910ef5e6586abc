#include "analysis/changes.hpp"

#include <yaml-cpp/emitter.h>

#include <limits>

#include "core/spelling.hpp"
#include "scenario/yaml.hpp"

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

/// The loader takes each change for a `--set`, which the user never typed.
std::string with_origin(std::string message, const Changes& changes) {
  for (const Change& change : changes) {
    const std::string flag = "--set " + printable(change.assignment());
    const bool names_it = message.starts_with(flag + ':') || message.starts_with(flag + ' ');
    if (names_it && change.value.where().known()) {
      return message.replace(0, flag.size(), change.value.where().text());
    }
  }
  return message;
}

}  // namespace

std::string one_line(const Value& value) {
  YAML::Emitter out;
  emit_flow(out, value);
  return out.c_str();
}

std::string Change::assignment() const { return key + '=' + one_line(value); }

Change make_change(std::string key, const std::string& yaml) {
  return {std::move(key), parse_yaml(yaml, {}, false)};
}

void refuse_again(const std::string& message) {
  const std::size_t colon = message.find(": ");
  throw InputError(Where(message.substr(0, colon)), message.substr(colon + 2));
}

Scenario load_changed(const ScenarioLoader& load, const Changes& changes) {
  std::vector<std::string> assignments;
  assignments.reserve(changes.size());
  for (const Change& change : changes) assignments.push_back(change.assignment());
  try {
    Scenario scenario = load(assignments);
    for (std::string& warning : scenario.warnings) warning = with_origin(warning, changes);
    return scenario;
  } catch (const InputError& error) {
    refuse_again(with_origin(error.what(), changes));
  }
}

std::int64_t later_seed(std::int64_t seed, std::size_t steps) {
  constexpr std::uint64_t kLargest = std::numeric_limits<std::int64_t>::max();
  return static_cast<std::int64_t>((static_cast<std::uint64_t>(seed) + steps) & kLargest);
}

Changes with_seed(Changes changes, std::int64_t seed) {
  changes.push_back({"seed", Value(seed)});
  return changes;
}

}  // namespace weft
