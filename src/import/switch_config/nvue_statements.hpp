// Sorts NVUE's statements into tables.
#pragma once

#include <span>

#include "import/switch_config/config_tables.hpp"

namespace weft {

/// A `nv set` line and a path through NVUE's YAML are the same words, so both become statements.
using Statement = std::vector<std::string>;

/// Keeps what weft reads of a switch's statements, and names the sections that it does not.
class NvueTables {
 public:
  NvueTables(const SourceFile& file, Draft& draft);

  /// Sets what the words say, or unsets all that lies under them.
  void apply(Statement words, const Where& where, bool sets);
  ConfigTables finish() &&;

 private:
  /// A place in NVUE's tree that weft reads. `*` stands for a name, `#` for a list of numbers.
  struct Scope {
    const char* table;
    Statement path;
    Statement fields;
  };

  void set(const Statement& words, const Where& where);
  bool set_fields(ConfigTables::Fields& row, const Scope& scope, std::span<const std::string> rest,
                  const Where& where);
  void unset(const Statement& words, const Where& where);

  Draft& draft_;
  std::vector<Scope> scopes_;
  ConfigTables config_;
};

}  // namespace weft
