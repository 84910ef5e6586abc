#include <set>

#include "fakes.hpp"

namespace weft {
namespace {

/// The two ends of one selective connection, with the test as the network between them.
class Selective : public testing::Test {
 protected:
  void use(const std::string& yaml, RetryPolicy policy = {100_us, 20},
           const RoundTrip& trip = {10_us}) {
    const Transport transport = configure(builtin_catalog().transports, yaml);
    sender_ = transport.make_sender(policy, trip);
    receiver_ = transport.make_receiver();
  }
  Packet send(Time now) {
    Packet packet = data_packet(static_cast<std::uint32_t>(sender_->next()), Packet::kAckRequest);
    packet.sent_at = now;
    sender_->on_send(now, packet);
    return packet;
  }
  void deliver(const Packet& packet, Time rtt = 10_us) {
    Packet reply = packet;
    reply.kind = PacketKind::ack;
    ASSERT_TRUE(receiver_->on_data(packet, reply).replies);
    receiver_->report(reply);
    sender_->on_reply(packet.sent_at + rtt, reply, settlement_);
  }
  void trim(Packet packet) {
    packet.set(Packet::kTrimmed);
    deliver(packet);
  }
  void answer_probe(Time sent_at, Time rtt) {
    Packet reply;
    reply.kind = PacketKind::ack;
    reply.sent_at = sent_at;
    reply.set(Packet::kEmpty);
    receiver_->report(reply);
    sender_->on_reply(sent_at + rtt, reply, settlement_);
  }
  /// The times at which the timer expires if nothing is ever answered.
  std::vector<Time> expiries() {
    std::vector<Time> times = {sender_->deadline()};
    while (sender_->on_timeout(times.back(), settlement_)) times.push_back(sender_->deadline());
    return times;
  }

  static constexpr RetryPolicy kAutomatic{131_us, 7, true, true};

  std::unique_ptr<Sender> sender_;
  std::unique_ptr<Receiver> receiver_;
  FakeSettlement settlement_;
};

TEST_F(Selective, MrcResendsOnlyAPacketThatTwoRttsHaveOvertaken) {
  use("mrc");
  send(0_us);
  deliver(send(19_us));
  EXPECT_EQ(sender_->next(), 2);
  deliver(send(21_us));
  EXPECT_THAT(settlement_.losses, testing::ElementsAre(Loss::gap));
  EXPECT_EQ(sender_->next(), 0);
  deliver(send(31_us));
  EXPECT_EQ(sender_->acknowledged(), 3);
  EXPECT_EQ(settlement_.delivered, 3);
  EXPECT_EQ(sender_->deadline(), kNever);
}

TEST_F(Selective, ATrimmedPacketIsResentAtOnce) {
  use("mrc");
  send(0_us);
  trim(send(1_us));
  EXPECT_THAT(settlement_.losses, testing::ElementsAre(Loss::trimmed));
  EXPECT_EQ(sender_->next(), 1);
}

TEST_F(Selective, MrcKeepsToThePsnWindow) {
  use("{kind: mrc, psn_window: 2}");
  const Packet first = send(0_us);
  deliver(send(1_us));
  EXPECT_EQ(sender_->limit(), 2);
  deliver(first);
  EXPECT_EQ(sender_->limit(), 4);
}

TEST_F(Selective, MrcsTimerIsLinearAndThenDoubles) {
  use("{kind: mrc, linear_retries: 2}", {100_us, 4});
  send(0_us);
  EXPECT_THAT(expiries(), testing::ElementsAre(100_us, 200_us, 300_us, 500_us, 900_us));
}

TEST_F(Selective, MrcsTimerStopsDoublingAt17Seconds) {
  use("{kind: mrc, linear_retries: 0}", {10_s, 2});
  send(0_us);
  const Time longest = 1024_ns * (1 << 24);
  EXPECT_THAT(expiries(), testing::ElementsAre(10_s, 10_s + longest, 10_s + longest * 2));
}

TEST_F(Selective, EachRoundOfTrimsIsARetryAndOnlyADeliveryClearsTheCount) {
  use("mrc", {100_us, 2});
  Time now;
  const auto trim_a_round = [&] {
    const std::array round = {send(now), send(now + 1_us), send(now + 2_us)};
    for (const Packet& packet : round) trim(packet);
    now += 20_us;
    return sender_->deadline() > now;
  };
  EXPECT_TRUE(trim_a_round() && trim_a_round());
  deliver(send(now));
  EXPECT_TRUE(trim_a_round() && trim_a_round());
  EXPECT_FALSE(trim_a_round());
  EXPECT_FALSE(sender_->on_timeout(now, settlement_));
}

TEST_F(Selective, EndlessTrimsEndAfter30Seconds) {
  use("mrc", kAutomatic);
  Time now;
  for (trim(send(now)); sender_->deadline() > now + 10_us; trim(send(now))) {
    now = sender_->deadline();
    ASSERT_LT(now, 40_s);
  }
  EXPECT_GE(now, 30_s);
  EXPECT_FALSE(sender_->on_timeout(now + 10_us, settlement_));
}

TEST_F(Selective, ANackResetsATimerThatHasBackedOff) {
  use("{kind: mrc, linear_retries: 0}");
  send(0_us);
  sender_->on_timeout(100_us, settlement_);
  EXPECT_EQ(sender_->deadline(), 300_us);
  trim(send(100_us));
  EXPECT_EQ(sender_->deadline(), 110_us + (110_us - 100_us) / 4 + 100_us) << "after the pause";
}

TEST_F(Selective, AnAutomaticTimerProbesAndGivesUpAfter30Seconds) {
  use("mrc", kAutomatic);
  send(0_us);
  const std::vector<Time> times = expiries();
  EXPECT_EQ(times[0], 20_us + 1_ps);
  EXPECT_EQ(times[1] - times[0], 1024_ns * 128);
  EXPECT_EQ(times.back() - times[1], 30_s);
  EXPECT_THAT(settlement_.losses, testing::IsEmpty());
}

TEST_F(Selective, AProbeProvesALossUnlessItWaitedLongItself) {
  for (const Time rtt : {10_us, 50_us}) {
    use("mrc", kAutomatic);
    send(0_us);
    const Time due = sender_->deadline();
    sender_->on_timeout(due, settlement_);
    answer_probe(due, rtt);
    EXPECT_EQ(sender_->next(), rtt == 10_us ? 0 : 1);
  }
}

TEST_F(Selective, UetHasHtsimsTimeoutAndWindow) {
  // Three tiers at 400 Gb/s, whose queues hold 151 packets of 4,160 B.
  const RoundTrip trip{12'507_ns, 151, {wire_time(628'160_B, 400_Gbps), 51_us}};
  use("{kind: mrc, variant: htsim, loss_rtts: off}", kAutomatic, trip);
  EXPECT_EQ(sender_->limit(), 16384);
  send(0_us);
  const std::vector<Time> times = expiries();
  EXPECT_EQ(times[0] + trip.time, 90'379'200_ps + 1_ps);
  EXPECT_EQ(times[1] - times[0], 90'379'200_ps);
}

