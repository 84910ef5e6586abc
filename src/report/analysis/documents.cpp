#include "report/analysis/documents.hpp"

#include "report/json.hpp"

namespace weft {
namespace {

/// What a user wrote is all text. Numbers and booleans get their types back.
Json typed_json(const Value& value) {
  if (value.is<Value::List>()) {
    Json list = Json::array();
    for (const Value& item : value.items()) list.push_back(typed_json(item));
    return list;
  }
  if (value.is<Value::Map>()) {
    Json map = Json::object();
    for (const Value::Entry& entry : value.entries()) map[entry.key] = typed_json(entry.value);
    return map;
  }
  if (!value.given()) return {};
  Json parsed = Json::parse(value.text(), nullptr, false);
  return parsed.is_number() || parsed.is_boolean() ? parsed : Json(value.text());
}

}  // namespace

Json document_head(const std::string& command, const std::string& name) {
  return {{"command", command}, {"format", kFormat}, {"name", name}};
}

Json changes_json(const Changes& changes) {
  Json json = Json::object();
  for (const Change& change : changes) json[change.key] = typed_json(change.value);
  return json;
}

Json rates_json(const CostRates& rates) {
  return {{"gpu_hour", rates.gpu_hour}, {"gpus", rates.gpus}};
}

}  // namespace weft
