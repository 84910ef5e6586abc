#include "scenario/scenario_file.hpp"

#include <charconv>

#include "core/spelling.hpp"
#include "io/files.hpp"
#include "scenario/job_files.hpp"
#include "scenario/layers.hpp"
#include "scenario/plugins.hpp"
#include "scenario/sharp.hpp"
#include "settings/resolve.hpp"
#include "settings/yaml.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

Value anchored(const Value& path, const fs::path& folder) {
  return Value(fs::absolute(folder / path.text()).string(), path.where());
}

/// Makes every path absolute, so that the resolved scenario works wherever it is saved.
void anchor_paths(Value& value, const Param& param, const fs::path& folder) {
  if (param.type == Param::Type::path) {
    const bool is_file = value.is_scalar() && std::ranges::count(param.words, value.text()) == 0;
    if (is_file) value = anchored(value, folder);
  } else if (param.type == Param::Type::list) {
    for (Value& item : value.edit_items()) anchor_paths(item, param.fields[0], folder);
  } else if (param.type == Param::Type::group || param.type == Param::Type::choice) {
    const std::string kind = value.kind();
    for (Value::Entry& entry : value.edit_entries()) {
      if (const Param* field = find_field(param, kind, entry.key)) {
        anchor_paths(entry.value, *field, folder);
      }
    }
  }
}

void refuse_newer_format(const std::string& text, const Where& source) {
  if (!text.starts_with(kSavedScenario)) return;
  int format = 0;
  std::from_chars(text.data() + kSavedScenario.size(), text.data() + text.size(), format);
  if (format <= kFormat) return;
  refuse(source.at_line(1),
         "this scenario is in format {}, and this weft reads {}; use a newer weft", format,
         kFormat);
}

Value parse_scenario(const std::string& text, const Where& where, bool numbered) {
  refuse_newer_format(text, where);
  Value file = parse_yaml(text, where, numbered);
  if (!file.given()) {
    refuse(where.at_line(1),
           "the scenario is empty; it needs at least a topology, like topology: {{kind: star, "
           "hosts: 8}}");
  }
  return file;
}

}  // namespace

struct ScenarioSource::Shared {
  Value file;
  fs::path folder;
  Catalog builtins;
  Memo<Catalog> catalogs;  // by the plug-ins that they hold
  FabricCache fabrics;
  FileCache files;
};

ScenarioSource::ScenarioSource(const fs::path& path, const std::vector<std::string>& assignments)
    : ScenarioSource(read_text(path, {}, limits::kScenarioSize), Where(printable(path.string())),
                     path.parent_path(), assignments) {}

ScenarioSource::ScenarioSource(const std::string& text, const Where& where, const fs::path& folder,
                               const std::vector<std::string>& assignments, bool numbered,
                               const Catalog& builtins) {
  const auto shared = std::make_shared<Shared>();
  shared->file = parse_scenario(text, where, numbered);
  shared->folder = folder;
  shared->builtins = builtins;
  shared_ = shared;
  changes_ = parse_changes(assignments);
}

Scenario ScenarioSource::load(const Changes& further) const {
  Scenario scenario = check(further);
  if (admit) admit(scenario);
  shared_->fabrics.add_routes(scenario);
  plant_reduction_trees(scenario);
  return scenario;
}

Scenario ScenarioSource::check(const Changes& further) const {
  const Shared& shared = *shared_;
  const auto source = std::make_shared<ScenarioSource>(*this);
  const Changes& changes = source->changes_ = changes_ + further;
  const Value plugins = listed_plugins(shared.file, changes, scenario_schema(shared.builtins));
  const Catalog& catalog = shared.catalogs.get(fingerprint(plugins), [&] {
    Catalog loaded = shared.builtins;
    for (const Value& path : plugins.items()) load_plugin(anchored(path, shared.folder), loaded);
    return loaded;
  });
  const Param schema = scenario_schema(catalog);
  std::vector<std::string> warnings;
  Value settings = resolve_scenario(apply_changes(shared.file, changes, schema, warnings), schema);
  anchor_paths(settings, schema, shared.folder);
  Scenario scenario = make_scenario(std::move(settings), catalog,
                                    DiskJobFiles(shared.files, warnings), shared.fabrics);
  scenario.warnings.insert(scenario.warnings.begin(), warnings.begin(), warnings.end());
  scenario.source = source;
  return scenario;
}

}  // namespace weft
