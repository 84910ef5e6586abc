// A comparison over a number, such as a load or a size, whose rows are points on curves.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/document.hpp"
#include "studies/compare/compare.hpp"

namespace weft {

struct Sweep {
  /// The completed rows that agree in all other keys, by rising number.
  struct Series {
    std::string name;
    std::vector<std::pair<double, const ComparedRow*>> points = {};
  };

  std::size_t key = 0;  ///< among the comparison's
  report::Axis axis;
  /// The number says how much the timed job has to do, so that a longer time is no loss.
  bool changes_work = false;
  std::vector<Series> series = {};
};

/// Of several keys that are numbers, it takes one that changes the work, or else the first.
std::optional<Sweep> sweep_of(const Comparison& comparison);

/// If so, the reports neither rank the rows nor price them.
bool compares_other_work(const Comparison& comparison);

/// Whether the job is judged by its flows' slowdowns, and not by its time.
bool is_of_single_flows(const Comparison& comparison);

std::vector<report::Block> sweep_charts(const Comparison& comparison, const Sweep& sweep);

/// For a sweep that changes the work.
report::Verdict sweep_verdict(const Comparison& comparison, const Sweep& sweep);

}  // namespace weft
