// Exports telemetry as OpenMetrics, for Prometheus.
#pragma once

#include <iosfwd>

#include "io/files.hpp"
#include "telemetry/telemetry.hpp"

namespace weft {

/// Prometheus keeps whole milliseconds, and a simulation may last less than one.
struct MetricsClock {
  std::int64_t start_ms = 0;  ///< the Unix time of the telemetry's time 0
  double stretch = 1;         ///< exported time over the telemetry's own

  std::int64_t ms_at(Time time) const;
};

/// Of samples that fall into one millisecond, only the last is written.
void write_open_metrics(std::ostream& stream, const Telemetry& telemetry,
                        const MetricsClock& clock);

/// `metrics` writes it, and `run` removes it with the telemetry that it was made from.
inline OutputFile metrics_file(std::function<void(std::ostream&)> write = {}) {
  return {"metrics.om", "# TYPE weft_", std::move(write)};
}

}  // namespace weft
