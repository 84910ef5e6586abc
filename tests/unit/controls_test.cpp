#include <cmath>

#include "fakes.hpp"

namespace weft {
namespace {

/// 400 Gb/s and 12 us, so a bandwidth-delay product of 600 KB.
class Control : public testing::Test {
 protected:
  static constexpr Bytes kFrame = 4160_B;

  void use(const std::string& yaml) {
    scheme_ = configure(builtin_catalog().controls, yaml);
    control_ = scheme_.make({400_Gbps, 12_us, kFrame, {12_us, 400_Gbps}, 4096_B});
  }
  void ack(Time rtt, unsigned flags = 0, Bytes delivered = kFrame, std::uint32_t signal = 0) {
    now_ += 13_us;
    Packet packet = data_packet(0, flags);
    packet.signal = signal;
    packet.sent_at = now_ - 1_us;
    control_->on_ack({now_, packet, rtt, delivered, control_->window(), true});
  }
  double window() const { return control_->window().real(); }
  double gbps() const { return in_gbps(control_->rate()); }

  CongestionScheme scheme_;
  std::unique_ptr<CongestionControl> control_;
  Time now_;
};

TEST_F(Control, SpectrumXDividesItsWindowByTheStampedLoad) {
  use("spectrum-x");
  EXPECT_EQ(window(), 800e3);
  FakeSwitch view(1);
  view.queues[0] = 1600_KB;  // 32 us, twice the round trip and the target together
  const auto stamper = scheme_.make_switch_hook({12_us, 400_Gbps});
  stamper->on_start(view);
  Packet probe = data_packet(0);
  stamper->on_depart(probe, 0, view);
  ack(12_us, Packet::kProbe, kFrame, probe.signal);
  EXPECT_NEAR(window(), 400e3 + std::sqrt(1024 * 800e3), 1);
  EXPECT_NEAR(gbps(), window() * 8 / 12e3, 0.01);
}

TEST_F(Control, SpectrumXFallsBackOnDelayAndEcn) {
  use("{kind: spectrum-x, additive_step: 0}");
  ack(32_us, Packet::kProbe);
  EXPECT_EQ(window(), 400e3);
  control_->on_cnp(now_);
  ack(12_us, Packet::kProbe);
  EXPECT_EQ(window(), 320e3);
  ack(12_us, Packet::kProbe);
  EXPECT_EQ(window(), 400e3);
}

TEST_F(Control, ASwitchsFairRateFallsWithItsQueueAndItsNeighbours) {
  use("switch-rate");
  FakeSwitch view(2);
  const auto stamper = scheme_.make_switch_hook({12_us, 400_Gbps});
  stamper->on_start(view);
  view.time = 12_us;
  view.queues[0] = 1200_KB;  // twice the port's rate arrived, and 24 us wait
  Packet probe = data_packet(0, Packet::kProbe);
  stamper->on_depart(probe, 0, view);
  ack(12_us, Packet::kProbe, kFrame, probe.signal);
  EXPECT_NEAR(gbps(), 400 * std::pow(0.5, 12.0 / 36), 0.001);
  ASSERT_EQ(view.told.size(), 1U);

  stamper->on_note(1, {view.told[0].second.subject, 50'000}, view);
  probe.signal = 0;
  stamper->on_depart(probe, 1, view);
  EXPECT_EQ(probe.signal, 50'000U);
}

TEST_F(Control, TimelyFollowsTheGradientBetweenItsThresholds) {
  use("timely");
  ack(60_us);
  ack(70_us);
  EXPECT_NEAR(gbps(), 400 * (1 - 0.8 * 0.875 * 10 / 20), 1e-6);
  ack(40_us);
  EXPECT_NEAR(gbps(), 260.4, 1e-6) << "a step of 100 Mb/s for each 100G";
  ack(1000_us);
  EXPECT_NEAR(gbps(), 260.4 * (1 - 0.8 * 0.5), 1e-6);
}

TEST_F(Control, DctcpCutsByHalfTheMarkedShare) {
  use("dctcp");
  ack(12_us);
  ack(12_us, Packet::kMarked);
  const double alpha = 15.0 / 16 * 15 / 16 + 1.0 / 16;
  EXPECT_NEAR(gbps(), 400 * (1 - alpha / 2), 1e-6);
  EXPECT_NEAR(window(), 600e3 * (1 - alpha / 2), 1);
}

TEST_F(Control, CubicDoublesThenCutsOnceARound) {
  use("cubic");
  ack(12_us, 0, kFrame * 10);
  EXPECT_EQ(control_->window(), kFrame * 20);
  control_->on_loss(now_, Loss::gap, kFrame, {});
  control_->on_loss(now_, Loss::gap, kFrame, {});
  EXPECT_EQ(control_->window(), kFrame * 14);
  ack(12_us, 0, kFrame * 14);
  EXPECT_NEAR(window() / kFrame.real(), 14 + 3 * 0.3 / 1.7, 0.001);
  control_->on_loss(now_, Loss::timeout, kFrame, {});
  EXPECT_EQ(control_->window(), kFrame);
}

TEST_F(Control, CubicGrowsLikeRenoOnlyPastTheWindowBeforeItsCut) {
  use("{kind: cubic, initial_window: 10}");
  ack(12_us, Packet::kMarked);
  ack(12_us, Packet::kMarked);  // from 7 to 4.9, and the plateau is lowered to 5.95
  for (int round = 0; round < 4; ++round) ack(12_us, 0, control_->window());
  EXPECT_NEAR(window() / kFrame.real(), 4.9 + 4 * 3 * 0.3 / 1.7, 0.01);
  ack(12_us, 0, control_->window());
  EXPECT_NEAR(window() / kFrame.real(), 4.9 + 4 * 3 * 0.3 / 1.7 + 1, 0.01);
}

TEST_F(Control, CubicsCurveStandsStillWhileItIsIdle) {
  use("{kind: cubic, initial_window: 100}");
  ack(12_us, Packet::kMarked);
  now_ += 10_s;
  ack(12_us, 0, control_->window());
  EXPECT_NEAR(window() / kFrame.real(), 70 + 3 * 0.3 / 1.7, 0.01);
}

TEST_F(Control, CubicsCurveStartsFlatAfterATimeout) {
  use("{kind: cubic, initial_window: 100}");
  control_->on_loss(now_, Loss::timeout, kFrame, {});
  while (control_->window() < kFrame * 69) ack(12_us, 0, control_->window());
  now_ += 1_s;
  ack(1_s, 0, control_->window());
  EXPECT_NEAR(window() / kFrame.real(), 70 + 0.4 * 2 * 2 * 2, 0.01);
}

TEST_F(Control, MarksTakeCubicDownToOnePacketAndLossesToTwo) {
  use("cubic");
  for (int round = 0; round < 8; ++round) ack(12_us, Packet::kMarked);
  EXPECT_EQ(control_->window(), kFrame);
  ack(12_us);
  control_->on_loss(now_, Loss::gap, kFrame, {});
  EXPECT_EQ(control_->window(), kFrame * 2);
}

TEST_F(Control, NsccHoldsOnAMarkAloneAndAdaptsQuicklyAfterTrims) {
  use("nscc");
  const double slack = kFrame.real() - 1;  // a whole packet must fit
  ack(13_us, Packet::kMarked);
  EXPECT_EQ(window() + slack, 900e3);
  control_->on_loss(now_, Loss::trimmed, kFrame, 800_KB);
  EXPECT_EQ(window() + slack, 900e3 - kFrame.real());
  ack(13_us, Packet::kMarked, 10_KB);
  ack(13_us, Packet::kMarked, 10_KB);
  EXPECT_EQ(window() + slack, 20e3) << "what got through in one period";
}

TEST_F(Control, EachBecnWidensTheGapAndTheTimerNarrowsIt) {
  use("{kind: ib-cc, ccti_timer: 100us}");
  for (int i = 0; i < 96; ++i) control_->on_cnp(1_us * i);
  EXPECT_EQ(gbps(), 200) << "16 count, one in each half of a round trip";
  control_->catch_up(100_us * 8);
  EXPECT_EQ(gbps(), 320);
  control_->catch_up(1_s);
  EXPECT_EQ(gbps(), 400);
}

}  // namespace
}  // namespace weft
