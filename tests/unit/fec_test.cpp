#include "control/fec.hpp"

#include "control/fec_counter.hpp"
#include "support.hpp"

namespace weft {
namespace {

/// The reference values are binomial and compound Poisson tails, worked out apart from this code.
TEST(Fec, CodewordErrorRatiosMatchTheTails) {
  const auto ratio = [](double ber, double burst, double expected) {
    return codeword_odds(ber, burst).uncorrectable / expected;
  };
  EXPECT_NEAR(ratio(1e-8, 0, 2.2502e-82), 1, 1e-4);
  EXPECT_NEAR(ratio(2.4e-4, 0, 8.1516e-13), 1, 1e-4);
  EXPECT_NEAR(ratio(1e-3, 0, 1.5303e-4), 1, 1e-4);
  EXPECT_NEAR(ratio(2e-3, 0, 7.9391e-2), 1, 1e-4);
  EXPECT_NEAR(ratio(1e-5, 0.1, 4.65e-16), 1, 3e-3);
  EXPECT_NEAR(ratio(2.4e-4, 0.3, 5.16e-6), 1, 3e-3);
  EXPECT_DOUBLE_EQ(codeword_odds(0.5, 0).uncorrectable, 1);
  EXPECT_EQ(codeword_odds(0, 0).uncorrectable, 0);
}

TEST(Fec, AFrameSpansItsOwnCodewordsAndThoseInterleaved) {
  EXPECT_NEAR(codewords_under(4178_B, 100_Gbps), 7.53, 0.005);
  EXPECT_NEAR(codewords_under(4178_B, 400_Gbps), 8.53, 0.005);
  EXPECT_NEAR(codewords_under(84_B, 800_Gbps), 4.13, 0.005);
  EXPECT_DOUBLE_EQ(codewords_in(1_s, 400_Gbps), 78.125e6);
}

TEST(Fec, CountersGiveBackTheBerHoweverOftenTheyAreRead) {
  FecCounter once(400_Gbps, Seed(1));
  once.set_odds(Time{}, codeword_odds(8e-4, 0));
  FecCounter often = once;
  for (Time now; now < 1_s; now += 7_ms) often.read(now);
  const FecCounts counts = once.read(1_s);
  EXPECT_EQ(often.read(1_s).with_errors, counts.with_errors);
  EXPECT_NEAR(static_cast<double>(counts.corrected_bits()) / (78.125e6 * 5440), 8e-4, 4e-6);
  EXPECT_NEAR(static_cast<double>(counts.uncorrectable), 905, 40);
}

TEST(Fec, AThresholdIsReachedWhenForetold) {
  for (const std::int64_t threshold : {1, 10, 100, 101, 5000}) {
    FecCounter counter(400_Gbps, Seed(7));
    counter.set_odds(1_ms, codeword_odds(1e-3, 0));
    const Time when = counter.when_uncorrectable_reach(threshold);
    EXPECT_EQ(counter.read(when - 1_ns).uncorrectable, threshold - 1);
    EXPECT_EQ(counter.read(when + 1_ns).uncorrectable, threshold);
  }
}

TEST(PoissonClock, SmallCountsArePoisson) {
  int zeros = 0;
  double total = 0;
  for (std::uint64_t seed = 0; seed < 10'000; ++seed) {
    const std::int64_t count = PoissonClock(Seed().of(seed)).count(2);
    zeros += count == 0 ? 1 : 0;
    total += static_cast<double>(count);
  }
  EXPECT_NEAR(zeros / 1e4, std::exp(-2), 0.01);
  EXPECT_NEAR(total / 1e4, 2, 0.05);
}

}  // namespace
}  // namespace weft
