#include "studies/report_parts.hpp"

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
  return value.given() ? typed_scalar(value.text()) : Json();
}

}  // namespace

Json document_head(const std::string& command, const std::string& name) {
  return {{"command", command}, {"format", kFormat}, {"name", name}};
}

std::string changes_text(const Changes& changes, const char* separator) {
  std::string text;
  for (const Change& change : changes) {
    text += (text.empty() ? "" : separator) + change.assignment();
  }
  return text;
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
