#include "studies/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <functional>

namespace weft {

double mean_of(const std::vector<double>& samples) {
  if (samples.empty()) return 0;
  // Summed from the first sample, so that equal samples have exactly their own mean.
  double excess = 0;
  for (const double sample : samples) excess += sample - samples[0];
  return samples[0] + excess / static_cast<double>(samples.size());
}

double deviation_of(const std::vector<double>& samples) {
  if (samples.size() < 2) return 0;
  const double mean = mean_of(samples);
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  return std::sqrt(squares / static_cast<double>(samples.size() - 1));
}

Estimate paired_difference(const std::vector<double>& first, const std::vector<double>& second) {
  std::vector<double> differences(first.size());
  std::ranges::transform(first, second, differences.begin(), std::minus());
  const auto count = static_cast<double>(differences.size());
  // With long doubles, Boost's tables would throw before main under valgrind.
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const double t =
      quantile(boost::math::students_t_distribution<double, InDoubles>(count - 1), 0.975);
  return {mean_of(differences), t * deviation_of(differences) / std::sqrt(count)};
}

}  // namespace weft
