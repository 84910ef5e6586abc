#include "packet/frames/datagram.hpp"
#include "packet/live/child.hpp"
#include "packet/live/node_process.hpp"
#include "packet/live/slowdown.hpp"
#include "packet/live/splice.hpp"
#include "support.hpp"

namespace weft {
namespace {

bool is_ringing(const Timekeeper& time, Timekeeper::ClockId seat) {
  pollfd bell = time.bell(seat).readable();
  wait_for({&bell, 1}, {});
  return bell.revents != 0;
}

TEST(Timekeeper, MailHoldsTheFloorDownUntilItIsRead) {
  Timekeeper time(2, 1000);
  time.set_next(1, 9_us);
  time.post(1, 5_us);
  time.post(1, 3_us);
  time.set_next(0, 7_us);
  EXPECT_THAT(in_us(time.floor()), between(2.98, 3));
  time.settle(1, 1, 5_us);
  EXPECT_LE(time.floor(), 3_us);
  time.settle(1, 1, 3_us);
  EXPECT_EQ(time.floor(), 3_us);
  time.set_next(1, 9_us);
  EXPECT_EQ(time.floor(), 7_us);
}

TEST(Timekeeper, WakesASeatOnlyWhenTheFloorReachesItsLevel) {
  Timekeeper time(2, 1000);
  time.set_next(0, 8_us);
  EXPECT_TRUE(time.await(0, 5_us));
  time.set_next(1, 4_us);
  EXPECT_FALSE(is_ringing(time, 0));
  time.vacate(1);
  EXPECT_TRUE(is_ringing(time, 0));
  EXPECT_FALSE(time.await(0, 8_us));
}

TEST(Channel, CarriesMoreThanItsSocketHoldsInBothDirectionsAtOnce) {
  auto [a, b] = Channel::pair();
  const std::string large(3'000'000, 'x');
  a.send(Channel::Subject::post, large);
  a.send(Channel::Subject::stop, "");
  b.send(Channel::Subject::report, large);
  std::vector<Channel::Message> at_a;
  std::vector<Channel::Message> at_b;
  for (int round = 0; round < 10'000; ++round) {
    std::ranges::move(a.exchange(), std::back_inserter(at_a));
    std::ranges::move(b.exchange(), std::back_inserter(at_b));
  }
  ASSERT_EQ(std::pair(std::ssize(at_a), std::ssize(at_b)), std::pair(1L, 2L));
  EXPECT_TRUE(at_a[0].body == large && at_b[0].body == large);
  EXPECT_EQ(at_b[1].subject, Channel::Subject::stop);
  a = {};
  b.exchange();
  EXPECT_TRUE(b.has_ended());
}

TEST(LinkSocket, HoldsAsManyDatagramsAsItSays) {
  for (const std::size_t size : {300U, 4500U, 60'000U}) {
    const auto [near, far] = LinkSocket::pair();
    ByteString buffer(size);
    std::int64_t count = 0;
    for (; count < far.capacity(size); ++count) ASSERT_TRUE(near.send(buffer));
    for (pollfd ready = far.descriptor().readable(); count > 0; --count) {
      wait_for({&ready, 1}, std::chrono::seconds(5));
      ASSERT_TRUE(far.receive(buffer)) << count << " of " << size << " bytes are missing";
    }
  }
}

/// The test plays both hosts of a star, and the supervisor.
TEST(NodeProcess, CountsAndDropsBadDatagramsAndForwardsTheRest) {
  Scenario scenario = load(bare(star(2), flow(0, 1, "1KB")));
  constexpr NodeId kSwitch = 2;
  Timekeeper time(4, 1);
  for (const Timekeeper::ClockId seat : {0U, 1U, 3U}) time.set_next(seat, kNever);
  Meters meters(scenario);
  auto in = LinkSocket::pair();
  auto out = LinkSocket::pair();
  DatagramCodec codec({scenario.priorities}, 2, 1);
  Packet packet;
  packet.at = 1_us;
  packet.dst = 1;
  packet.resize(1082_B);
  const auto encoded = codec.encode({packet, nullptr, 1000_B}, {0, 0, kSwitch, 0});
  const ByteString good(encoded.begin(), encoded.end());
  ByteString damaged = good;
  damaged[500] ^= std::byte{4};
  for (const ByteString& datagram :
       {damaged, ByteString(), ByteString(good.begin(), good.begin() + 70), good}) {
    time.post(kSwitch, packet.at);
    in.first.send(datagram);
  }

  const Child child("switch", [&](Channel& channel) {
    std::vector<LinkSocket> sockets;
    sockets.push_back(std::move(in.second));
    sockets.push_back(std::move(out.first));
    run_node_process({scenario, {}, time, meters, kSwitch, {}, 1_ms, false, std::move(sockets)},
                     channel);
  });
  time.start();
  pollfd ready = out.second.descriptor().readable();
  wait_for({&ready, 1}, std::chrono::seconds(60));
  ByteString buffer(2000);
  const auto datagram = out.second.receive(buffer);
  ASSERT_TRUE(datagram);
  const std::optional<Arrival> forwarded = codec.decode(*datagram, {kSwitch, 1, 1, 0});
  ASSERT_TRUE(forwarded);
  EXPECT_EQ(forwarded->packet.at, 2_us + wire_time(1082_B, 400_Gbps));
  EXPECT_EQ(meters.processes[kSwitch].rejected, 3);
  EXPECT_EQ(meters.processes[kSwitch].datagrams, 1);
}

TEST(Lifespan, OnlyTheSwitchThatIsDownLosesItsProcess) {
  const Scenario scenario =
      load(bare(leaf_spine(1, 2, 2), flow(0, 1, "1KB")),
           {"faults=[{kind: switch-down, switch: leaf0, at: 5us, for: 20us}]"});
  const Lifespan first = lifespan_from(scenario, *scenario.graph.find("leaf0"), Time{});
  EXPECT_EQ(first.ends, 6_us + wire_time(4178_B, 400_Gbps) + 1_ps);
  EXPECT_EQ(first.successor, 25_us);
  EXPECT_EQ(lifespan_from(scenario, *scenario.graph.find("leaf0"), 25_us).ends, kNever);
  EXPECT_EQ(lifespan_from(scenario, *scenario.graph.find("spine0"), Time{}).ends, kNever);
}

TEST(Splice, ResamplingHoldsCountersAndKeepsTheHighestWatermark) {
  constexpr auto kSent = static_cast<std::size_t>(Metric::tx_bytes);
  constexpr auto kPeak = static_cast<std::size_t>(Metric::queue_watermark);
  Recording fine{{0}, {0_us, 5_us, 10_us}, std::vector<Sample>(3)};
  fine.samples[1].columns[kSent] = {100};
  fine.samples[1].columns[kPeak] = {70};
  fine.samples[2].columns[kSent] = {250};
  fine.samples[2].columns[kPeak] = {30};
  const Recording coarse = resampled(fine, {0_us, 10_us, 20_us});
  EXPECT_THAT(coarse.samples[1].columns[kPeak], testing::ElementsAre(70));
  EXPECT_THAT(coarse.samples[2].columns[kSent], testing::ElementsAre(250));
  EXPECT_THAT(coarse.samples[2].columns[kPeak], testing::IsEmpty());
}

TEST(Slowdown, GrowsWithTheTrafficAndWithTheMachinesDelays) {
  using std::chrono::microseconds;
  const Scenario pair = load(bare(star(2), flow(0, 1, "1KB")));
  const Scenario many = load(bare(leaf_spine(4, 4, 8), "{kind: permutation, size: 1KB}"));
  // 10 ms of slack over a flight of 1.08 us; then 4 times 20 ms.
  EXPECT_EQ(choose_slowdown(pair, {microseconds(10), microseconds(100), 2}), 10'000);
  EXPECT_EQ(choose_slowdown(pair, {microseconds(10), microseconds(20'000), 2}), 100'000);
  // 32 hosts, 12 million frames a second, 4 links and 160 us, over 2 cores: 123,000.
  EXPECT_EQ(choose_slowdown(many, {microseconds(10), microseconds(100), 2}), 200'000);
}

}  // namespace
}  // namespace weft
