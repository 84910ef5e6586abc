// What `tune` may not make worse for the sake of the job's time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/results.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// As the user wrote them. Each is empty for its default.
struct LimitTexts {
  std::string latency;   ///< a rise, like 25%, or a time
  std::string queue;     ///< a rise, or a size
  std::string slowdown;  ///< a rise
};

/// A figure of the run, and how far it may go.
struct Limit {
  enum class Kind {
    latency,   ///< a job's p99 packet latency, in microseconds
    queue,     ///< the peak queue of any port, in bytes
    slowdown,  ///< another job's time for each byte, so that one in the background has it too
  };

  Kind kind = Kind::latency;
  JobId job = 0;
  double rise = 0;        ///< as a share of the untuned figure
  double least_rise = 0;  ///< in the figure's unit, so that a figure near 0 has room too
  std::optional<double> ceiling = {};  ///< in place of both
  bool is_default = true;              ///< `least_rise` and `standard` apply only then

  double standard = 0;  ///< under the default settings, where the rise counts from that too
  double before = 0;
  std::optional<double> after = {};

  /// The flag that sets it.
  const char* flag() const;
  double reading(const Results& results) const;
  double most() const;
  /// A figure as users see it: for a slowdown, as a share above the untuned one.
  double shown(double figure) const;
  bool holds() const { return after.value_or(before) <= most(); }
};

using Limits = std::vector<Limit>;
/// A figure for each limit.
using Readings = std::vector<double>;

/// Refuses a text that is no limit.
Limits make_limits(const Scenario& scenario, JobId tuned, const LimitTexts& texts);

/// Whether the untuned scenario holds so little queue that its control may be starving the links.
/// No setting that fills them could then keep to the untuned figures.
bool has_hardly_any_queue(const Limits& limits);

/// Lets the tuned job's latency and the queue rise to `standard`, where the user set no limit.
void allow_standard_figures(Limits& limits, const Readings& standard);

/// The largest share by which a reading passes what the search allows, or 0. It allows a little
/// less than the limits, so that its winner keeps them on other seeds too.
double excess_over(const Limits& limits, const Readings& readings);

}  // namespace weft
