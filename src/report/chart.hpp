// A chart in a document, as data. The script of the page draws it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft::report {

/// Time that an axis leaves out: from `at` on, it stands for values that are `length` later.
struct Skip {
  double at = 0;
  double length = 0;
};

struct Axis {
  std::string label;
  /// Such as "Gb/s", "%" or "$". Values in "us" or "B" are shown in the multiple that suits them.
  std::string unit = {};
  bool logarithmic = false;
  std::optional<double> min = {};  ///< a linear y axis starts at 0 unless this is set
  std::optional<double> max = {};
  std::vector<Skip> skips = {};
};

/// One entry of the legend. A value that is not finite leaves a gap.
struct Curve {
  std::string name;
  std::vector<double> x = {};
  std::vector<double> y = {};
  /// A range for each point, if any: whiskers on bars, a band around a line.
  std::vector<double> low = {};
  std::vector<double> high = {};
  std::vector<std::string> notes = {};  ///< for each point, if any; shown on hover
};

/// A labelled line across a chart, or a band if it has an end.
struct Mark {
  std::string label;
  double at = 0;
  std::optional<double> until = {};
};

struct Chart {
  enum class Kind : std::uint8_t {
    line,          ///< y over x
    steps,         ///< the same, where each value holds until the next
    scatter,       ///< y over x
    bars,          ///< one y for each category, lying down, on the axis `y`
    stacked_bars,  ///< the same, with the curves end to end
    distribution,  ///< x holds samples in any order; the y axis is the share at or below each
    timeline,      ///< spans from low to high on the axis `x`; y is the index of their category
  };

  Kind kind = Kind::line;
  std::string title;
  Axis x = {};
  Axis y = {};
  std::vector<std::string> categories = {};
  std::vector<Curve> curves = {};  ///< up to eight have a colour of their own
  std::vector<Mark> x_marks = {};  ///< such as faults
  std::vector<Mark> y_marks = {};  ///< such as an ideal or a threshold
  std::string note = {};           ///< under the title: how to read it
  bool wide = false;               ///< it takes a row for itself
};

}  // namespace weft::report
