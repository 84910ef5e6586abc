#include "import/switch_config/config_tables.hpp"

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "settings/ranges.hpp"

namespace weft {

const ConfigTables::Table& ConfigTables::table(const std::string& name) const {
  static const Table none;
  const auto found = tables.find(name);
  return found == tables.end() ? none : found->second;
}

const Value& ConfigTables::get(const std::string& name, const std::string& key,
                               const std::string& field) const {
  static const Value absent;
  const auto row = table(name).find(key);
  if (row == table(name).end()) return absent;
  const auto found = row->second.find(field);
  return found == row->second.end() ? absent : found->second;
}

void ConfigTables::merge(const ConfigTables& later, Draft& draft) {
  std::vector<std::string> conflicts;
  for (const auto& [name, rows] : later.tables) {
    for (const auto& [key, fields] : rows) {
      Fields& row = tables[name][key];
      for (const auto& [field, value] : fields) {
        if (row.contains(field) && !same_name(row[field].text(), value.text())) {
          conflicts.push_back(fmt::format(
              "{} of {} is {} at {} but {} at {}", field, key.empty() ? name : key,
              row[field].text(), row[field].where().text(), value.text(), value.where().text()));
        }
        row[field] = value;
      }
    }
  }
  ignored.insert(later.ignored.begin(), later.ignored.end());
  if (conflicts.empty()) return;
  draft.warn("the files conflict, and {} wins: {}", later.path.filename().string(),
             some_of(conflicts));
}

std::vector<std::size_t> numbers_in(const Value& list, const std::string& what, std::size_t most) {
  std::set<std::size_t> numbers;
  for (const std::string& part : split(list.text(), ',')) {
    if (trimmed(part).empty()) continue;
    for (const std::uint32_t number :
         expand_members(Value(part, list.where()), what, "values", most + 1)) {
      numbers.insert(number);
    }
  }
  return {numbers.begin(), numbers.end()};
}

}  // namespace weft
