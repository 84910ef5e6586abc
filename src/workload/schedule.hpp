#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/units.hpp"

namespace weft {

using Rank = std::uint32_t;

/// Part of a rank's buffer.
struct Extent {
  Bytes offset;
  Bytes size;

  /// The `index`th of `count` parts, which differ by a byte at most.
  Extent part(std::int64_t index, std::int64_t count) const {
    const auto edge = [&](std::int64_t i) {
      return Bytes(size.count() / count * i + size.count() % count * i / count);
    };
    return {offset + edge(index), edge(index + 1) - edge(index)};
  }
  /// The `index`th stretch of `length`; shorter or empty at the end.
  Extent stretch(std::int64_t index, Bytes length) const {
    const Bytes from = std::min(length * index, size);
    return {offset + from, std::min(length, size - from)};
  }
};

struct Transfer {
  Rank peer = 0;
  std::uint32_t stream = 0;
  Extent extent;
};

/// Waits for a message, if any, and then sends one, if any.
struct Step {
  std::optional<Transfer> receive = {};
  bool reduces = false;  ///< what is received is added to the buffer rather than copied
  std::optional<Transfer> send = {};
};

/// A collective algorithm, as sequences of steps that each rank runs side by side. A step is
/// worked out when it is due, so memory does not grow with their number.
class Steps {
 public:
  virtual ~Steps() = default;

  virtual std::uint32_t sequences() const = 0;
  virtual std::int64_t steps(std::uint32_t sequence) const = 0;
  virtual Step step(Rank rank, std::uint32_t sequence, std::int64_t index) const = 0;

  /// The ranks that this one sends to, once for each stream.
  virtual std::vector<Rank> peers(Rank rank) const = 0;
};

/// Steps whose lower bounds are known in closed form.
class Schedule : public Steps {
 public:
  /// The least time for a message to arrive.
  using HopTime = std::function<Time(Rank from, Rank to, Bytes size)>;

  /// No more than it sends in one iteration.
  virtual Bytes least_sent(Rank rank) const = 0;
  /// A lower bound from dependent messages alone, over all iterations.
  virtual Time latency_bound(const HopTime& hop, std::int64_t iterations) const = 0;
};

struct CollectiveShape {
  Rank ranks = 0;
  Bytes size;
  std::uint32_t channels = 1;

  Extent whole() const { return {0_B, size}; }
};

enum class RingPhases { reduce_scatter, all_gather, both };

/// NCCL's step for trees and chains.
inline constexpr Bytes kPipelineChunk = 512_KiB;

std::unique_ptr<Schedule> ring_schedule(const CollectiveShape& shape, RingPhases phases);
std::unique_ptr<Schedule> tree_schedule(const CollectiveShape& shape);
std::unique_ptr<Schedule> halving_doubling_schedule(const CollectiveShape& shape);
std::unique_ptr<Schedule> chain_schedule(const CollectiveShape& shape, Rank root);
/// It receives into a second buffer, which follows the first.
std::unique_ptr<Schedule> all_to_all_schedule(const CollectiveShape& shape);

}  // namespace weft
