#include "studies/tune/device_settings.hpp"

#include <cmath>

#include "io/json.hpp"

namespace weft {
namespace {

/// As sysfs counts it: microseconds, megabits a second, or a plain number.
std::int64_t sysfs_number(const Value& value) {
  if (value.is<Time>()) return std::llround(in_us(value.time()));
  if (value.is<Rate>()) return std::llround(value.rate() / 1_Mbps);
  if (value.is<bool>()) return value.boolean() ? 1 : 0;
  return value.is<double>() ? std::llround(value.number()) : value.integer();
}

std::string sysfs_line(const std::string& name, const Value& value) {
  if (value.text() == "auto") {
    return fmt::format("# {} was simulated as auto, which weft scales to the link.\n", name);
  }
  return fmt::format("echo {} > /sys/class/net/$DEV/ecn/{}/{}\n", sysfs_number(value),
                     name == "min_time_between_cnps" ? "roce_np" : "roce_rp", name);
}

}  // namespace

DeviceSettings device_settings(const SearchSpace& space, const KnobValues& values) {
  DeviceSettings settings;
  if (!space.is_ethernet) return settings;
  const std::string nvue_class =
      fmt::format("nv set qos congestion-control default-global traffic-class {}", space.priority);
  Json profile = {{"ecn", "ecn_all"}, {"wred_green_enable", "true"}};
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Knob& knob = space.knobs[index];
    const Value& value = values[index];
    if (knob.part == Knob::Part::control) {
      if (space.control == "dcqcn") settings.mlx5 += sysfs_line(knob.name, value);
    } else if (value.is<Bytes>()) {
      const std::int64_t bytes = value.bytes().count();
      settings.nvue += fmt::format("{} {}-threshold {}\n", nvue_class, knob.name, bytes);
      profile["green_" + knob.name + "_threshold"] = std::to_string(bytes);
    } else if (value.is<double>()) {
      const std::int64_t percent = std::llround(100 * value.number());
      settings.nvue += fmt::format("{} probability {}\n", nvue_class, percent);
      profile["green_drop_probability"] = std::to_string(percent);
    }
  }
  if (!settings.nvue.empty()) {
    settings.nvue += nvue_class + " ecn enabled\nnv config apply\n";
    settings.sonic = dump({{"WRED_PROFILE", {{"AZURE_LOSSLESS", profile}}}});
  }
  if (!settings.mlx5.empty() && !space.switched_on.empty()) {
    for (const char* point : {"roce_np", "roce_rp"}) {
      settings.mlx5 +=
          fmt::format("echo 1 > /sys/class/net/$DEV/ecn/{}/enable/{}\n", point, space.priority);
    }
  }
  if (!settings.mlx5.empty()) {
    settings.mlx5.insert(
        0,
        fmt::format("# These files come with NVIDIA's {}, not with the upstream kernel's driver.\n",
                    kSysfsDriver));
  }
  return settings;
}

}  // namespace weft
