#include "formats/draft.hpp"

#include "core/spelling.hpp"
#include "scenario/layers.hpp"
#include "scenario/schema.hpp"
#include "scenario/yaml.hpp"

namespace weft {

Value& Draft::at(const std::string& path) {
  Value* value = &settings_;
  for (const std::string& key : split(path, '.')) value = &value->edit(key);
  return *value;
}

void Draft::assign(const std::vector<std::string>& assignments) {
  settings_ = apply_assignments(settings_, assignments, scenario_schema(builtin_catalog()), notes_);
}

std::string Draft::text() const {
  std::string text;
  for (const std::string& note : notes_) text += fmt::format("# {}\n", printable(note));
  return text + to_yaml(settings_);
}

Value map_of(std::initializer_list<std::pair<const char*, Value::Data>> entries) {
  Value map(Value::Map{});
  for (const auto& [key, data] : entries) map.edit(key) = Value(data);
  return map;
}

}  // namespace weft
