// Writes and reads JSON.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "settings/value.hpp"

namespace weft {

/// Its keys stay in the order in which they were added.
using Json = nlohmann::ordered_json;

/// Indented, and with a final line feed. Bytes that are not UTF-8 are replaced.
std::string dump(const Json& document);
/// The same on one line, without spaces or a line feed.
std::string dump_line(const Json& document);

/// For a key that is new. `object[key]` would first compare it with every other.
void append(Json& object, const std::string& key, Json value);

/// Resolved settings. Sizes are numbers of bytes, and times and rates are text.
Json to_json(const Value& value);
/// What a user wrote, as a YAML parser would read it: a number, a boolean or text.
Json typed_scalar(const std::string& text);

/// What is read has its keys sorted, as a dump may have tens of thousands of them in one object.
using ParsedJson = nlohmann::json;

struct JsonError {
  std::string what;
  /// How many bytes were read, if the text is no JSON at all.
  std::optional<std::size_t> offset = {};
};

/// Parses `text` and hands it to `read`. It is also an error if `read` asks for a key that is not
/// there, or for a value of another type.
std::optional<JsonError> read_json(std::string_view text,
                                   const std::function<void(const ParsedJson&)>& read);

}  // namespace weft
