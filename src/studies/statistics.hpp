// Means and confidence intervals over the runs of a study.
#pragma once

#include <vector>

namespace weft {

/// 0 for no samples.
double mean_of(const std::vector<double>& samples);
/// The sample standard deviation; 0 for fewer than two.
double deviation_of(const std::vector<double>& samples);

/// A mean, and half the width of its 95% confidence interval by Student's t.
struct Estimate {
  double mean = 0;
  double margin = 0;

  bool is_positive() const { return mean > margin; }
};

/// Of `first[i] - second[i]`, for two or more pairs of runs that share a seed.
Estimate paired_difference(const std::vector<double>& first, const std::vector<double>& second);

}  // namespace weft
