#include <cmath>

#include "fakes.hpp"

namespace weft {
namespace {

class Dcqcn : public testing::Test {
 protected:
  void use(const std::string& yaml) {
    scheme_ = configure(builtin_catalog().controls, yaml);
    control_ = scheme_.make({100_Gbps, 10_us, 4178_B});
  }
  void cnp(Time now) {
    control_->catch_up(now);
    control_->on_cnp(now);
  }
  double gbps(Time now) {
    control_->catch_up(now);
    return in_gbps(control_->rate());
  }

  CongestionScheme scheme_;
  std::unique_ptr<CongestionControl> control_;
};

TEST_F(Dcqcn, CutsAPeriodAfterTheFirstCnpAndRecoversByHalves) {
  use("dcqcn");
  cnp(0_us);
  EXPECT_EQ(gbps(4_us - 1_ps), 100);
  const double cut = 100 * (1 - 1023.0 / 1024 * std::pow(1019.0 / 1024, 4) / 2);
  EXPECT_NEAR(gbps(4_us), cut, 1e-6);
  EXPECT_NEAR(gbps(303_us), cut, 1e-6);
  EXPECT_NEAR(gbps(304_us), (cut + 100) / 2, 1e-6);
  EXPECT_EQ(gbps(1_s), 100);
  EXPECT_EQ(control_->timer(), kNever);
}

TEST_F(Dcqcn, ClampedTargetRisesByAdditiveThenHyperSteps) {
  use("{kind: dcqcn, clamp_tgt_rate: 1, dce_tcp_g: 1024, initial_alpha_value: 1024, "
      "rpg_byte_reset: 0, rpg_ai_rate: 1000, rpg_hai_rate: 10000}");
  cnp(0_us);
  cnp(5_us);
  EXPECT_EQ(gbps(8_us), 25);
  EXPECT_EQ(gbps(308_us), (25 + 50) / 2.0);
  EXPECT_EQ(gbps(608_us), (37.5 + 51) / 2);
  EXPECT_EQ(gbps(908_us), (44.25 + 61) / 2);
}

TEST_F(Dcqcn, RecoveryScalesWithTheLineRate) {
  use("{kind: dcqcn, clamp_tgt_rate: 1, dce_tcp_g: 1024, initial_alpha_value: 1024}");
  control_ = scheme_.make({400_Gbps, 10_us, 4178_B});
  cnp(0_us);
  cnp(5_us);
  EXPECT_EQ(gbps(8_us + 75_us), (100 + 200) / 2);
  EXPECT_NEAR(gbps(8_us + 150_us), (150 + 200.08) / 2, 1e-6);
}

TEST_F(Dcqcn, ObeysItsFloors) {
  use("{kind: dcqcn, rpg_min_dec_fac: 90, min_rate: 60Gbps, rate_to_set_on_first_cnp: 80Gbps}");
  cnp(0_us);
  EXPECT_NEAR(gbps(4_us), 72, 1e-6);
  for (std::int64_t i = 5; i < 50; ++i) cnp(1_us * i);
  EXPECT_EQ(gbps(60_us), 60);
}

TEST_F(Dcqcn, TheByteCounterRaisesTheRateToo) {
  use("{kind: dcqcn, dce_tcp_g: 1024, initial_alpha_value: 1024, rpg_byte_reset: 6400}");
  cnp(0_us);
  EXPECT_EQ(gbps(4_us), 50);
  Packet packet = data_packet(0);
  control_->on_send(5_us, packet, nullptr);
  EXPECT_EQ(gbps(5_us), 50);
  control_->on_send(6_us, packet, nullptr);
  EXPECT_EQ(gbps(6_us), 75);
}

TEST_F(Dcqcn, ThePapersVariantCutsAtOnce) {
  use("dcqcn-paper");
  EXPECT_EQ(scheme_.cnp_gap, 50_us);
  cnp(0_us);
  EXPECT_EQ(gbps(0_us), 50);
  EXPECT_EQ(gbps(110_us), 87.5);
  cnp(120_us);
  EXPECT_NEAR(gbps(120_us), 87.5 * (1 - std::pow(255.0 / 256, 2) / 2), 1e-6);
}

}  // namespace
}  // namespace weft
