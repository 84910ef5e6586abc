// Merges the configuration files of each switch into one profile.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/switch_config/switch_import.hpp"

namespace weft {
namespace {

/// A file without a hostname of its own may be called after its switch, or lie in a folder that is.
std::string switch_named_by(const ConfigTables& file, const CablePlan& plan) {
  std::vector<std::string> names = {file.hostname,
                                    file.hostname.substr(0, file.hostname.find('.'))};
  const bool is_named = !file.hostname.empty() && !same_name(file.hostname, "sonic") &&
                        !same_name(file.hostname, "cumulus");
  if (!is_named) {
    const std::string base = file.path.filename().string();
    names.push_back(base.substr(0, base.find('.')));
    names.push_back(std::filesystem::absolute(file.path).parent_path().filename().string());
  }
  for (const std::string& name : names) {
    if (const std::optional<std::size_t> node = plan.find(name)) return plan.nodes[*node].name;
  }
  return is_named ? usable_name(file.hostname) : "";
}

void add_part(std::optional<ConfigTables>& whole, const ConfigTables& part, Draft& draft) {
  if (!whole) {
    whole = part;
    return;
  }
  if (whole->dialect != part.dialect) {
    refuse(Where(printable(part.path.string())).at_line(1),
           "this and {} would configure the same switch, one as NVUE and one as SONiC; give each "
           "its switch's hostname",
           printable(whole->path.string()));
  }
  whole->merge(part, draft);
}

SwitchProfile interpret(const ConfigTables& config, const std::string& name, Draft& draft) {
  SwitchProfile profile{name, name.empty() ? config.path.filename().string() : name};
  (config.dialect == ConfigTables::Dialect::nvue ? interpret_nvue : interpret_sonic)(
      config, profile, draft);
  review(profile, draft);
  return profile;
}

}  // namespace

std::vector<SwitchProfile> make_profiles(std::vector<ConfigTables> files, const CablePlan& plan,
                                         Draft& draft) {
  std::optional<ConfigTables> shared;
  std::map<std::string, std::optional<ConfigTables>> named;
  std::set<std::string> ignored;
  for (ConfigTables& file : files) {
    file.hostname = switch_named_by(file, plan);
    if (file.hostname.empty()) add_part(shared, file, draft);
    ignored.merge(file.ignored);
  }
  for (const ConfigTables& file : files) {
    if (file.hostname.empty()) continue;
    if (const auto node = plan.find(file.hostname);
        node && plan.nodes[*node].role != CablePlan::Role::forwarder) {
      draft.note("{} is not used, as {} is no switch of the data network.",
                 file.path.filename().string(), file.hostname);
      continue;
    }
    std::optional<ConfigTables>& whole = named[lower_case(file.hostname)];
    if (!whole && shared && shared->dialect == file.dialect) whole = shared;
    add_part(whole, file, draft);
    whole->hostname = file.hostname;
  }
  std::vector<SwitchProfile> profiles;
  const bool has_others = std::ranges::any_of(plan.nodes, [&named](const CablePlan::Node& node) {
    return node.role == CablePlan::Role::forwarder && !named.contains(lower_case(node.name));
  });
  const bool is_a_part = shared && std::ranges::any_of(named, [&shared](const auto& entry) {
                           return entry.second->dialect == shared->dialect;
                         });
  if (shared && (has_others || !is_a_part)) profiles.push_back(interpret(*shared, "", draft));
  for (const auto& [key, config] : named) {
    profiles.push_back(interpret(*config, config->hostname, draft));
  }
  if (!ignored.empty()) {
    draft.note("Not read from the switches' files: {}.", fmt::join(ignored, ", "));
  }
  return profiles;
}

}  // namespace weft
