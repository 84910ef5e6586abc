// Named bundles of settings. Each lies under the user's own keys.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace weft {

struct Platform {
  std::string name;
  std::string help;
  std::string settings;  ///< YAML, as in a scenario
};

/// What a chip can be cabled to. A slower port still takes up `least_port` of the capacity.
struct PortLimits {
  Rate capacity;
  Rate fastest_port;
  Rate least_port;
};

struct Model {
  std::string name;
  PortLimits ports;
  std::string settings;  ///< YAML, as under `switch` or `nic`
  bool reorders = true;  ///< for a NIC: whether it can place packets out of order
  std::optional<Bytes> credit_buffer = {};  ///< for an InfiniBand switch: of each port and lane
};

const std::vector<Platform>& platforms();
const std::vector<Model>& switch_models();
const std::vector<Model>& nic_models();

template <class Preset>
std::vector<std::string> names_of(const std::vector<Preset>& presets) {
  std::vector<std::string> names;
  names.reserve(presets.size());
  for (const Preset& preset : presets) names.push_back(preset.name);
  return names;
}

/// Null for an unknown or empty name.
template <class Preset>
const Preset* find_preset(const std::vector<Preset>& presets, const std::string& name) {
  for (const Preset& preset : presets) {
    if (preset.name == name) return &preset;
  }
  return nullptr;
}

}  // namespace weft
