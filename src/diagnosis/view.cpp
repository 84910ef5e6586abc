#include "diagnosis/view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "settings/quantity_text.hpp"

namespace weft {

Time bounded_time(double picoseconds) {
  return Time(static_cast<std::int64_t>(std::clamp(picoseconds, 0., limits::kHorizon.real())));
}

FabricView::FabricView(const Telemetry& source)
    : telemetry(source), ports_of_(source.devices.size()) {
  for (PortIndex index = 0; index < port_count(); ++index) {
    ports_of_[port(index).device].push_back(index);
    if (device_of(index).is_host()) host_ports_.push_back(index);
  }
}

std::string FabricView::date(Time time) const { return rounded(clock(time)); }

std::string FabricView::setting(const std::string& key) const {
  const auto found = telemetry.settings.find(key);
  return found == telemetry.settings.end() ? "" : found->second;
}

std::optional<Bytes> FabricView::size_setting(const std::string& key) const {
  try {
    return parse_bytes(setting(key));
  } catch (const BadText&) {
    return std::nullopt;
  }
}

const Device* FabricView::peer_of(PortIndex index) const {
  return port(index).peer ? &device_of(*port(index).peer) : nullptr;
}

bool FabricView::joins_switches(PortIndex index) const {
  return !device_of(index).is_host() && port(index).peer && !peer_of(index)->is_host();
}

std::vector<std::string> FabricView::ends(PortIndex index) const {
  if (!port(index).peer) return {device_of(index).name, port(index).name};
  return {device_of(link_of(index)).name, peer_of(link_of(index))->name};
}

std::string FabricView::describe(PortIndex index) const {
  const std::string place = fmt::format("{} port {}", device_of(index).name, port(index).name);
  return port(index).peer ? fmt::format("{} (to {})", place, peer_of(index)->name) : place;
}

std::int64_t FabricView::total(Metric metric) const {
  double sum = 0;
  for (const PortIndex index : telemetry[metric].ports()) {
    sum += static_cast<double>(total(metric, index));
  }
  return static_cast<std::int64_t>(std::clamp(sum, 0., 1e18));
}

std::int64_t FabricView::level(Metric metric, PortIndex index, std::size_t sample) const {
  const Row values = row(metric, index);
  return values.empty() ? resting_value(metric, port(index)) : values[sample];
}

std::int64_t FabricView::peak(Metric metric, PortIndex index) const {
  const Row values = row(metric, index);
  return values.empty() ? 0 : std::ranges::max(values);
}

Time FabricView::onset(Metric metric, PortIndex index) const {
  const Row values = row(metric, index);
  if (rise(values) <= 0) return kNever;
  std::size_t quiet = 0;
  while (quiet + 1 < values.size() && values[quiet + 1] == values[0]) ++quiet;
  return telemetry.times[quiet];
}

Time FabricView::onset(Metric metric) const {
  Time first = kNever;
  for (const PortIndex index : telemetry[metric].ports()) {
    first = std::min(first, onset(metric, index));
  }
  return first;
}

Time FabricView::wire(PortIndex index, std::int64_t bytes) const {
  const Rate rate = port(index).rate;
  return rate > Rate{} ? bounded_time(static_cast<double>(bytes) * 8e12 / rate.real()) : Time{};
}

double FabricView::held(PortIndex index, std::size_t interval) const {
  const std::int64_t nanoseconds =
      step(Metric::rx_pause_duration, index, interval) + step(Metric::xmit_wait, index, interval);
  return static_cast<double>(nanoseconds) / (length(interval) / 1_ns);
}

std::optional<std::size_t> FabricView::first_held(PortIndex index, double share) const {
  if (held_time(index) == Time{}) return std::nullopt;
  for (std::size_t interval = 1; interval < samples(); ++interval) {
    if (held(index, interval) >= share) return interval;
  }
  return std::nullopt;
}

Time FabricView::held_time(PortIndex index) const {
  const std::int64_t nanoseconds =
      total(Metric::rx_pause_duration, index) + total(Metric::xmit_wait, index);
  return bounded_time(static_cast<double>(nanoseconds) * (1_ns).real());
}

double quantile_of(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace weft
