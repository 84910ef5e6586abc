#include "studies/report_parts.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/spelling.hpp"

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

/// In single quotes, unless a shell would leave it alone.
std::string shell_word(const std::string& word) {
  const auto is_plain = [](char c) {
    return std::isalnum(c & 0xff) != 0 ||
           std::string_view("._-=").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  return fmt::format("'{}'", fmt::join(split(printable(word), '\''), "'\\''"));
}

}  // namespace

Json document_head(const std::string& command, const std::string& name) {
  return {{"command", command}, {"format", kFormat}, {"name", name}};
}

void add_once(std::vector<std::string>& texts, const std::string& text) {
  if (std::ranges::count(texts, text) == 0) texts.push_back(text);
}

std::string changes_text(const Changes& changes, const char* separator) {
  std::string text;
  for (const Change& change : changes) {
    text += (text.empty() ? "" : separator) + change.assignment();
  }
  return text;
}

std::string set_flags(const Changes& changes) {
  std::vector<std::string> flags;
  for (const Change& change : changes) flags.push_back("--set " + shell_word(change.assignment()));
  return fmt::to_string(fmt::join(flags, " \\\n"));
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