TEST_F(Selective, ASackReachesAsFarAsALongPathsWindow) {
  use("mrc", kAutomatic, {1_ms, 50'000});
  ASSERT_GT(sender_->limit(), 100'000);
  while (sender_->next() < 100'000) send(0_us);
  deliver(send(3_ms), 1_ms);
  EXPECT_EQ(settlement_.delivered, 1);
  EXPECT_EQ(settlement_.losses.size(), 100'000U);
  while (sender_->next() < 100'000) send(4_ms);
  EXPECT_EQ(sender_->next(), 100'001);
}

TEST_F(Selective, TcpResendsAfterThreeSacksUnlessItHasSeenReordering) {
  for (const bool reorders : {false, true}) {
    use("tcp", {200_ms, 7});
    const Packet first = send(0_ns);
    if (!reorders) deliver(first);
    deliver(send(100_ns));
    if (reorders) deliver(first);
    send(200_ns);
    deliver(send(300_ns));
    deliver(send(400_ns));
    EXPECT_EQ(sender_->next(), 5);
    deliver(send(500_ns));
    EXPECT_EQ(sender_->next(), reorders ? 6 : 2);
  }
}

TEST_F(Selective, TcpProbesTheTailBeforeItsTimerBacksOff) {
  use("tcp", {200_ms, 7});
  send(0_us);
  send(1_us);
  EXPECT_EQ(sender_->deadline(), 2020_us);
  sender_->on_timeout(2020_us, settlement_);
  EXPECT_EQ(sender_->next(), 1);
  EXPECT_EQ(sender_->deadline(), 202'020_us);
  sender_->on_timeout(sender_->deadline(), settlement_);
  EXPECT_EQ(sender_->next(), 0);
  EXPECT_EQ(sender_->deadline(), 602'020_us);
}

std::unique_ptr<Spray> spray(const std::string& kind) {
  return configure(builtin_catalog().transports, "{kind: mrc, entropies: 16, spray: " + kind + "}")
      .make_spray(Seed(1), 1);
}

std::multiset<std::uint32_t> draw(Spray& from, int count) {
  std::multiset<std::uint32_t> values;
  for (int i = 0; i < count; ++i) values.insert(from.next());
  return values;
}

TEST(Spray, EveryPassUsesEveryValueOnce) {
  const std::multiset<std::uint32_t> values = draw(*spray("oblivious"), 48);
  for (const std::uint32_t value : values) EXPECT_EQ(values.count(value), 3U);
}

TEST(Spray, AMarkedValueIsSkippedOnce) {
  const auto states = spray("states");
  const std::uint32_t marked = *draw(*states, 16).begin();
  states->on_echo(marked, Spray::Echo::marked);
  EXPECT_EQ(draw(*states, 47).count(marked), 2U);
}

TEST(Spray, ALostValueReturnsAfterThreeAnswersInARow) {
  const auto states = spray("states");
  const std::uint32_t lost = states->next();
  states->on_lost(0_us, lost);
  for (const bool answered : {true, true, false, true, true, true}) {
    EXPECT_EQ(draw(*states, 64).count(lost), 0U);
    EXPECT_EQ(states->take_test(states->next_test()), lost);
    if (answered) states->on_echo(lost, Spray::Echo::clear);
  }
  EXPECT_GT(draw(*states, 64).count(lost), 0U);
  EXPECT_EQ(states->next_test(), kNever);
}

TEST(Spray, RepsReusesWhatCameBackClear) {
  const auto reps = spray("reps");
  const std::uint32_t good = reps->next();
  const std::uint32_t marked = reps->next();
  reps->on_echo(marked, Spray::Echo::marked);
  reps->on_echo(good, Spray::Echo::clear);
  EXPECT_EQ(reps->next(), good);
  EXPECT_NE(reps->next(), marked);
}

}  // namespace
}  // namespace weft
