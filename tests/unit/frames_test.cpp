#include <fmt/ranges.h>

#include "packet/frames/datagram.hpp"
#include "packet/nic/transport/sack.hpp"
#include "support.hpp"

namespace weft {
namespace {

constexpr Hop kSomeHop{3, 1, 9, 2};

DatagramCodec some_codec(bool segment_routed = false) { return {{{1, 3}, segment_routed}, 8, 4}; }

struct Specimen {
  Packet packet;
  std::optional<Extension> extension;
  Bytes payload;

  ByteString encoded(DatagramCodec& codec) const {
    const auto bytes = codec.encode({packet, extension ? &*extension : nullptr, payload}, kSomeHop);
    return {bytes.begin(), bytes.end()};
  }
};

ByteString random_bytes(Random& random, std::size_t count) {
  ByteString bytes(count);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random.next());
  return bytes;
}

/// Every field that a packet of this kind can use is set.
Specimen specimen(Random& random, PacketKind kind) {
  const auto word = [&random] { return static_cast<std::uint32_t>(random.next()); };
  Specimen made;
  Packet& packet = made.packet;
  packet.kind = kind;
  packet.at = Time(word()) * 1000 + 1_s;
  packet.port = kSomeHop.to_port;
  packet.signal = kind == PacketKind::pause ? random.below(4) : word();
  if (kind == PacketKind::pause) return made;
  packet.stream = word();
  packet.psn = kind == PacketKind::cnp ? 0 : word() * random.below(2);
  packet.hook = static_cast<std::uint8_t>(word());
  if (kind == PacketKind::note) return made;
  packet.sent_at = Time(word());
  packet.src = random.below(8);
  packet.dst = random.below(8);
  packet.connection = random.below(10'000'000);
  packet.entropy = word();
  packet.count = word();
  packet.wire_bytes = static_cast<std::uint16_t>(word());
  packet.job = static_cast<JobId>(packet.is_request() ? random.below(4) : word());
  packet.flags =
      static_cast<std::uint16_t>(word() & ~unsigned{Packet::kCredited | Packet::kTraced});
  if (kind == PacketKind::cnp) packet.set(Packet::kMarked);
  packet.lane = static_cast<Lane>(random.below(2));
  packet.path = static_cast<std::uint8_t>(word());
  if (kind == PacketKind::data) made.payload = Bytes(random.below(70));
  if (random.chance(0.3)) return made;
  const Bytes offset = 4096_B * random.below(3);
  const auto real = static_cast<std::size_t>(made.payload.count() * random.below(2));
  made.extension = {{word(), offset, offset + 4096_B},
                    random_bytes(random, real),
                    random_bytes(random, random.below(20))};
  return made;
}

std::vector<Specimen> specimens(int of_each_kind) {
  Random random(1);
  std::vector<Specimen> all;
  for (const PacketKind kind :
       {PacketKind::data, PacketKind::probe, PacketKind::trimmed, PacketKind::ack, PacketKind::nak,
        PacketKind::cnp, PacketKind::pause, PacketKind::note}) {
    for (int i = 0; i < of_each_kind; ++i) all.push_back(specimen(random, kind));
  }
  return all;
}

auto fields_of(const Packet& p) {
  return std::tuple(p.at, p.sent_at, p.src, p.dst, p.connection, p.stream, p.entropy, p.psn,
                    p.signal, p.count, p.port, p.wire_bytes, p.job, p.flags, p.kind, p.lane, p.path,
                    p.hook);
}

auto fields_of(const std::optional<Extension>& given) {
  const Extension e = given.value_or(Extension{});
  return std::tuple(given.has_value(), e.address.message, e.address.offset, e.address.message_size,
                    e.payload, e.header);
}

void mend_crc(ByteString& datagram) {
  const std::size_t covered = datagram.size() - 4;
  OctetWriter(datagram).patch<4>(covered, frame_crc(std::span(datagram).first(covered)));
}

/// An MRC frame from its BTH up to its ICRC, in words of four bytes.
std::string mrc_words(Packet packet, const Address& address = {}) {
  constexpr std::size_t kBeforeBth = 14 + 40 + 8;
  packet.set(Packet::kTrimmable);
  packet.connection = 5;
  packet.entropy = packet.is_request() ? 0x12345678 : ~0x12345678U;
  packet.sent_at = 128_ns * 0x1abcd;
  const Extension extension{address, {}, {}};
  ByteString frame;
  write_frame(frame, {packet, &extension, 0_B}, kSomeHop, {{3}, false});
  OctetReader in(frame);
  in.take(kBeforeBth);
  std::vector<std::uint32_t> words((frame.size() - kBeforeBth) / 4 - 1);
  for (std::uint32_t& word : words) word = in.get<4>();
  return fmt::format("{:08x}", fmt::join(words, " "));
}

// These follow tables 6-9 and 7-11 to 7-19 of the OCP MRC specification 1.0.
TEST(MrcFrame, ASackHasTheSpecifiedFields) {
  Packet sack;
  sack.kind = PacketKind::ack;
  sack.flags = Packet::kMarked | Packet::kResent;
  sack.psn = 406;  // the specification's example: all up to 405 has arrived, and then 673 and 680
  write_sack(sack, {673 - 406, 0x81});
  EXPECT_EQ(mrc_words(sack, SackCounts{680, 2, 1025_B}.as_address()),
            "dc00ffff 00000105 20000195 "
            "00200113 48d1d678 01050105 00000195 0000010c 00000000 00000081 "
            "00000002 00000005");
  sack.flags = Packet::kEmpty;
  EXPECT_EQ(mrc_words(sack),
            "dc00ffff 00000105 00000000 "
            "0002abcd 48d1d678 01050105 00000195 0000010c 00000000 00000081 "
            "abcd0000 00000000");
}

TEST(MrcFrame, ANackAProbeAndAWriteHaveTheSpecifiedFields) {
  Packet packet;
  packet.kind = PacketKind::probe;
  EXPECT_EQ(mrc_words(packet), "de00ffff 00000105 00000000 00000000 abcd0000 01050105 abcd0001");
  packet.kind = PacketKind::nak;
  packet.psn = 0x777;
  packet.flags = Packet::kTrimmed | Packet::kLastHop | Packet::kMarked;
  EXPECT_EQ(mrc_words(packet),
            "dd00ffff 00000105 00000777 00000200 48d1d678 01050105 00000777 20000000");
  packet.kind = PacketKind::data;
  packet.flags = Packet::kResent | Packet::kAckRequest;
  EXPECT_EQ(mrc_words(packet, {0x10009, 4096_B, 16_KiB}),
            "c740ffff 00000105 a0000777 00000009 00000000 00001000 00000000 00004000");
}

TEST(Datagram, CarriesEveryFieldOfEveryKind) {
  for (const bool segment_routed : {false, true}) {
    DatagramCodec codec = some_codec(segment_routed);
    for (const Specimen& sent : specimens(300)) {
      const std::optional<Arrival> got = codec.decode(sent.encoded(codec), kSomeHop);
      ASSERT_TRUE(got) << static_cast<int>(sent.packet.kind);
      ASSERT_TRUE(fields_of(got->packet) == fields_of(sent.packet));
      ASSERT_TRUE(fields_of(got->extension) == fields_of(sent.extension));
    }
  }
}

TEST(Datagram, AnyFlippedBitOrWrongLengthIsRejected) {
  DatagramCodec codec = some_codec(true);
  for (const Specimen& sent : specimens(4)) {
    ByteString bytes = sent.encoded(codec);
    for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
      bytes[bit / 8] ^= std::byte{1} << bit % 8;
      ASSERT_FALSE(codec.decode(bytes, kSomeHop));
      bytes[bit / 8] ^= std::byte{1} << bit % 8;
      ASSERT_FALSE(codec.decode(std::span(bytes).first(bit / 8), kSomeHop));
    }
    bytes.emplace_back();
    ASSERT_FALSE(codec.decode(bytes, kSomeHop));
  }
}

