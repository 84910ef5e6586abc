#include "telemetry/readings.hpp"

namespace weft {

std::int64_t resting_value(Metric metric, const DevicePort& port) {
  if (metric == Metric::speed) return port.rate.count() / (1_Mbps).count();
  return metric == Metric::link_up ? 1 : 0;
}

bool is_known(const Telemetry& telemetry, Metric metric, PortIndex port) {
  return telemetry[metric].covers_all || !telemetry[metric].of(port).empty();
}

bool is_known(const Telemetry& telemetry, Metric metric) {
  return telemetry[metric].covers_all || !telemetry[metric].ports().empty();
}

BitErrors::BitErrors(const Telemetry& telemetry, PortIndex port)
    : times_(telemetry.times),
      rate_(telemetry.ports[port].rate),
      known_(is_known(telemetry, Metric::fec_corrected_bits, port)),
      received_(telemetry[Metric::rx_bits].of(port)),
      corrected_(telemetry[Metric::fec_corrected_bits].of(port)),
      uncorrectable_(telemetry[Metric::fec_uncorrectable].of(port)) {}

double BitErrors::bits(std::size_t from, std::size_t to) const {
  if (!received_.empty()) return static_cast<double>(rise(received_, from, to));
  return (times_[to] - times_[from]) / 1_s * rate_.real() * kCodewordBits / kCodewordDataBits;
}

std::optional<ErrorRatios> BitErrors::between(std::size_t from, std::size_t to) const {
  const double line = bits(from, to);
  if (!known_ || line <= 0) return std::nullopt;
  const double left = static_cast<double>(rise(uncorrectable_, from, to)) * (kFecBins + 1);
  return ErrorRatios{(static_cast<double>(rise(corrected_, from, to)) + left) / line, left / line};
}

std::optional<int> plane_of(const Telemetry& telemetry, PortIndex port) {
  const DevicePort& end = telemetry.ports[port];
  const Device& device = telemetry.devices[end.device];
  if (!device.is_host() || !end.peer) return device.plane;
  return telemetry.devices[telemetry.ports[*end.peer].device].plane;
}

const char* name_of(Event::What what) {
  static constexpr std::array<const char*, kEventKinds> kNames = {
      "link_down",          "link_up",          "bgp_down",    "bgp_up",
      "maintenance_begins", "maintenance_ends", "link_drained"};
  return kNames.at(static_cast<std::size_t>(what));
}

}  // namespace weft
