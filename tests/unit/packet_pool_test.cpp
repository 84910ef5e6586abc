#include "packet/link/packet_pool.hpp"

#include <deque>

#include "support.hpp"

namespace weft {
namespace {

TEST(PacketPool, QueuesThatShareItKeepTheirOrderAndHookedPacketsTheirTime) {
  PacketPool pool;
  std::array<PacketPool::Queue, 3> queues;
  std::array<std::deque<Packet>, 3> expected;
  Random random(5);
  for (std::uint32_t step = 0; step < 20'000; ++step) {
    const std::size_t index = random.below(queues.size());
    PacketPool::Queue& queue = queues.at(index);
    std::deque<Packet>& waiting = expected.at(index);
    ASSERT_EQ(queue.empty(), waiting.empty());
    // The queues grow past a block of the pool and empty again, in turn.
    if (waiting.empty() || random.chance(step / 2000 % 2 == 0 ? 0.7 : 0.2)) {
      Packet packet{.at = 3_ns * step, .sent_at = 1_ns * step, .psn = step};
      if (random.chance(0.3)) packet.set(Packet::kHooked);
      ASSERT_EQ(pool.push(queue, packet), waiting.empty());
      waiting.push_back(packet);
      continue;
    }
    pool.pop(queue, [&](const Packet& packet) {
      EXPECT_EQ(packet.psn, waiting.front().psn);
      EXPECT_EQ(packet.sent_at, waiting.front().sent_at);
      EXPECT_TRUE(!packet.has(Packet::kHooked) || packet.at == waiting.front().at);
    });
    waiting.pop_front();
    std::size_t listed = 0;
    queue.for_each([&](const Packet& packet) { EXPECT_EQ(packet.psn, waiting.at(listed++).psn); });
    ASSERT_EQ(listed, waiting.size());
  }
}

}  // namespace
}  // namespace weft
