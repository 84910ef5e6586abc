// Other tools' JSON and YAML, as trees whose leaves are text and know their lines.
#pragma once

#include "io/words.hpp"
#include "settings/value.hpp"

namespace weft {

Value parse_json_document(const SourceFile& file);

/// These refuse a value of another shape, naming it as `what`. An absent one is empty.
const Value::Map& entries_of(const Value& map, std::string_view what);
const Value::List& items_of(const Value& list, std::string_view what);

/// A tree keeps a key that is given twice, and a look-up would find only the first.
void refuse_repeats(const Value& map, std::initializer_list<std::string_view> keys);

/// `parse` takes text, and may throw BadText.
template <class Parse>
auto read_as(const Value& value, std::string_view what, Parse parse) {
  try {
    return parse(value.text());
  } catch (const BadText& problem) {
    refuse(value.where(), "{}: {}", what, problem.what());
  }
}

std::int64_t integer_in(const Value& value, std::string_view what, std::int64_t least,
                        std::int64_t most);

}  // namespace weft
