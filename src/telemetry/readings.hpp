// What follows from the samples by arithmetic alone.
#pragma once

#include <optional>
#include <span>

#include "telemetry/telemetry.hpp"

namespace weft {

/// The bits of an RS(544,514) codeword that are data: 640 bytes of the stream.
inline constexpr double kCodewordDataBits = 5120;
inline constexpr double kCodewordBits = 5440;

/// What a port shows that has no row in a series that covers all ports.
std::int64_t resting_value(Metric metric, const DevicePort& port);

/// Whether anything is known of this metric, at this port or at any.
bool is_known(const Telemetry& telemetry, Metric metric, PortIndex port);
bool is_known(const Telemetry& telemetry, Metric metric);

/// From sample `from` to sample `to`. A lone snapshot counts from when it was last cleared.
inline std::int64_t rise(std::span<const std::int64_t> row, std::size_t from, std::size_t to) {
  if (row.empty()) return 0;
  return row.size() == 1 ? row[0] : row[to] - row[from];
}
inline std::int64_t rise(std::span<const std::int64_t> row) { return rise(row, 0, row.size() - 1); }

struct ErrorRatios {
  double pre_fec = 0;
  /// A codeword that is lost counts as 16 wrong bits, the fewest that can do it.
  double post_fec = 0;
};

/// The bit error ratios of one port.
class BitErrors {
 public:
  BitErrors(const Telemetry& telemetry, PortIndex port);

  /// The bits on the line between two samples, or 0 if they are not known.
  double bits(std::size_t from, std::size_t to) const;
  std::optional<ErrorRatios> between(std::size_t from, std::size_t to) const;

 private:
  std::span<const Time> times_;
  Rate rate_;
  bool known_;
  std::span<const std::int64_t> received_;
  std::span<const std::int64_t> corrected_;
  std::span<const std::int64_t> uncorrectable_;
};

/// The plane of a port's switch, or of the switch that a host's port leads to.
std::optional<int> plane_of(const Telemetry& telemetry, PortIndex port);

/// As the logs spell it: "link_down".
const char* name_of(Event::What what);
inline constexpr int kEventKinds = static_cast<int>(Event::What::link_drained) + 1;

}  // namespace weft
