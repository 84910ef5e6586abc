#include "report/html/samples.hpp"

namespace weft::report {
namespace {

std::string link_name(const Telemetry& telemetry, PortIndex port, bool sends) {
  const DevicePort& end = telemetry.ports[port];
  const std::string& own = telemetry.devices[end.device].name;
  if (!end.peer) return own + " " + end.name;
  const DeviceIndex peer = telemetry.ports[*end.peer].device;
  const auto is_parallel = [&](PortIndex other) {
    if (other >= telemetry.ports.size()) return false;
    const DevicePort& beside = telemetry.ports[other];
    return beside.device == end.device && beside.peer &&
           telemetry.ports[*beside.peer].device == peer;
  };
  const std::string near =
      is_parallel(port - 1) || is_parallel(port + 1) ? own + " " + end.name : own;
  const std::string& far = telemetry.devices[peer].name;
  return sends ? near + " → " + far : far + " → " + near;
}

}  // namespace

Interval whole_record(const Telemetry& telemetry) { return {0, telemetry.times.size() - 1}; }

std::vector<Interval> cut_record(const Telemetry& telemetry, std::size_t most) {
  if (telemetry.times.size() < 3) return {};
  const std::size_t last = telemetry.times.size() - 1;
  const std::size_t step = (last + most - 1) / most;
  std::vector<Interval> intervals;
  for (std::size_t from = 0; from < last; from += step) {
    intervals.push_back({from, std::min(from + step, last)});
  }
  // Rates over a sliver at the end would be noise.
  if (intervals.size() > 2 &&
      length_of(telemetry, intervals.back()) * 3 < length_of(telemetry, intervals.end()[-2])) {
    intervals.pop_back();
    intervals.back().to = last;
  }
  return intervals;
}

Metric queue_metric(const Telemetry& telemetry) {
  return is_known(telemetry, Metric::queue_watermark) ? Metric::queue_watermark
                                                      : Metric::queue_bytes;
}

std::string port_name(const Telemetry& telemetry, PortIndex port) {
  const DevicePort& end = telemetry.ports[port];
  return telemetry.devices[end.device].name + " port " + end.name;
}

std::string sending_name(const Telemetry& telemetry, PortIndex port) {
  return link_name(telemetry, port, true);
}

std::string receiving_name(const Telemetry& telemetry, PortIndex port) {
  return link_name(telemetry, port, false);
}

}  // namespace weft::report
