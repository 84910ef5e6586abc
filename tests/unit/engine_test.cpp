#include "packet/engine/engine.hpp"

#include <set>

#include "support.hpp"

namespace weft {
namespace {

struct alignas(32) Token {
  Time at;
  PortId port = 0;
  std::uint32_t extension = 0;
  std::uint64_t history = 0;

  static unsigned precedence() { return 0; }
};
using TokenEngine = Engine<Token, std::string>;

/// Nodes pass tokens on, with delays on a coarse grid so that many arrive together. Each node's
/// digest depends on the exact order of all that it saw.
std::vector<std::uint64_t> pass_tokens(unsigned threads, Time window) {
  constexpr NodeId kNodes = 9;
  std::vector<unsigned> partition_of;
  for (NodeId node = 0; node < kNodes; ++node) partition_of.push_back(node % threads);
  TokenEngine engine({partition_of, threads}, window, Seed(5));
  // Tokens for the odd nodes cross between threads as copies, and the others in chunks.
  for (unsigned thread = 0; thread < threads; ++thread) {
    for (NodeId node = 0; node < kNodes; node += 2) engine.partition(thread).inbox_of(node);
  }
  for (PortId token = 0; token < 40; ++token) engine.inject(token % kNodes, {0_ps, token});
  std::vector<std::uint64_t> digests(kNodes);
  const auto step = [&](NodeId node, std::span<Token* const> arrivals, Time until) {
    TokenEngine::Partition& partition = engine.partition(partition_of[node]);
    for (Token* token : arrivals) {
      EXPECT_LT(token->at, until);
      if (token->extension == 0) token->extension = partition.extensions().acquire();
      std::string& trail = partition.extensions()[token->extension];
      trail += static_cast<char>('0' + node);
      token->history = digests[node] =
          mix(digests[node] + std::hash<std::string>()(trail), token->history + token->port);
      const std::int64_t hops =
          token->history % 50 == 0 ? 40 : 1 + static_cast<std::int64_t>(token->history % 3);
      partition.send(pick(token->history, kNodes), token->port, token->at + 1_us * hops, *token);
    }
    return kNever;
  };
  engine.run(step, [&] { return engine.now() < 500_us ? std::optional(500_us) : std::nullopt; });
  int in_flight = 0;
  engine.for_each_in_flight([&in_flight](NodeId, const Token&) { ++in_flight; });
  EXPECT_EQ(in_flight, 40);
  return digests;
}

TEST(Engine, OrderDependsOnNeitherThreadsNorWindows) {
  const std::vector<std::uint64_t> reference = pass_tokens(1, 1_us);
  EXPECT_EQ(pass_tokens(3, 1_us), reference);
  EXPECT_EQ(pass_tokens(1, 1_us / 7), reference);
  EXPECT_EQ(pass_tokens(2, 1_us / 2), reference);
}

TEST(Engine, OneWayTrafficBetweenThreadsReusesItsMemory) {
  TokenEngine engine({{0, 1}, 2}, 1_us, Seed(1));
  engine.partition(0).inbox_of(1);
  engine.wake(0, 0_ps);
  std::set<const Token*> places;
  std::uint64_t received = 0;
  std::uint64_t sent = 0;
  const auto step = [&](NodeId node, std::span<Token* const> arrivals, Time until) {
    for (const Token* token : arrivals) {
      EXPECT_EQ(token->history, received++);
      places.insert(token);
    }
    if (node == 1 || sent == 100'000) return kNever;
    for (int i = 0; i < 50; ++i) engine.partition(0).send(1, 0, until, {{}, 0, 0, sent++});
    return until;
  };
  engine.run(step, [&] { return engine.now() < 1_s ? std::optional(1_s) : std::nullopt; });
  EXPECT_EQ(received, 100'000U);
  EXPECT_LT(places.size(), 1000U);
}

/// Keys that are spread out, in clumps, and all in one bucket.
TEST(KeySort, AgreesWithTheStandardSort) {
  constexpr std::int64_t kRange = 1'000'003LL << 30;
  Random random(3);
  KeySort sorter(kRange);
  for (const std::size_t clumps : {1U, 2U, 7U, 100'000U}) {
    for (std::size_t size = 1; size < 700; size += 1 + size / 20) {
      std::vector<std::int64_t> keys(size);
      for (std::size_t i = 0; i < size; ++i) {
        const auto clump = static_cast<std::int64_t>(mix(random.below(clumps)) % 1'000'003);
        keys[i] =
            (clump << 30) + (std::int64_t{random.below(1000)} << 10) + static_cast<std::int64_t>(i);
      }
      keys[0] = 0;
      keys[size / 2] = kRange - 1;
      std::vector<std::int64_t> expected = keys;
      std::ranges::sort(expected);
      sorter.reserve(size);
      sorter.sort(keys);
      ASSERT_EQ(keys, expected) << size << " keys in " << clumps << " clumps";
    }
  }
}

TEST(Engine, SkipsIdleTime) {
  TokenEngine engine({{0}}, 1_ns, Seed(1));
  engine.wake(0, 1_s);
  int runs = 0;
  int rounds = 0;
  engine.run(
      [&](NodeId, std::span<Token* const>, Time until) {
        return ++runs < 5 ? until + 1_s : kNever;
      },
      [&] { return ++rounds > 0 && engine.now() < 100_s ? std::optional(100_s) : std::nullopt; });
  EXPECT_EQ(runs, 5);
  EXPECT_LE(rounds, 8);
}

TEST(Engine, NoPortIsAlwaysFirst) {
  TokenEngine engine({{0}}, 1_us, Seed(1));
  for (std::int64_t i = 0; i < 4000; ++i) {
    for (PortId port = 0; port < 4; ++port) engine.inject(0, {83'560_ps * i, port});
  }
  std::array<int, 4> firsts{};
  engine.run(
      [&](NodeId, std::span<Token* const> arrivals, Time) {
        for (std::size_t i = 0; i < arrivals.size(); i += 4) ++firsts.at(arrivals[i]->port);
        return kNever;
      },
      [&] { return engine.now() < 1_ms ? std::optional(1_ms) : std::nullopt; });
  for (const int count : firsts) EXPECT_NEAR(count, 1000, 150);
}

TEST(Engine, PassesOnAWorkersException) {
  TokenEngine engine({{0, 1}, 2}, 1_us, Seed(1));
  engine.wake(1, 5_us);
  const auto step = [](NodeId, std::span<Token* const>, Time) -> Time {
    throw std::logic_error("broken");
  };
  EXPECT_THROW(engine.run(step, [] { return std::optional(1_s); }), std::logic_error);
}

}  // namespace
}  // namespace weft
