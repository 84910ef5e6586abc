#include "studies/extrapolate/settling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "studies/statistics.hpp"

namespace weft {
namespace {

/// A margin is `unseen`, plus `factor` times what the samples show. Set from full runs.
struct Caution {
  double unseen = 0;
  double factor = 1;
  double widest = 0;
};
constexpr Caution kUsual{0.0025, 1, 0.01};
constexpr Caution kWandering{0.01, 3, 0.015};

}  // namespace

// By the means of batches, as neighbouring iterations are not independent. A confidence interval
// alone is too narrow, since it knows nothing of changes that are slower than the samples.
std::optional<SettledTime> settled_time(std::span<const Time> iterations, std::int64_t total,
                                        bool wanders) {
  constexpr std::size_t kBatches = kFewestToSettle;
  constexpr std::size_t kQuarter = kBatches / 4;
  const std::size_t size = iterations.size() / kBatches;
  if (size == 0) return std::nullopt;
  const auto mean_of_batches = [&](std::size_t first, std::size_t count) {
    const auto members = iterations.last(size * kBatches).subspan(first * size, count * size);
    return std::accumulate(members.begin(), members.end(), Time{}).real() /
           static_cast<double>(members.size());
  };
  std::vector<double> later;
  for (std::size_t batch = kBatches / 2; batch < kBatches; ++batch) {
    later.push_back(mean_of_batches(batch, 1));
  }
  const Estimate level = paired_difference(later, std::vector<double>(later.size()));
  if (level.mean <= 0) return std::nullopt;

  // What the last three quarters differ by, beyond noise, may come again whenever the job's age
  // doubles.
  const auto [lowest, highest] =
      std::minmax({mean_of_batches(kQuarter, kQuarter), mean_of_batches(2 * kQuarter, kQuarter),
                   mean_of_batches(3 * kQuarter, kQuarter)});
  const double doublings =
      std::log2(static_cast<double>(total) / static_cast<double>(size * kBatches));
  const double drift = std::max(highest - lowest - level.margin, 0.0) * std::max(doublings, 1.0);
  const double seen = (2 * level.margin + drift) / level.mean;
  constexpr double kAlike = 0.002;
  if (size == 1 && seen > kAlike) return std::nullopt;  // so few cannot measure their noise

  const Caution caution = wanders ? kWandering : kUsual;
  const double margin = caution.unseen + caution.factor * seen;
  if (margin > caution.widest) return std::nullopt;
  constexpr double kRepeating = 1e-4;
  return SettledTime{level.mean, margin, static_cast<std::int64_t>(size * later.size()),
                     seen > kRepeating};
}

}  // namespace weft
