#include "settings/resolve.hpp"

#include <algorithm>
#include <map>

#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

using Type = Param::Type;

bool has_keys(const Param& param) {
  return param.type == Type::group || param.type == Type::choice;
}

std::vector<const Param*> fields_of(const Param& parent, const std::string& kind) {
  std::vector<const Param*> fields;
  for (const Kind& candidate : parent.kinds) {
    if (candidate.name != kind) continue;
    for (const Param& field : candidate.params) fields.push_back(&field);
  }
  for (const Param& field : parent.fields) fields.push_back(&field);
  return fields;
}

std::vector<std::string> kind_names(const Param& choice) {
  std::vector<std::string> names;
  for (const Kind& kind : choice.kinds) names.push_back(kind.name);
  return names;
}

std::string subject(const std::string& path) { return path.empty() ? "the scenario" : path; }

[[noreturn]] void refuse_key(const Value::Entry& entry, const Param& parent,
                             const std::string& kind, const std::string& path) {
  const Where& where = entry.value.where();
  for (const Kind& other : parent.kinds) {
    if (find_field(parent, other.name, entry.key) == nullptr) continue;
    refuse(where, "{}: {} does not take {}; that key belongs to kind {}", path, kind,
           in_quotes(entry.key), other.name);
  }
  if (entry.key.find(':') != std::string::npos) {
    refuse(where, "{}: unknown key {}; put a space after the colon", subject(path),
           in_quotes(entry.key));
  }
  if (!entry.value.given() && !entry.key.empty() && std::isdigit(entry.key[0] & 0x7f) != 0) {
    refuse(where,
           "{}: {} stands alone after a comma; within {{ }}, put a value that has commas in quotes "
           "or [ ]",
           subject(path), in_quotes(entry.key));
  }
  std::vector<std::string> known;
  if (parent.type == Type::choice) known.emplace_back("kind");
  for (const Param* field : fields_of(parent, kind)) known.push_back(field->key);
  refuse(where, "{}: unknown key {}; {}", subject(path), in_quotes(entry.key),
         suggest(entry.key, known));
}

const Value* written_kind(const Value& top) {
  if (top.is_scalar()) return &top;
  for (const Value::Entry& entry : top.entries()) {
    if (same_name(entry.key, "kind") && entry.value.given()) return &entry.value;
  }
  return nullptr;
}

Value chosen_kind(const Value& base, const Value& top, const Param& choice,
                  const std::string& path) {
  if (const Value* written = written_kind(top)) {
    const std::string name(trimmed(written->text()));
    for (const Kind& kind : choice.kinds) {
      const bool turns_off =
          kind.name == "none" && (same_name(name, "off") || same_name(name, "false"));
      if (same_name(kind.name, name) || turns_off) return Value(kind.name, written->where());
    }
    if (top.is_scalar() && std::isdigit(name[0] & 0x7f) != 0 && !choice.fields.empty()) {
      refuse(written->where(), "{} takes a kind or keys; did you mean {{{}: {}}}?", path,
             choice.fields[0].key, printable(name));
    }
    refuse(written->where(), "{}: unknown kind {}; {}", path, in_quotes(name),
           suggest(name, kind_names(choice)));
  }
  const bool is_off = (base["kind"].given() ? base.kind() : choice.fallback) == "none";
  if (is_off && choice.is_implied && !top.entries().empty()) {
    return Value(choice.kinds[0].name, top.where());
  }
  if (base["kind"].given()) return base["kind"];
  if (!choice.fallback.empty()) return Value(choice.fallback, top.where());
  refuse(top.where(), "{} needs a \"kind\"; {}", path, suggest("", kind_names(choice)));
}

/// A key outlives a change of kind only if it means the same there, and was not the old default.
bool carries_over(const Value& value, const Param* old_field, const Param& field) {
  if (old_field == nullptr || old_field == &field) return true;
  if (old_field->type != field.type) return false;
  // A bare number has no unit to go by: TIMELY's beta is the cut, and Cubic's what it leaves.
  const bool same_range = old_field->low == field.low && old_field->high == field.high;
  if (field.type == Type::number && !field.is_required && !same_range) return false;
  return !value.is_scalar() || old_field->fallback.empty() ||
         value.text() != resolve({}, *old_field, "").text();
}

Value overlay_keys(const Value& base, const Value& top, const Param& param,
                   const std::string& path) {
  const bool is_choice = param.type == Type::choice;
  if (!top.is<Value::Map>() && !(is_choice && top.is_scalar())) {
    if (path.empty()) {
      refuse(top.where(),
             "a scenario is keys with values; for another tool's file, use weft import");
    }
    refuse(top.where(), "{} must be {}keys with values, like {{key: value}}", path,
           is_choice ? "a name, or " : "");
  }
  Value merged(Value::Map{}, top.where());
  if (is_choice) merged.edit("kind") = chosen_kind(base, top, param, path);
  const std::string kind = merged.kind();
  for (const Value::Entry& entry : base.entries()) {
    const Param* field = find_field(param, kind, entry.key);
    if (field != nullptr &&
        carries_over(entry.value, find_field(param, base.kind(), entry.key), *field)) {
      merged.edit(field->key) = entry.value;
    }
  }
  if (top.is_scalar()) return merged;

  std::vector<std::string> seen;
  for (const Value::Entry& entry : top.entries()) {
    const bool is_kind = is_choice && same_name(entry.key, "kind");
    const Param* field = find_field(param, kind, entry.key);
    if (field == nullptr && !is_kind) refuse_key(entry, param, kind, path);
    const std::string key = is_kind ? "kind" : field->key;
    const std::string here = child_path(path, key);
    if (std::ranges::count(seen, key) > 0) {
      refuse(entry.value.where(), "{} is given twice; keep one", here);
    }
    seen.push_back(key);
    if (is_kind) continue;
    if (std::ranges::count(seen, field->rival) > 0) {
      refuse(entry.value.where(), "{} and {} say the same thing; keep one", here, field->rival);
    }
    merged.erase(field->rival);
    Value value = overlay(merged[key], entry.value, *field, here);
    if (value.given()) merged.edit(key) = std::move(value);
  }
  return merged;
}

