// Turns the parameter tables into a JSON Schema.
#include "scenario/schema.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "io/json.hpp"
#include "settings/resolve.hpp"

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
    if (!typed_scalar(word).is_string()) values.push_back(typed_scalar(word));
    if (word == "off") values.push_back(false);  // as YAML 1.1 parsers read it
  }
  return {{"enum", values}};
}

/// What a key that holds no further keys accepts. It follows `resolve_scalar`.
Json scalar_schema(const Param& param) {
  const Json member = Json::array({"integer", "string"});
  if (param.takes_keys) {
    return {{"type", Json::array({"string", "object"})}, {"examples", param.words}};
  }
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

Json link_to(const std::string& pointer) { return {{"$ref", pointer}}; }

Json link_to_key(const Param& top) { return link_to("#/properties/" + top.key); }

Json link_to_key(const Param& group, const Param& field) {
  return link_to(fmt::format("#/properties/{}/properties/{}", group.key, field.key));
}

Json having(const std::string& key) { return {{"required", Json::array({key})}}; }

std::string description_of(const Param& param) {
  std::string text = param.help + '.';
  const std::string range = range_text(param);
  if (!range.empty()) text += fmt::format(" Range: {}.", range);
  if (!param.fallback.empty()) text += fmt::format(" Default: {}.", param.fallback);
  if (!param.origin.empty()) text += fmt::format(" Source: {}.", param.origin);
  return text;
}

/// A kind that needs keys cannot be written as its name alone.
Json kind_names_schema(const Param& choice, bool alone) {
  Json names = Json::array();
  for (const Kind& kind : choice.kinds) {
    if (alone && std::ranges::any_of(kind.params + choice.fields, &Param::is_required)) continue;
    names.push_back({{"const", kind.name}, {"description", kind.help + '.'}});
    if (kind.name == "none") names.push_back({{"enum", Json::array({"off", false})}});
  }
  return names.empty() ? Json(false) : Json{{"anyOf", names}};
}

/// It follows `overlay` and `resolve`.
class SchemaWriter {
 public:
  explicit SchemaWriter(const Param& scenario) : scenario_(scenario) {}

  Json document() {
    Json schema = {{"$schema", "https://json-schema.org/draft/2020-12/schema"},
                   {"title", "weft scenario"}};
    schema.update(keys(scenario_.fields, ""));
    schema["$defs"] = kinds_;
    return schema;
  }

 private:
  Json value(const Param& param, const std::string& path) {
    Json schema = shape(param, path);
    if (!param.help.empty()) schema["description"] = description_of(param);
    if (!param.fallback.empty() && param.type != Param::Type::list) {
      schema["default"] = typed_scalar(param.fallback);
    }
    return schema;
  }

  /// A group, a list or a table may be left empty.
  Json shape(const Param& param, const std::string& path) {
    const auto or_empty = [](const char* type) { return Json::array({type, "null"}); };
    switch (param.type) {
      case Param::Type::group: {
        Json group = keys(param.fields, path);
        if (!param.key.empty()) group["type"] = or_empty("object");
        return group;
      }
      case Param::Type::choice:
        return choice(param, path);
      case Param::Type::list:
        return {{"type", or_empty("array")}, {"items", value(param.fields[0], path)}};
      case Param::Type::table:
        return {{"type", or_empty("object")},
                {"additionalProperties", value(param.fields[0], path)}};
      case Param::Type::patch:
        return patch(param, path);
      default:
        return scalar_schema(param);
    }
  }

  Json keys(const Params& params, const std::string& path) {
    Json schema = {
        {"type", "object"}, {"properties", Json::object()}, {"additionalProperties", false}};
    for (const Param& param : params) {
      if (schema["properties"].contains(param.key)) continue;  // a kind's own key comes first
      const Json field = value(param, child_path(path, param.key));
      schema["properties"][param.key] = field;
      if (!param.other_name.empty()) schema["properties"][param.other_name] = field;
      if (!param.rival.empty()) schema["dependentSchemas"][param.key]["not"] = having(param.rival);
      if (param.needs_companion) {
        schema["dependentRequired"][param.key].push_back(param.companion);
        if (param.is_required) schema["dependentRequired"][param.companion].push_back(param.key);
        continue;
      }
      if (!param.companion.empty()) {
        schema["dependentSchemas"][param.key]["allOf"].push_back(
            {{"not", having(param.companion)}});
      }
      if (!param.is_required) continue;
      if (param.rival.empty()) {
        schema["required"].push_back(param.key);
      } else {
        schema["allOf"].push_back(
            {{"anyOf", Json::array({having(param.key), having(param.rival)})}});
      }
    }
    return schema;
  }

  Json choice(const Param& param, const std::string& path) {
    Json by_kind = Json::array();
    Json any_kind = Json::array();
    for (const Kind& kind : param.kinds) {
      const std::string name = child_path(path, kind.name);
      Json own = keys(kind.params + param.fields, name);
      own["properties"]["kind"] = true;
      kinds_[name] = std::move(own);
      Json chosen = having("kind");
      chosen["properties"]["kind"]["const"] = kind.name;
      by_kind.push_back({{"if", chosen}, {"then", link_to("#/$defs/" + name)}});
      any_kind.push_back(link_to("#/$defs/" + name));
    }
    Json with_keys = {{"properties", {{"kind", kind_names_schema(param, false)}}},
                      {"allOf", by_kind}};
    if (param.fallback.empty()) {
      with_keys.update(having("kind"));
    } else {  // the platform may have chosen any kind
      with_keys.update({{"if", having("kind")}, {"else", {{"anyOf", any_kind}}}});
    }
    return {{"if", {{"type", "object"}}},
            {"then", with_keys},
            {"else", kind_names_schema(param, true)}};
  }

  /// A patch takes the keys of what it changes.
  Json patch(const Param& param, const std::string& path) const {
    if (path == "variants") return variant();
    for (const Param& device : scenario_.fields) {
      if (device.type != Param::Type::group) continue;
      if (path == child_path(device.key, "overrides")) return fleet_override(device);
      if (const Param* field = find_field(device, "", param.key)) {
        return link_to_key(device, *field);
      }
    }
    return Json::object();
  }

  static Json fleet_override(const Param& device) {
    const std::string selector = device.key == "switch" ? "switches" : "hosts";
    Json schema = having(selector);
    schema.update({{"type", "object"}, {"additionalProperties", false}});
    schema["properties"][selector] = scalar_schema(param::members("", ""));
    schema["properties"][selector]["description"] = "Where the other keys apply.";
    for (const Param& field : device.fields) {
      if (field.key != "overrides") schema["properties"][field.key] = link_to_key(device, field);
    }
    return schema;
  }

  /// Of a longer path, only the first key is checked.
  Json variant() const {
    Json schema = {{"type", "object"}};
    std::vector<std::string> first_keys;
    for (const Param& top : scenario_.fields) {
      if (top.key == "variants") continue;
      first_keys.push_back(top.key);
      if (top.type == Param::Type::choice) continue;  // a change need not repeat the needed keys
      schema["properties"][top.key] = link_to_key(top);
      if (top.type != Param::Type::group) continue;
      for (const Param& field : top.fields) {
        schema["properties"][child_path(top.key, field.key)] = link_to_key(top, field);
      }
    }
    schema["propertyNames"]["pattern"] = fmt::format(R"(^({})(\.|$))", fmt::join(first_keys, "|"));
    return schema;
  }

  const Param& scenario_;
  Json kinds_;
};

}  // namespace

std::string json_schema(const Param& scenario) { return dump(SchemaWriter(scenario).document()); }

}  // namespace weft
