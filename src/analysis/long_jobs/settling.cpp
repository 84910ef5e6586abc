#include "analysis/long_jobs/settling.hpp"

#include <cmath>
#include <numeric>

#include "analysis/statistics.hpp"

namespace weft {

// By the means of batches, as neighbouring iterations are not independent.
std::optional<SettledTime> settled_time(std::span<const Time> iterations) {
  constexpr std::size_t kBatches = kFewestToSettle / 2;
  constexpr double kWidestMargin = 0.005;
  constexpr double kHarmlessDrift = 1e-5;
  const std::size_t size = iterations.size() / 2 / kBatches;
  if (size == 0) return std::nullopt;
  const std::span<const Time> later = iterations.last(size * kBatches);
  std::vector<double> means;
  for (std::size_t batch = 0; batch < kBatches; ++batch) {
    const std::span<const Time> members = later.subspan(batch * size, size);
    means.push_back(std::accumulate(members.begin(), members.end(), Time{}).real() /
                    static_cast<double>(size));
  }
  const Estimate level = paired_difference(means, std::vector<double>(kBatches));
  if (level.mean <= 0 || level.margin > kWidestMargin * level.mean) return std::nullopt;

  const auto middle = means.begin() + kBatches / 2;
  const Estimate drift = paired_difference({middle, means.end()}, {means.begin(), middle});
  if (std::abs(drift.mean) > std::max(drift.margin, kHarmlessDrift * level.mean)) {
    return std::nullopt;
  }
  return SettledTime{level.mean, level.margin / level.mean, std::ssize(later)};
}

}  // namespace weft
