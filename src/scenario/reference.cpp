// Turns the parameter tables and the presets into the manual's reference page.
#include "scenario/schema.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/trim_all.hpp>

#include "scenario/presets.hpp"
#include "settings/resolve.hpp"

namespace weft {
namespace {

using Type = Param::Type;

/// What holds the keys of a list's or a table's items, or the key itself.
const Param& inner(const Param& param) {
  return param.type == Type::list || param.type == Type::table ? param.fields[0] : param;
}

bool has_section(const Param& param) {
  return inner(param).type == Type::choice ||
         (param.type == Type::group && param.fields.size() > 4);
}

std::string values_text(const Param& param) {
  std::vector<std::string> parts;
  switch (param.type) {
    case Type::boolean:
      return "`true`, `false`";
    case Type::path:
      for (const std::string& word : param.words) parts.push_back(fmt::format("`{}`", word));
      parts.emplace_back(param.takes_keys ? "a file, or its keys" : "a file");
      break;
    case Type::host:
      return "a host";
    case Type::members:
      return "numbers or ranges";
    case Type::list:
      return "a list";
    case Type::text:
      return "text";
    case Type::choice:
      for (const Kind& kind : param.kinds) parts.push_back(fmt::format("`{}`", kind.name));
      break;
    default:
      if (!range_text(param).empty()) parts.push_back(range_text(param));
      for (const std::string& word : param.words) parts.push_back(fmt::format("`{}`", word));
  }
  return parts.empty() ? "keys" : fmt::to_string(fmt::join(parts, ", "));
}

std::string rows(const Params& params, const std::string& prefix) {
  std::string text;
  for (const Param& param : params) {
    std::string meaning = param.help;
    if (!param.other_name.empty()) meaning += fmt::format(". Also called `{}`", param.other_name);
    if (!param.companion.empty()) {
      meaning += fmt::format(". Only {} `{}`", param.needs_companion ? "with" : "without",
                             param.companion);
    }
    if (!param.origin.empty()) meaning += fmt::format(". Source: {}", param.origin);
    const std::string fallback = param.is_required ? "required" : param.fallback;
    text += fmt::format("| `{}{}` | {} | {} | {} |\n", prefix, param.key, values_text(param),
                        fallback, meaning);
    if (inner(param).type != Type::group || has_section(param)) continue;
    const char* item = param.type == Type::table ? ".NAME." : "[].";
    text +=
        rows(inner(param).fields, prefix + param.key + (param.type == Type::group ? "." : item));
  }
  return text;
}

std::string table(const Params& params) {
  return params.empty() ? ""
                        : "\n| Key | Values | Default | Meaning |\n| --- | --- | --- | --- |\n" +
                              rows(params, "");
}

std::string sections(const Params& params, const std::string& path) {
  std::string text;
  for (const Param& param : params) {
    if (!has_section(param)) continue;
    const std::string here = child_path(path, param.key);
    const Param& keys = inner(param);
    text += fmt::format("\n## {}\n\n{}.\n{}", here, param.help, table(keys.fields));
    for (const Kind& kind : keys.kinds) {
      text +=
          fmt::format("\n### {}: {}\n\n{}.\n{}", here, kind.name, kind.help, table(kind.params));
    }
    text += sections(keys.fields, here);
    for (const Kind& kind : keys.kinds) text += sections(kind.params, here);
  }
  return text;
}

std::string presets() {
  std::string text = "\n## Presets\n\n| Platform | What it is | Settings |\n| --- | --- | --- |\n";
  for (const Platform& platform : platforms()) {
    text += fmt::format("| `{}` | {} | `{}` |\n", platform.name, platform.help,
                        boost::algorithm::trim_fill_copy(platform.settings, " "));
  }
  text +=
      "\n| Model | Capacity | Fastest port | A port takes at least | Settings |\n| --- | --- | --- "
      "| --- | --- |\n";
  std::vector<Model> models = switch_models();
  models.insert(models.end(), nic_models().begin(), nic_models().end());
  for (const Model& model : models) {
    text += fmt::format("| `{}` | {} | {} | {} | `{}` |\n", model.name,
                        Value(model.ports.capacity).text(), Value(model.ports.fastest_port).text(),
                        Value(model.ports.least_port).text(), model.settings);
  }
  return text;
}

}  // namespace

std::string reference_page(const Param& schema) {
  return "# Scenario reference\n\n"
         "`weft reference` prints this page from the parameter tables, and `make docs` saves it.\n"
         "[Scenarios](scenarios.md) explains units, choices and the order in which settings "
         "apply.\n" +
         table(schema.fields) + sections(schema.fields, "") + presets();
}

}  // namespace weft
