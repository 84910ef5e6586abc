// Times, sizes and rates as people write them.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "core/units.hpp"

/// Quantities as people write them.
namespace weft {

/// Says what is wrong with a piece of text. The caller knows its place.
class BadText : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

bool is_bare_number(std::string_view text);

double parse_number(std::string_view text);
std::int64_t parse_integer(std::string_view text);
bool parse_boolean(std::string_view text);
Time parse_time(std::string_view text);
Bytes parse_bytes(std::string_view text);
Rate parse_rate(std::string_view text);
double parse_metres(std::string_view text);

/// Exact: parsing the text gives the same quantity.
std::string to_text(Time time);
std::string to_text(Bytes size);
std::string to_text(Rate rate);

/// Three or four digits, for reading.
std::string rounded(Time time);
std::string rounded(Bytes size);

}  // namespace weft
