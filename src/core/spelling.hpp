// Names and numbers as people write and read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);

/// Whether two names differ only in letter case, or in `-`, `_` and space.
bool same_name(std::string_view a, std::string_view b);

/// `did you mean "x"?` when a known name is close to `wrong`, else a list of them.
std::string suggest(std::string_view wrong, const std::vector<std::string>& known);

/// Users' text for a terminal: control characters are escaped.
std::string printable(std::string_view text);
/// The same in quotes, and cut short when it is long.
std::string in_quotes(std::string_view text);

/// 1234567 as "1,234,567".
std::string with_commas(std::int64_t count);

}  // namespace weft
