#include "import/draft.hpp"

#include <algorithm>

#include "core/spelling.hpp"
#include "scenario/layers.hpp"
#include "scenario/schema.hpp"
#include "settings/yaml.hpp"

namespace weft {
namespace {

std::string as_comment(const std::string& remark) {
  constexpr std::size_t kWidth = 100;
  std::string text = "#";
  std::size_t line_start = 0;
  for (const std::string& word : split(printable(remark), ' ')) {
    if (text.size() - line_start + word.size() >= kWidth && text.size() > 1) {
      line_start = text.size() + 1;
      text += "\n#  ";
    }
    text += ' ' + word;
  }
  return text + '\n';
}

}  // namespace

void Draft::add_warning(const std::string& warning) {
  if (warned_.insert(warning).second) warnings_.push_back(printable(warning));
}

Value& Draft::at(const std::string& path) {
  Value* value = &settings_;
  for (const std::string& key : split(path, '.')) value = &value->edit(key);
  return *value;
}

void Draft::assign(const std::vector<std::string>& assignments) {
  settings_ = apply_changes(settings_, parse_changes(assignments),
                            scenario_schema(builtin_catalog()), notes_);
}

std::string Draft::text() const {
  std::string text;
  for (const std::string& note : notes_) text += as_comment(note);
  for (const std::string& warning : warnings_) text += as_comment("Warning: " + warning + '.');
  // A list of cables may run to thousands of lines, so it goes last.
  Value ordered = settings_;
  std::ranges::stable_sort(ordered.edit_entries(), {}, [](const Value::Entry& entry) {
    return entry.key == "name"            ? 0
           : entry.key == "platform"      ? 1
           : entry.value["links"].given() ? 3
                                          : 2;
  });
  return text + to_yaml(ordered);
}

Value map_of(std::initializer_list<std::pair<const char*, Value::Data>> entries) {
  Value map(Value::Map{});
  for (const auto& [key, data] : entries) map.edit(key) = Value(data);
  return map;
}

}  // namespace weft
