#pragma once

#include <string>

#include "core/param.hpp"
#include "core/value.hpp"

/// Applies the parameter tables to what the user wrote. `path` names the key in messages.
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

}  // namespace weft
