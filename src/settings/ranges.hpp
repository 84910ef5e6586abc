// Expands lists such as `0-7,12` and names such as `leaf[0-3]`.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "settings/value.hpp"

/// Sets of numbers written as `3`, `0-15` or `0-63/8`.
namespace weft {

/// Gives the members that a name stands for, or none.
using NameLookup = std::function<std::vector<std::uint32_t>(const std::string&)>;

/// The names in a host list of Slurm's, such as `dgx[001-004,007],login1`. Throws BadText.
std::vector<std::string> expand_host_list(std::string_view list);

/// The members in the order written, each below `count` and none twice. `key` and `what` (such as
/// "hosts") are for messages.
std::vector<std::uint32_t> expand_members(const Value& members, const std::string& key,
                                          const std::string& what, std::size_t count,
                                          const NameLookup& lookup = {});

/// Such as "0-3,8,10-11".
std::string to_ranges(const std::vector<std::uint32_t>& numbers);

}  // namespace weft
