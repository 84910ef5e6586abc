#include "analysis/long_jobs/settling.hpp"

#include <gtest/gtest.h>

#include "analysis/long_jobs/cuts.hpp"

namespace weft {
namespace {

template <class TimeOf>
std::vector<Time> iterations_of(std::int64_t count, TimeOf time_of) {
  std::vector<Time> times;
  for (std::int64_t index = 0; index < count; ++index) times.push_back(time_of(index));
  return times;
}

TEST(Settling, TakesTheLaterHalfOfSixteenOrMore) {
  const auto warms_up = [](std::int64_t index) { return index < 8 ? 300_us : 100_us; };
  EXPECT_FALSE(settled_time(iterations_of(15, warms_up)));
  const SettledTime settled = settled_time(iterations_of(16, warms_up)).value_or(SettledTime{});
  EXPECT_EQ(settled.mean_ps, (100_us).real());
  EXPECT_EQ(settled.margin, 0);
  EXPECT_EQ(settled.samples, 8);
}

TEST(Settling, RefusesADriftThatIsWithinTheMargin) {
  const auto drifts = [](std::int64_t index) { return 100_us - 10_ns * index; };
  EXPECT_FALSE(settled_time(iterations_of(16, drifts)));
  EXPECT_FALSE(settled_time(iterations_of(64, drifts)));
}

TEST(Settling, NeedsLongerBatchesToAverageOutACycle) {
  const auto alternates = [](std::int64_t index) { return index % 2 == 0 ? 90_us : 110_us; };
  EXPECT_FALSE(settled_time(iterations_of(16, alternates)));
  EXPECT_EQ(settled_time(iterations_of(32, alternates)).value_or(SettledTime{}).mean_ps,
            (100_us).real());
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
