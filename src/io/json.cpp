#include "io/json.hpp"

namespace weft {

std::string dump(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string dump_line(const Json& document) {
  return document.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void append(Json& object, const std::string& key, Json value) {
  if (object.is_null()) object = Json::object();
  object.get_ref<Json::object_t&>().emplace_back(key, std::move(value));
}

Json to_json(const Value& value) {
  if (value.is<bool>()) return value.boolean();
  if (value.is<std::int64_t>()) return value.integer();
  if (value.is<double>()) return value.number();
  if (value.is<Bytes>()) return value.bytes().count();
  if (value.is_scalar()) return value.text();
  Json json;
  if (value.is<Value::List>()) {
    json = Json::array();
    for (const Value& item : value.items()) json.push_back(to_json(item));
  } else if (value.given()) {
    json = Json::object();
    for (const Value::Entry& entry : value.entries()) append(json, entry.key, to_json(entry.value));
  }
  return json;
}

Json typed_scalar(const std::string& text) {
  const Json parsed = Json::parse(text, nullptr, false);
  return parsed.is_number() || parsed.is_boolean() ? parsed : Json(text);
}

std::optional<JsonError> read_json(std::string_view text,
                                   const std::function<void(const ParsedJson&)>& read) {
  try {
    read(ParsedJson::parse(text));
    return std::nullopt;
  } catch (const ParsedJson::parse_error& error) {
    return JsonError{error.what(), error.byte};
  } catch (const ParsedJson::exception& error) {
    return JsonError{error.what()};
  }
}

}  // namespace weft
