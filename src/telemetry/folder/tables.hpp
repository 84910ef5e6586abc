// Which file of the telemetry folder holds which metric.
#pragma once

#include <array>
#include <vector>

#include "telemetry/telemetry.hpp"

namespace weft {

/// The files that have a row for each port and sample.
enum class SampleTable : std::uint8_t { ports, nics, fec, hosts };
inline constexpr std::array kSampleTables = {SampleTable::ports, SampleTable::nics,
                                             SampleTable::fec, SampleTable::hosts};

constexpr const char* file_of(SampleTable table) {
  constexpr std::array kFiles = {"ports.csv", "nics.csv", "fec.csv", "hosts.csv"};
  return kFiles.at(static_cast<std::size_t>(table));
}

inline constexpr const char* kEventsFile = "events.csv";
inline constexpr const char* kInspectorFile = "nccl-inspector.log";

constexpr SampleTable table_of(Metric metric) {
  if (metric >= Metric::ecn_received && metric <= Metric::failed_connections) {
    return SampleTable::nics;
  }
  if (metric == Metric::steps || metric == Metric::step_compute) return SampleTable::hosts;
  const bool physical =
      (metric >= Metric::fec_corrected_bits && metric <= Metric::fec_uncorrectable) ||
      (metric >= Metric::rx_bits && metric <= Metric::link_recoveries) ||
      metric >= Metric::first_fec_bin;
  return physical ? SampleTable::fec : SampleTable::ports;
}

}  // namespace weft