TEST(Datagram, TheIcrcCatchesADamagedPayloadUnderAGoodOuterCrc) {
  DatagramCodec codec = some_codec();
  const Specimen sent{{}, Extension{{0, 0_B, 64_B}, ByteString(64, std::byte{7}), {}}, 64_B};
  ByteString bytes = sent.encoded(codec);
  mend_crc(bytes);
  EXPECT_TRUE(codec.decode(bytes, kSomeHop));
  bytes[bytes.size() - 20] ^= std::byte{1};
  mend_crc(bytes);
  EXPECT_FALSE(codec.decode(bytes, kSomeHop));
}

TEST(Datagram, WhatPassesWithAMendedCrcIsStillInRange) {
  DatagramCodec codec = some_codec();
  Random random(2);
  int accepted = 0;
  for (const Specimen& sent : specimens(2000)) {
    ByteString bytes = sent.encoded(codec);
    bytes[random.below(bytes.size())] = static_cast<std::byte>(random.next());
    mend_crc(bytes);
    const std::optional<Arrival> got = codec.decode(bytes, kSomeHop);
    if (!got) continue;
    ++accepted;
    const Packet& packet = got->packet;
    ASSERT_TRUE(packet.lane < 2 && packet.src < 8 && packet.dst < 8 && packet.at >= Time{});
    ASSERT_TRUE(!packet.is_request() || packet.job < 4);
  }
  EXPECT_GT(accepted, 100);
}

TEST(Datagram, AWellFormedOneThatIsNotOfThisLinkOrFabricIsRejected) {
  DatagramCodec codec = some_codec();
  const auto is_taken = [&codec](void (*change)(Specimen&), const Hop& hop = kSomeHop) {
    Specimen sent{{}, Extension{{0, 0_B, 8_B}, ByteString(8), {}}, 8_B};
    change(sent);
    return codec.decode(sent.encoded(codec), hop).has_value();
  };
  EXPECT_TRUE(is_taken([](Specimen&) {}));
  EXPECT_FALSE(is_taken([](Specimen&) {}, {4, 1, 9, 2}));
  EXPECT_FALSE(is_taken([](Specimen& s) { s.packet.dst = 8; }));
  EXPECT_FALSE(is_taken([](Specimen& s) { s.packet.job = 4; }));
  EXPECT_FALSE(is_taken([](Specimen& s) { s.packet.kind = PacketKind::begin_job; }));
  EXPECT_FALSE(is_taken([](Specimen& s) { s.extension->address.offset = 1_B; }));
  EXPECT_FALSE(is_taken([](Specimen& s) { s.extension->address.message_size = 1000_GB; }));
}

TEST(Datagram, ItsOverheadIsWithinTheStatedBound) {
  DatagramCodec codec = some_codec(true);
  for (const Specimen& sent : specimens(50)) {
    const std::size_t own = sent.extension ? sent.extension->header.size() : 0;
    EXPECT_LE(sent.encoded(codec).size() - static_cast<std::size_t>(sent.payload.count()) - own,
              DatagramCodec::kOverhead);
  }
}

}  // namespace
}  // namespace weft
