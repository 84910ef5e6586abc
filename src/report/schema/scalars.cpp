#include "report/schema/scalars.hpp"

namespace weft {
namespace {

/// A schema's patterns take no flags, so each letter is given in both cases.
std::string in_any_case(std::string_view pattern) {
  std::string both;
  for (const char letter : pattern) {
    if (letter >= 'a' && letter <= 'z') {
      both += {'[', letter, static_cast<char>(letter - 'a' + 'A'), ']'};
    } else {
      both += letter;
    }
  }
  return both;
}

std::string unit_pattern(const Param& param) {
  switch (param.type) {
    case Param::Type::time:
      return in_any_case("(p|n|u|\u00b5|\u03bc|m)?s(ec)?|min|h|d");
    case Param::Type::size:
      return in_any_case("((k|m|g|t)i?)?b|bytes?");
    case Param::Type::rate:
      return "[kKmMgGtT](b[eE])?|[kKmMgGtT]?(bps|b/s|bit|bits?/s)";
    case Param::Type::length:
      return in_any_case("k?m");
    default:
      return param.type == Param::Type::number || param.bare_unit == "%" ? "%" : "";
  }
}

/// Even a plain number may come as text: YAML 1.1 parsers read 1e-3 so.
Json amount_schema(const Param& param) {
  using enum Param::Type;
  const bool is_plain = param.type == integer || param.type == number || param.type == size;
  const bool needs_unit = !is_plain && param.bare_unit.empty();
  const std::string digits = R"(\+?([0-9][0-9_]*\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)";
  const std::string amount = digits + " *(" + unit_pattern(param) + ')';
  const std::string pattern = needs_unit ? "^(" + amount + "|0)$" : '^' + amount + "?$";

  Json forms = Json::array();
  if (!needs_unit) {
    Json plain = {{"type", param.type == integer || param.type == size ? "integer" : "number"}};
    if (is_plain) plain["minimum"] = param.low;
    if (is_plain && param.high) plain["maximum"] = *param.high;
    forms.push_back(plain);
  } else if (param.type != length && param.low == 0) {
    forms.push_back({{"const", 0}});
  }
  forms.push_back({{"type", "string"}, {"pattern", pattern}});
  return forms;
}

Json words_schema(const std::vector<std::string>& words) {
  Json values = Json::array();
  for (const std::string& word : words) {
    values.push_back(word);
    if (!yaml_scalar(word).is_string()) values.push_back(yaml_scalar(word));
    if (word == "off") values.push_back(false);  // as YAML 1.1 parsers read it
  }
  return {{"enum", values}};
}

}  // namespace

Json yaml_scalar(const std::string& text) {
  const Json parsed = Json::parse(text, nullptr, false);
  return parsed.is_number() || parsed.is_boolean() ? parsed : Json(text);
}

Json scalar_schema(const Param& param) {
  const Json member = Json::array({"integer", "string"});
  switch (param.type) {
    case Param::Type::boolean:
      return {{"enum", Json::array({true, false, "yes", "no", "on", "off"})}};
    case Param::Type::text:
    case Param::Type::path:
      return {{"type", Json::array({"string", "number", "boolean"})}};
    case Param::Type::host:
      return {{"type", member}};
    case Param::Type::members:
      return {{"type", Json::array({"integer", "string", "array"})}, {"items", {{"type", member}}}};
    case Param::Type::word:
      return words_schema(param.words);
    default:
      Json forms = amount_schema(param);
      if (!param.words.empty()) forms.push_back(words_schema(param.words));
      return {{"anyOf", forms}};
  }
}

}  // namespace weft
