// Applies the parameter tables to what the user wrote. `path` names the key in messages.
#pragma once

#include <string>

#include "core/param.hpp"
#include "settings/value.hpp"

namespace weft {

/// Lays `top` over `base`, with keys and kinds in their proper spelling. Maps merge, and lists
/// and scalars replace. A choice that changes its kind keeps only the keys that the new kind takes.
Value overlay(const Value& base, const Value& top, const Param& param, const std::string& path);

/// Checks every key, type and range, and fills in the defaults.
Value resolve(const Value& written, const Param& param, const std::string& path);

/// `a.b`, or `b` at the top.
std::string child_path(const std::string& path, const std::string& key);

/// The declaration of `key` within a group or a choice of that kind, however it is spelt.
const Param* find_field(const Param& parent, const std::string& kind, const std::string& key);

/// Gives one written value the type that `param` declares. Throws BadText.
Value resolve_scalar(const Value& written, const Param& param);

/// Such as "1Mbps to 100Tbps". Empty where the type has no range.
std::string range_text(const Param& param);

}  // namespace weft
