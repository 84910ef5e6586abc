// Layers the settings: defaults, platform, models, the file, and changes to it.
#pragma once

#include <string>
#include <vector>

#include "core/param.hpp"
#include "scenario/changes.hpp"
#include "scenario/presets.hpp"

namespace weft {

/// The file with each change applied, in proper spelling and without defaults. A change to
/// `platform` or to a `model` drops the file's keys that such presets set, and says so in
/// `warnings`.
Value apply_changes(const Value& file, const Changes& changes, const Param& schema,
                    std::vector<std::string>& warnings);

/// The scenario's `plugins`, which must be loaded before its other keys make sense.
Value listed_plugins(const Value& file, const Changes& changes, const Param& schema);

/// Puts the platform and the models under what the user wrote, and fills in the defaults.
Value resolve_scenario(const Value& written, const Param& schema);

/// Lays `changes` over the keys of a switch or a NIC, with the model that they name in between.
Value overlay_device(const Value& base, const Value& changes, const Param& device,
                     const std::vector<Model>& models, const std::string& path);

/// However its key is spelt. Null if there is none.
const Value::Entry* find_entry(const Value& map, const std::string& key);

/// The names that jobs or faults have, or get from their kinds.
std::vector<std::string> job_names(const Value& jobs);

}  // namespace weft
