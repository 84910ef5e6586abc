// Switches' configuration files as tables, and their readers.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "import/draft.hpp"
#include "io/words.hpp"

namespace weft {

/// What a switch's files set, by table, key and field, with lists and ranges written out. That is
/// SONiC's own shape. NVUE's tree is cut to it, so that both merge in the same way.
struct ConfigTables {
  enum class Dialect { nvue, sonic };
  using Fields = std::map<std::string, Value>;
  using Table = std::map<std::string, Fields>;

  Dialect dialect = Dialect::nvue;
  std::string hostname = {};  ///< empty where the file names no switch
  std::filesystem::path path = {};
  std::map<std::string, Table> tables = {};
  std::set<std::string> ignored = {};  ///< sections that weft does not read

  /// These are empty, or not `given`, where nothing is set.
  const Table& table(const std::string& name) const;
  const Value& get(const std::string& name, const std::string& key, const std::string& field) const;

  /// Where both set a field, `later` wins and the conflict draws a warning.
  void merge(const ConfigTables& later, Draft& draft);
};

/// From text such as "0,3-4", each 0 to `most`.
std::vector<std::size_t> numbers_in(const Value& list, const std::string& what, std::size_t most);

bool is_nv_set(const SourceFile& file);
ConfigTables read_nv_set(const SourceFile& file, Draft& draft);

bool is_nvue_tree(const Value& document);
ConfigTables read_nvue_tree(const SourceFile& file, const Value& document, Draft& draft);

bool is_sonic(const Value& document);
ConfigTables read_sonic(const SourceFile& file, const Value& document);

}  // namespace weft
