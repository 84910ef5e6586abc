#include <set>

#include "fakes.hpp"
#include "packet/nic/transport/reorder_window.hpp"

namespace weft {
namespace {

Transport transport(const std::string& yaml) {
  return configure(builtin_catalog().transports, yaml);
}

Packet reply_of(PacketKind kind, std::uint32_t psn) {
  Packet reply = data_packet(psn);
  reply.kind = kind;
  return reply;
}

TEST(Psn, UnwrapsAcrossThirtyTwoBits) {
  constexpr Psn kWrap = Psn{1} << 32;
  EXPECT_EQ(unwrap(2, kWrap - 5), kWrap + 2);
  EXPECT_EQ(unwrap(~0U, kWrap + 3), kWrap - 1);
}

TEST(GoBackN, NaksAGapOnceAndAcknowledgesDuplicates) {
  const auto receiver = transport("go-back-n").make_receiver();
  Packet reply;
  EXPECT_FALSE(receiver->on_data(data_packet(0), reply).replies);
  const Reception early = receiver->on_data(data_packet(2), reply);
  EXPECT_TRUE(early.replies && early.distance == 1 && !early.placed);
  EXPECT_EQ(reply.kind, PacketKind::nak);
  receiver->report(reply);
  EXPECT_EQ(reply.psn, 1U);
  EXPECT_FALSE(receiver->on_data(data_packet(3), reply).replies);
  EXPECT_EQ(receiver->on_data(data_packet(1, Packet::kLast), reply).messages_completed, 1);
  const Reception again = receiver->on_data(data_packet(1, Packet::kLast), reply);
  EXPECT_TRUE(again.replies && !again.placed && again.messages_completed == 0);
}

TEST(GoBackN, RewindsOnANakAndGivesUpAfterItsRetries) {
  const auto sender = transport("go-back-n").make_sender({10_us, 2}, {});
  FakeSettlement unused;
  for (std::uint32_t psn = 0; psn < 5; ++psn) {
    EXPECT_EQ(sender->deadline(), kNever) << "no ACK is owed yet";
    Packet packet = data_packet(psn, psn == 4 ? Packet::kAckRequest : 0);
    sender->on_send(1_us, packet);
  }
  EXPECT_EQ(sender->deadline(), 11_us);
  sender->on_reply(5_us, reply_of(PacketKind::nak, 2), unused);
  EXPECT_EQ(sender->next(), 2);
  EXPECT_TRUE(sender->on_timeout(20_us, unused) && sender->on_timeout(30_us, unused));
  sender->on_reply(35_us, reply_of(PacketKind::ack, 3), unused);
  EXPECT_TRUE(sender->on_timeout(50_us, unused) && sender->on_timeout(60_us, unused))
      << "progress resets the count";
  EXPECT_FALSE(sender->on_timeout(70_us, unused));
}

TEST(Ddp, PlacesInAnyOrderButCompletesInOrder) {
  const auto receiver = transport("{kind: ddp, window: 4}").make_receiver();
  Packet reply = reply_of(PacketKind::ack, 0);
  const Reception second =
      receiver->on_data(data_packet(2, Packet::kLast | Packet::kAckRequest), reply);
  EXPECT_TRUE(second.placed && second.distance == 2 && second.messages_completed == 0);
  EXPECT_FALSE(receiver->on_data(data_packet(2), reply).placed);
  EXPECT_FALSE(receiver->on_data(data_packet(4), reply).placed) << "past the window";
  EXPECT_EQ(receiver->on_data(data_packet(1, Packet::kLast), reply).messages_completed, 0);
  const Reception gap = receiver->on_data(data_packet(0), reply);
  EXPECT_EQ(gap.messages_completed, 2);
  EXPECT_TRUE(gap.replies);
  EXPECT_EQ(reply.kind, PacketKind::ack);
  receiver->report(reply);
  EXPECT_EQ(reply.psn, 3U);
}

TEST(ReorderWindow, AgreesWithASetOfArrivals) {
  Random random(9);
  ReorderWindow window(300);
  std::set<Psn> arrived;
  Psn gap = 0;
  int messages = 0;
  for (int step = 0; step < 20'000; ++step) {
    const Psn psn = gap + random.below(random.chance(0.3) ? 2 : 300);
    Packet packet;
    packet.psn = static_cast<std::uint32_t>(psn);
    if (psn % 7 == 6) packet.set(Packet::kLast);
    const Reception reception = window.add(packet);
    ASSERT_EQ(reception.placed, arrived.insert(psn).second);
    while (arrived.contains(gap)) ++gap;
    ASSERT_EQ(window.expected(), gap);
    ASSERT_EQ(messages += reception.messages_completed, gap / 7);
    const Psn first = gap + random.below(200);
    const unsigned bit = random.below(64);
    ASSERT_EQ((window.arrived_from(first) >> bit & 1) != 0, arrived.contains(first + bit));
  }
}

}  // namespace
}  // namespace weft
