// Tuned values in the forms that equipment takes.
#pragma once

#include <string>

#include "studies/tune/knobs.hpp"

namespace weft {

/// The kernel's own mlx5 has no `ecn` folder in sysfs.
inline constexpr const char* kSysfsDriver = "MLNX_OFED or DOCA-OFED";

/// Each is empty where it has none of them.
struct DeviceSettings {
  std::string nvue;   ///< commands for Cumulus Linux
  std::string sonic;  ///< JSON for `config load`
  std::string mlx5;   ///< shell lines that write to sysfs
};

DeviceSettings device_settings(const SearchSpace& space, const KnobValues& values);

}  // namespace weft
