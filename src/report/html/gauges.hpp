// What is measured at every port, to colour the map and to rank the ports.
#pragma once

#include <functional>

#include "report/html/samples.hpp"

namespace weft::report {

struct Gauge {
  std::string name;
  std::string meaning;
  std::string unit = {};
  bool logarithmic = false;
  /// The colour scale reaches at least this far, so that a trifle does not look alarming.
  double least_scale = 0;
  bool only_if_seen = false;  ///< not worth showing where it is 0 throughout
  /// Writes a value for each interval. False if all would be 0.
  std::function<bool(PortIndex, std::span<const Interval>, std::span<float>)> read = {};
};

/// Those that this telemetry can tell, from load to errors. They refer to it.
std::vector<Gauge> gauges_of(const Telemetry& telemetry);

/// 3 where the link is down, 2 where it is drained, and 1 where it runs below its rate.
Gauge link_state_gauge(const Telemetry& telemetry);

}  // namespace weft::report
