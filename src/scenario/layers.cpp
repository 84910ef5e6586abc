#include "scenario/layers.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>

#include "core/spelling.hpp"
#include "scenario/comparison.hpp"
#include "settings/resolve.hpp"
#include "settings/yaml.hpp"

namespace weft {
namespace {

using Type = Param::Type;
using Path = std::span<const std::string>;

struct Assignment {
  std::vector<std::string> path;
  Value value;
};

Value preset_tree(const std::string& settings) { return parse_yaml(settings, {}, false); }

/// A name may have dots in it. `keys` loses those that make it up.
std::size_t take_item(const Value& list, Path& keys, const Where& where, const std::string& path) {
  const std::vector<std::string> names = job_names(list);
  const std::string& name = keys.front();
  keys = keys.subspan(1);
  if (const auto named = std::ranges::find(names, name); named != names.end()) {
    return static_cast<std::size_t>(named - names.begin());
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (name == std::to_string(index)) return index;
  }
  for (std::string dotted = name; !keys.empty();) {
    dotted += '.' + keys.front();
    keys = keys.subspan(1);
    const auto named = std::ranges::find(names, dotted);
    if (named != names.end()) return static_cast<std::size_t>(named - names.begin());
  }
  refuse(where, "{} has no entry {}, by name or by position from 0; {}", path, in_quotes(name),
         suggest(name, names));
}

Value nested(Path keys, const Value& value) {
  if (keys.empty()) return value;
  return Value(Value::Map{{keys.front(), nested(keys.subspan(1), value)}}, value.where());
}

/// Lists replace when they are overlaid, so a path through one is followed by hand.
Value assign(const Value& base, Path keys, const Value& value, const Param& param,
             const std::string& path) {
  if (keys.empty()) return overlay(base, value, param, path);
  if (param.type == Type::list) {
    Value list = base;
    const std::string here = child_path(path, keys.front());
    const std::size_t index = take_item(base, keys, value.where(), path);
    list.edit_items()[index] = assign(base.items()[index], keys, value, param.fields[0], here);
    return list;
  }
  if (param.type == Type::patch || (param.takes_keys && base.is<Value::Map>())) {
    Value patch = base.is_scalar() ? Value(Value::Map{{"kind", base}}, base.where()) : base;
    if (patch.is<Value::List>()) refuse(value.where(), "{} is a list; set it whole", path);
    patch.edit(keys.front()) =
        keys.size() == 1 ? value : assign(patch[keys.front()], keys.subspan(1), value, param, path);
    return patch;
  }
  const Param* field = param.type == Type::table ? param.fields.data()
                                                 : find_field(param, base.kind(), keys.front());
  if (field == nullptr || keys.size() == 1 || !base.given()) {
    Value top = nested(keys, value);
    if (!top.where().known()) top.place_at(base.where());
    return overlay(base, top, param, path);
  }
  const std::string key = param.type == Type::table ? keys.front() : field->key;
  Value changed = base;
  changed.edit(key) = assign(base[key], keys.subspan(1), value, *field, child_path(path, key));
  return changed;
}

const Value& entry_named(const Value& map, const std::string& key) {
  const Value::Entry* entry = find_entry(map, key);
  return entry == nullptr ? map[key] : entry->value;
}

std::string resolved_word(const Value& map, const Param& parent, const std::string& key,
                          const std::string& path) {
  const Param* word = find_field(parent, "", key);
  return word == nullptr ? "" : resolve(entry_named(map, key), *word, child_path(path, key)).text();
}

Value platform_layer(const Value& written, const Param& schema) {
  const Platform* platform =
      find_preset(platforms(), resolved_word(written, schema, "platform", ""));
  return overlay({}, preset_tree(platform->settings), schema, "");
}

/// Copies the kind of each choice that the file leaves to its platform, so that the file's keys
/// for that kind are known.
Value with_platform_kinds(const Value& file, const Value& platform) {
  Value kinds(Value::Map{});
  for (const auto& [device, keys] : platform.entries()) {
    for (const auto& [key, value] : keys.entries()) {
      if (value["kind"].given() && entry_named(entry_named(file, device), key).given()) {
        kinds.edit(device).edit(key).edit("kind") = value["kind"];
      }
    }
  }
  return kinds;
}

void drop_keys(Value& written, const std::set<std::string>& paths, const Where& assignment,
               std::vector<std::string>& warnings) {
  std::vector<std::string> dropped;
  for (const std::string& path : paths) {
    const std::vector<std::string> keys = split(path, '.');
    const Value* value = &written;
    for (const std::string& key : keys) value = &(*value)[key];
    if (!value->given()) continue;
    Value* parent = &written;
    for (std::size_t i = 0; i + 1 < keys.size(); ++i) parent = &parent->edit(keys[i]);
    parent->erase(keys.back());
    dropped.push_back(path);
  }
  if (!dropped.empty()) {
    warnings.push_back(
        fmt::format("{} drops the file's {}", assignment.text(), fmt::join(dropped, ", ")));
  }
}

/// Every mechanism that any platform chooses, and the figures in which these two differ.
std::set<std::string> platform_keys(const Value& before, const Value& after, const Param& schema) {
  std::set<std::string> paths;
  for (const Platform& platform : platforms()) {
    const Value preset = overlay({}, preset_tree(platform.settings), schema, "");
    for (const auto& [device, settings] : preset.entries()) {
      for (const auto& [key, value] : settings.entries()) {
        if (!value.is_scalar() || before[device][key].text() != after[device][key].text()) {
          paths.insert(child_path(device, key));
        }
      }
    }
  }
  return paths;
}

void add_leaf_paths(const Value& tree, const std::string& path, std::set<std::string>& paths) {
  if (!tree.is<Value::Map>()) {
    paths.insert(path);
    return;
  }
  for (const Value::Entry& entry : tree.entries()) {
    add_leaf_paths(entry.value, child_path(path, entry.key), paths);
  }
}

/// Every figure that any model of the device sets.
std::set<std::string> model_keys(const std::string& device, const std::vector<Model>& models) {
  std::set<std::string> paths;
  for (const Model& model : models) add_leaf_paths(preset_tree(model.settings), device, paths);
  return paths;
}

/// Also takes a position as messages write it: jobs[0].size.
std::vector<std::string> parse_path(std::string_view text) {
  std::vector<std::string> keys;
  for (const std::string& key : split(trimmed(text), '.')) {
    const std::size_t bracket = key.find('[');
    constexpr std::array kOfNames = {"jobs", "faults", "tenants", "variants"};
    const bool is_name = keys.size() == 1 && std::ranges::count(kOfNames, lower_case(keys[0])) > 0;
    const bool has_position = bracket != std::string::npos && key.ends_with(']') && !is_name;
    keys.push_back(has_position ? key.substr(0, bracket) : key);
    if (has_position) keys.push_back(key.substr(bracket + 1, key.size() - bracket - 2));
  }
  return keys;
}

}  // namespace

Value apply_changes(const Value& file, const Changes& changes, const Param& schema,
                    std::vector<std::string>& warnings) {
  std::vector<Assignment> assignments;
  assignments.reserve(changes.size());
  for (const auto& [key, value] : changes) assignments.push_back({parse_path(key), value});
  Value written =
      overlay(with_platform_kinds(file, platform_layer(file, schema)), file, schema, "");
  // Presets drop the file's keys first, wherever they stand, so that they drop no assignment.
  const auto sets_platform = [](const Assignment& assignment) {
    return same_name(assignment.path[0], "platform");
  };
  for (const Assignment& assignment : assignments) {
    if (!sets_platform(assignment)) continue;
    const Value before = platform_layer(written, schema);
    written = assign(written, assignment.path, assignment.value, schema, "");
    drop_keys(written, platform_keys(before, platform_layer(written, schema), schema),
              assignment.value.where(), warnings);
  }
  for (const Assignment& assignment : assignments) {
    const Value change = nested(assignment.path, assignment.value);
    const auto drop_model_keys = [&](const std::string& device, const std::vector<Model>& models) {
      if (!entry_named(entry_named(change, device), "model").given()) return;
      drop_keys(written, model_keys(device, models), assignment.value.where(), warnings);
    };
    drop_model_keys("switch", switch_models());
    drop_model_keys("nic", nic_models());
  }
  const Value platform = platform_layer(written, schema);
  for (const Assignment& assignment : assignments) {
    const Value kinds = with_platform_kinds(nested(assignment.path, assignment.value), platform);
    written =
        assign(overlay(kinds, written, schema, ""), assignment.path, assignment.value, schema, "");
  }
  return written;
}

Value listed_plugins(const Value& file, const Changes& changes, const Param& schema) {
  Value plugins = entry_named(file, "plugins");
  for (const auto& [key, value] : changes) {
    if (same_name(trimmed(key), "plugins")) plugins = value;
  }
  return resolve(plugins, *find_field(schema, "", "plugins"), "plugins");
}

Value overlay_device(const Value& base, const Value& changes, const Param& device,
                     const std::vector<Model>& models, const std::string& path) {
  const Model* model = find_preset(models, resolved_word(changes, device, "model", path));
  const Value under =
      model == nullptr ? base : overlay(base, preset_tree(model->settings), device, path);
  return overlay(under, changes, device, path);
}

Value resolve_scenario(const Value& written, const Param& schema) {
  const Value platform = platform_layer(written, schema);
  Value layered = written;
  layered.edit("switch") =
      overlay_device(platform["switch"], written["switch"], *find_field(schema, "", "switch"),
                     switch_models(), "switch");
  layered.edit("nic") = overlay_device(platform["nic"], written["nic"],
                                       *find_field(schema, "", "nic"), nic_models(), "nic");
  for (const char* list : {"jobs", "faults"}) {
    const std::vector<std::string> names = job_names(written[list]);
    for (std::size_t index = 0; index < names.size(); ++index) {
      Value& name = layered.edit(list).edit_items()[index].edit("name");
      if (!name.given()) name = Value(names[index], name.where());
    }
  }
  const bool has_virtual_lanes = layered["switch"]["flow_control"].kind() == "credit";
  for (std::size_t index = 0; has_virtual_lanes && index < written["jobs"].items().size();
       ++index) {
    Value& priority = layered.edit("jobs").edit_items()[index].edit("priority");
    if (!priority.given()) priority = Value(std::int64_t{0});
  }
  check_variants(written["variants"], schema);
  return resolve(layered, schema, "");
}

const Value::Entry* find_entry(const Value& map, const std::string& key) {
  if (!map.is<Value::Map>()) return nullptr;
  for (const Value::Entry& entry : map.entries()) {
    if (same_name(entry.key, key)) return &entry;
  }
  return nullptr;
}

std::vector<std::string> job_names(const Value& jobs) {
  std::vector<std::string> names;
  std::map<std::string, int> unnamed;
  for (const Value& job : jobs.items()) {
    if (job["name"].given() || !job["kind"].given()) {
      names.push_back(job["name"].given() ? job["name"].text() : std::to_string(names.size()));
    } else {
      const int number = ++unnamed[job.kind()];
      names.push_back(number == 1 ? job.kind() : job.kind() + std::to_string(number));
    }
  }
  return names;
}

}  // namespace weft
