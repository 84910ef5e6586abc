// The settings that `tune` may change for a job.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/param.hpp"
#include "scenario/changes.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// A setting that `tune` may change.
struct Knob {
  enum class Part { ecn, control };
  /// In picoseconds, bytes or bits a second for quantities. It is searched on a log scale.
  struct Range {
    double low = 0;
    double high = 0;
    double step = 0;  ///< the finest that the equipment takes
  };

  Part part = Part::control;
  std::string name;  ///< such as "rpg_time_reset"
  std::string path;  ///< for `--set`
  Param::Type type = Param::Type::number;
  Value current;
  Value standard;  ///< its default
  /// Without one it is not searched, but may be put back to its default.
  std::optional<Range> range = {};

  /// At `position` from 0 to 1 in the range, with two significant digits.
  Value value_at(double position) const;
  /// The middle for a word such as `auto`.
  double position_of(const Value& value) const;
};

/// A value for each knob.
using KnobValues = std::vector<Value>;

/// What may be changed for one job.
struct SearchSpace {
  std::string control;  ///< the congestion control whose knobs these are
  Changes switched_on;  ///< ECN or a congestion control, where the scenario has none
  std::vector<Knob> knobs;
  int priority = 0;
  bool is_ethernet = true;
  std::vector<std::string> notes;  ///< on what is left alone

  KnobValues values(Value Knob::*which) const;
  /// Keeps ECN's `max` from falling under its `min`.
  void repair(KnobValues& values) const;
  /// What turns the scenario into one with these values.
  Changes changes_for(const KnobValues& values) const;
};

SearchSpace search_space(const Scenario& scenario, JobId job);

}  // namespace weft