Value overlay_table(const Value& base, const Value& top, const Param& table,
                    const std::string& path) {
  if (!top.is<Value::Map>()) {
    refuse(top.where(), "{} must be names with values, like {{name: value}}", path);
  }
  Value merged(base.entries(), top.where());
  Value::Map& entries = merged.edit_entries();
  std::map<std::string, std::size_t> places;
  for (const Value::Entry& entry : entries) places.emplace(entry.key, places.size());
  for (const auto& [key, value] : top.entries()) {
    const auto [place, is_new] = places.emplace(key, entries.size());
    if (is_new) entries.push_back({key, Value({}, top.where())});
    Value& item = entries[place->second].value;
    item = overlay(item, value, table.fields[0], child_path(path, printable(key)));
  }
  return merged;
}

Value overlay_list(const Value& top, const Param& list, const std::string& path) {
  if (!top.is<Value::List>()) {
    refuse(top.where(), "{} must be a list: [a, b], or lines that start with \"- \"", path);
  }
  Value::List items;
  for (const Value& item : top.items()) {
    const std::string here = fmt::format("{}[{}]", path, items.size());
    if (!item.given()) refuse(item.where(), "{} is empty; fill it in or remove it", here);
    items.push_back(overlay({}, item, list.fields[0], here));
  }
  return Value(std::move(items), top.where());
}

Value::List default_items(const Param& list) {
  Value::List items;
  for (const std::string& item : split(list.fallback, ',')) items.emplace_back(item);
  return items;
}

Value fill(const Value& written, const Param& param, const std::string& path, const Where& parent);

Value fill_keys(const Value& written, const Param& param, const std::string& path,
                const Where& where) {
  Value filled(Value::Map{}, where);
  if (param.type == Type::choice) {
    filled.edit("kind") = written.given() ? written["kind"] : Value(param.fallback, where);
  }
  for (const Param* field : fields_of(param, filled.kind())) {
    const Value& given = written[field->key];
    if (!given.given() && written[field->rival].given()) continue;
    if (!field->companion.empty() && written[field->companion].given() != field->needs_companion) {
      if (!given.given()) continue;
      refuse(given.where(), "{} applies only {} \"{}\"; {}", child_path(path, field->key),
             field->needs_companion ? "with" : "without", field->companion,
             field->needs_companion ? "add that, or remove this key" : "keep one of the two");
    }
    if (!given.given() && field->is_required) {
      refuse(where, "{} needs \"{}\" ({})", subject(path), field->key, field->help);
    }
    Value value = fill(given, *field, child_path(path, field->key), where);
    if (value.given()) filled.edit(field->key) = std::move(value);
  }
  return filled.entries().empty() && !written.given() ? Value() : filled;
}

/// `written` has been through `overlay`, so its shape is right.
Value fill(const Value& written, const Param& param, const std::string& path, const Where& parent) {
  const Where& where = written.where().known() ? written.where() : parent;
  const bool has_default = param.type == Type::group ? !param.is_optional : !param.fallback.empty();
  if (!written.given() && !has_default) return {};
  if (has_keys(param)) return fill_keys(written, param, path, where);
  if (param.type == Type::patch || (param.takes_keys && written.is<Value::Map>())) return written;
  if (param.type == Type::list) {
    Value::List items;
    for (const Value& item : written.given() ? written.items() : default_items(param)) {
      items.push_back(
          fill(item, param.fields[0], fmt::format("{}[{}]", path, items.size()), where));
    }
    return Value(std::move(items), where);
  }
  if (param.type == Type::table) {
    Value::Map entries;
    for (const auto& [key, value] : written.entries()) {
      entries.push_back(
          {key, fill(value, param.fields[0], child_path(path, printable(key)), where)});
    }
    return Value(std::move(entries), where);
  }
  try {
    Value value = resolve_scalar(written.given() ? written : Value(param.fallback), param);
    value.place_at(where);
    return value;
  } catch (const BadText& problem) {
    refuse(where, "{}: {}", path, problem.what());
  }
}

}  // namespace

std::string child_path(const std::string& path, const std::string& key) {
  return path.empty() ? key : path + '.' + key;
}

const Param* find_field(const Param& parent, const std::string& kind, const std::string& key) {
  for (const Param* field : fields_of(parent, kind)) {
    if (same_name(field->key, key) || (!key.empty() && same_name(field->other_name, key))) {
      return field;
    }
  }
  return nullptr;
}

Value overlay(const Value& base, const Value& top, const Param& param, const std::string& path) {
  const bool is_container =
      param.type == Type::group || param.type == Type::list || param.type == Type::table;
  if (!top.given()) {
    if (is_container || !top.where().known()) return base;
    refuse(top.where(), "{} has no value; give one or remove the key", path);
  }
  if (has_keys(param)) return overlay_keys(base, top, param, path);
  if (param.type == Type::table) return overlay_table(base, top, param, path);
  if (param.type == Type::list) return overlay_list(top, param, path);
  return top;
}

Value resolve(const Value& written, const Param& param, const std::string& path) {
  return fill(overlay({}, written, param, path), param, path, {});
}

}  // namespace weft
