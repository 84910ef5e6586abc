#include "diagnosis/diagnosis.hpp"

#include <fmt/core.h>

#include "telemetry/readings.hpp"

namespace weft {

Diagnosis diagnose(const Telemetry& telemetry) {
  Diagnosis diagnosis;
  const Series& errors = telemetry[Metric::crc_errors];
  for (const PortIndex index : errors.ports()) {
    const DevicePort& port = telemetry.ports[index];
    const auto row = errors.of(index);
    if (!port.peer || rise(row) == 0) continue;
    std::size_t clean = 0;
    while (clean + 1 < row.size() && row[clean + 1] == row[0]) ++clean;
    diagnosis.findings.push_back({"lossy-link",
                                  {telemetry.devices[port.device].name,
                                   telemetry.devices[telemetry.ports[*port.peer].device].name},
                                  telemetry.times[clean],
                                  {fmt::format("{} frames failed their CRC", rise(row))},
                                  "Drain the link, then clean or replace its optics."});
  }
  diagnosis.answers.push_back(
      {"Does any link show post-FEC errors?", diagnosis.findings.empty() ? "No." : "Yes."});
  return diagnosis;
}

}  // namespace weft
