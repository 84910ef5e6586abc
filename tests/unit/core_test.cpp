#include <deque>

#include "core/fifo.hpp"
#include "settings/ranges.hpp"
#include "support.hpp"

namespace weft {
namespace {

TEST(Units, WireTimeHoldsLargeSizesAndRoundsUp) {
  EXPECT_EQ(wire_time(1000_GB, 400_Gbps), 20_s);
  EXPECT_EQ(wire_time(1_B, 3_Gbps), 2667_ps);
  EXPECT_EQ(bytes_in(1_us, 400_Gbps), 50_KB);
}

TEST(QuantityText, ReadsOrdinarySpellings) {
  for (const char* text :
       {"400Gbps", "400 Gb/s", "400G", "0.4Tbps", "400gbps", "400 Gbit/s", "400GbE", "4e5Mbps"}) {
    EXPECT_EQ(parse_rate(text), 400_Gbps) << text;
  }
  for (const char* text :
       {"1us", "1 \u00b5s", "1\u03bcs", "1000ns", "0.001ms", "1e-6s", "1 usec", "1US"}) {
    EXPECT_EQ(parse_time(text), 1_us) << text;
  }
  for (const char* text : {"43200s", "720min", "12 h", "12H", "0.5d"}) {
    EXPECT_EQ(parse_time(text), 43'200_s) << text;
  }
  for (const char* text : {"2MB", "2e6", "2_000_000", " 2 MB ", "2000kB", "2mb", "2000000 bytes"}) {
    EXPECT_EQ(parse_bytes(text), 2_MB) << text;
  }
  EXPECT_EQ(parse_bytes("1.5KiB"), 1536_B);
  EXPECT_EQ(parse_integer("010"), 10);
  EXPECT_EQ(parse_number("5%"), 0.05);
}

TEST(QuantityText, RefusesWhatCouldMeanTwoThings) {
  for (const char* text :
       {"2,5MB", "2.5", "2.000", "2M", "2Mb", "2Gbps", ".nan", "inf", "1e30", ""}) {
    EXPECT_THROW(parse_bytes(text), BadText) << text;
  }
  for (const char* text : {"400", "50GB/s", "400GB"}) {
    EXPECT_THROW(parse_rate(text), BadText) << text;
  }
  EXPECT_THROW(parse_number("1e400%"), BadText);
  EXPECT_THROW(parse_metres("1e308km"), BadText);
  for (const char* text : {"1", "1m", "0.1ps", "200d"}) {
    EXPECT_THROW(parse_time(text), BadText) << text;
  }
}

TEST(QuantityText, PrintsExactly) {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const auto count = static_cast<std::int64_t>(random.next() >> (8 + random.below(55)));
    EXPECT_EQ(parse_time(to_text(Time(count))), Time(count));
    EXPECT_EQ(parse_bytes(to_text(Bytes(count))), Bytes(count));
    EXPECT_EQ(parse_rate(to_text(Rate(count))), Rate(count));
  }
  EXPECT_EQ(to_text(256_MiB), "256MiB");
  EXPECT_EQ(to_text(1500_KB), "1.5MB");
}

TEST(Ranges, KeepTheOrderWritten) {
  const auto expand = [](const std::string& yaml) {
    return expand_members(parse_yaml(yaml, {}), "hosts", "hosts", 64);
  };
  EXPECT_THAT(expand("[9, 2 - 4, '0,1']"), testing::ElementsAre(9, 2, 3, 4, 0, 1));
  EXPECT_THAT(expand("0-63/24"), testing::ElementsAre(0, 24, 48));
  EXPECT_THAT(refusal_of([&] { expand("3-0"); }), HasSubstr("backwards"));
  EXPECT_THAT(refusal_of([&] { expand("0-3,2"); }), HasSubstr("twice"));
  EXPECT_THAT(refusal_of([&] { expand("0-99999999999"); }), HasSubstr("0 to 63"));
  EXPECT_THAT(refusal_of([&] { expand("0-1,023"); }), HasSubstr("group digits"));
  EXPECT_THAT(expand("008,009"), testing::ElementsAre(8, 9));
  EXPECT_EQ(to_ranges({0, 1, 2, 5, 7, 8}), "0-2,5,7-8");
}

TEST(Histogram, QuantilesAreWithinHalfAPercent) {
  Histogram low;
  Histogram high;
  for (std::int64_t i = 1; i <= 100'000; ++i) (i % 2 == 0 ? low : high).add(i * 1000);
  low.merge(high);
  EXPECT_NEAR(static_cast<double>(low.quantile(0.5)), 50e6, 0.25e6);
  EXPECT_NEAR(static_cast<double>(low.quantile(0.99)), 99e6, 0.5e6);
  EXPECT_EQ(low.max(), 100'000'000);
}

TEST(Fifo, BehavesLikeADeque) {
  Fifo<int> fifo;
  std::deque<int> reference;
  Random random(2);
  for (int i = 0; i < 5000; ++i) {
    if (reference.empty() || random.chance(0.55)) {
      fifo.push_back(i);
      reference.push_back(i);
    } else {
      ASSERT_EQ(fifo.pop_front(), reference.front());
      reference.pop_front();
    }
    ASSERT_EQ(fifo.size(), reference.size());
  }
}

}  // namespace
}  // namespace weft
