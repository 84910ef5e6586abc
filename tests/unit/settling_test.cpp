#include "studies/extrapolate/settling.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "results/cuts.hpp"

namespace weft {
namespace {

template <class TimeOf>
std::vector<Time> iterations_of(std::int64_t count, TimeOf time_of) {
  std::vector<Time> times;
  for (std::int64_t index = 0; index < count; ++index) times.push_back(time_of(index));
  return times;
}

SettledTime settled(const std::vector<Time>& times, std::int64_t total, bool wanders = false) {
  return settled_time(times, total, wanders).value_or(SettledTime{});
}

TEST(Settling, TakesTheLaterHalfOfSixteenOrMore) {
  const auto warms_up = [](std::int64_t index) { return index < 4 ? 300_us : 100_us; };
  EXPECT_EQ(settled(iterations_of(15, warms_up), 1000).samples, 0);
  const SettledTime time = settled(iterations_of(16, warms_up), 1000);
  EXPECT_EQ(time.mean_ps, (100_us).real());
  EXPECT_EQ(time.margin, 0.0025);
  EXPECT_EQ(time.samples, 8);
}

TEST(Settling, RefusesAPlateauThatHasOnlyJustBegun) {
  const auto steps_down = [](std::int64_t index) { return index < 32 ? 103_us : 100_us; };
  EXPECT_EQ(settled(iterations_of(64, steps_down), 1000).samples, 0);
}

TEST(Settling, TheMarginCoversADriftThatSlowsWithAge) {
  int settled_count = 0;
  for (const double slope : {1e-4, 3e-4, 1e-3, 3e-3, 1e-2}) {
    const auto drifts = [slope](std::int64_t index) {
      return (100_us).scaled(1 + slope * std::log2(static_cast<double>(index + 1)));
    };
    const SettledTime time = settled(iterations_of(32, drifts), 100'000);
    if (time.samples == 0) continue;
    ++settled_count;
    EXPECT_LT(drifts(100'000).real() / time.mean_ps - 1, time.margin) << slope;
  }
  EXPECT_EQ(settled_count, 2);
}

TEST(Settling, AsksMoreOfRatesThatWander) {
  const auto sways = [](std::int64_t index) { return 100_us + 300_ns * (index / 2 % 2); };
  EXPECT_GT(settled(iterations_of(32, sways), 1000).samples, 0);
  EXPECT_EQ(settled(iterations_of(32, sways), 1000, true).samples, 0);
  EXPECT_EQ(settled(iterations_of(64, sways), 1000, true).margin, 0.01);
}

TEST(Settling, NeedsLongerBatchesToAverageOutACycle) {
  const auto alternates = [](std::int64_t index) { return index % 2 == 0 ? 90_us : 110_us; };
  EXPECT_EQ(settled(iterations_of(16, alternates), 1000).samples, 0);
  EXPECT_EQ(settled(iterations_of(32, alternates), 1000).mean_ps, (100_us).real());
}

TEST(Cuts, RelateTheTwoClocks) {
  const Cuts cuts{0, {{.start = 10_ms, .length = 100_ms}, {.start = 120_ms, .length = 50_ms}}};
  EXPECT_EQ(cuts.compressed(5_ms), 5_ms);
  EXPECT_EQ(cuts.compressed(60_ms), 10_ms);
  EXPECT_EQ(cuts.compressed(115_ms), 15_ms);
  EXPECT_EQ(cuts.compressed(200_ms), 50_ms);
  for (const Time time : {5_ms, 10_ms, 115_ms, 200_ms}) {
    EXPECT_EQ(cuts.expanded(cuts.compressed(time)), time);
  }
}

}  // namespace
}  // namespace weft
