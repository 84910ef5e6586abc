// The diagnosis's rules, on telemetry that is written by hand.
#include "diagnosis/diagnosis.hpp"

#include "support.hpp"

namespace weft {
namespace {

using Names = std::vector<std::string>;

/// Four hosts on one switch, sampled five times, 1 ms apart. Port `i` is host i's, and port 4 + i
/// the switch's towards it. Each host sends at a tenth of its rate.
class Rules : public testing::Test {
 protected:
  static constexpr PortIndex kHosts = 4;

  Rules() {
    for (PortIndex host = 0; host < kHosts; ++host) {
      telemetry_.devices.push_back({fmt::format("host{}", host), 0, {}, 0});
      telemetry_.ports.push_back({host, "0", 400_Gbps, kHosts + host, 1_us});
    }
    telemetry_.devices.push_back({"leaf0", 1});
    for (PortIndex host = 0; host < kHosts; ++host) {
      telemetry_.ports.push_back({kHosts, std::to_string(host), 400_Gbps, host, 1_us});
    }
    for (std::int64_t sample = 0; sample < 5; ++sample) telemetry_.times.push_back(1_ms * sample);
    for (const Metric metric : all_metrics()) telemetry_[metric].covers_all = is_simulated(metric);
    for (PortIndex port = 0; port < 2 * kHosts; ++port) {
      for (const Metric metric : {Metric::tx_packets, Metric::rx_packets}) rise(metric, port, 1250);
      for (const Metric metric : {Metric::tx_bytes, Metric::rx_bytes}) {
        rise(metric, port, 5'000'000);
      }
    }
  }

  void set(Metric metric, PortIndex port, const std::vector<std::int64_t>& values) {
    std::ranges::copy(values, telemetry_[metric].edit(port, values.size()).begin());
  }
  void rise(Metric metric, PortIndex port, std::int64_t step) {
    set(metric, port, {0, step, 2 * step, 3 * step, 4 * step});
  }
  void compute(const std::vector<std::int64_t>& microseconds) {
    for (PortIndex host = 0; host < kHosts; ++host) {
      rise(Metric::steps, host, 1);
      rise(Metric::step_compute, host, microseconds[host] * 1000);
    }
  }
  Names causes() const {
    Names names;
    for (const Finding& finding : diagnose(telemetry_).findings) names.push_back(finding.cause);
    return names;
  }
  Finding first() const { return diagnose(telemetry_).findings.at(0); }

  Telemetry telemetry_;
};

TEST_F(Rules, AHealthyFabricHasNoFinding) {
  compute({500, 501, 499, 500});
  EXPECT_EQ(causes(), Names{});
  EXPECT_EQ(diagnose(telemetry_).answers.size(), 6U);
}

TEST_F(Rules, DamagedFramesNameTheirLinkAndWhenItBegan) {
  set(Metric::crc_errors, kHosts + 2, {0, 0, 0, 40, 90});
  EXPECT_EQ(causes(), Names{"lossy-link"});
  EXPECT_THAT(first().where, testing::UnorderedElementsAre("host2", "leaf0"));
  EXPECT_EQ(first().since, 2_ms);
  EXPECT_THAT(first().evidence.at(0), HasSubstr("90 damaged frames"));
}

TEST_F(Rules, ALinkThatLosesSpeedIsFoundOnceForBothEnds) {
  for (const PortIndex port : {PortIndex{1}, kHosts + 1}) {
    set(Metric::speed, port, {400'000, 400'000, 100'000, 100'000, 100'000});
  }
  EXPECT_EQ(causes(), Names{"slow-link"});
  EXPECT_EQ(first().since, 1_ms);
  EXPECT_THAT(first().evidence.at(0), HasSubstr("100 of its 400 Gbps"));
}

TEST_F(Rules, TheHostThatComputesLongerIsSlow) {
  compute({500, 500, 500, 700});
  EXPECT_EQ(causes(), Names{"slow-host"});
  EXPECT_EQ(first().where, Names{"host3"});
}

TEST_F(Rules, HostsOfAnotherJobAreNoYardstick) {
  compute({500, 500, 900, 900});
  telemetry_.devices[2].job = telemetry_.devices[3].job = 1;
  EXPECT_EQ(causes(), Names{});
}

TEST_F(Rules, WhatLosesPacketsComesBeforeWhatIsOnlySlow) {
  compute({500, 500, 500, 700});
  set(Metric::speed, 1, {400'000, 400'000, 100'000, 100'000, 100'000});
  set(Metric::crc_errors, 0, {0, 0, 0, 0, 9});
  EXPECT_EQ(causes(), (Names{"lossy-link", "slow-link", "slow-host"}));
}

}  // namespace
}  // namespace weft
