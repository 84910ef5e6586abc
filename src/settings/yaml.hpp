// Reads and writes YAML.
#pragma once

#include <string>

#include "settings/value.hpp"

namespace weft {

/// Every scalar stays text, as its meaning depends on its key. Values get lines in `source` only
/// if `numbered`.
Value parse_yaml(const std::string& text, const Where& source, bool numbered = true);

/// The same for other tools' files, in which a map may hold one key several times.
Value parse_foreign_yaml(const std::string& text, const Where& source);

/// Small maps and lists go on one line.
std::string to_yaml(const Value& value);

}  // namespace weft
