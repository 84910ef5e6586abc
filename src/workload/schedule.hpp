// Collective algorithms, as the messages that each rank waits for and sends.
#pragma once

#include <algorithm>
#include <array>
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

/// What one rank sends on one stream to one peer: `pieces` of at least `size` each. Every piece is
/// cut into chunks, and every chunk into `slices` messages.
struct ConnectionTraffic {
  struct Messages {
    Bytes size;
    std::int64_t count = 0;
  };

  Rank peer = 0;
  Bytes size;
  Bytes chunk = Bytes::max();
  std::int64_t pieces = 1;
  std::int64_t slices = 1;
  std::uint32_t stream = 0;

  /// Those of the full chunks, and those of the rest.
  std::array<Messages, 2> messages() const {
    const std::int64_t full = size.count() / chunk.count();
    const Bytes rest = size - chunk * full;
    return {{{std::min(size, chunk) / slices, full * pieces * slices},
             {rest / slices, rest > 0_B || full == 0 ? pieces * slices : 0}}};
  }
  ConnectionTraffic first_message() const { return {peer, std::min(size, chunk) / slices}; }
};

/// The least time from posting the first message of some traffic until its last has arrived.
using HopTime = std::function<Time(Rank from, const ConnectionTraffic& traffic)>;

/// Messages that wait for each other. The last goes `from` one rank `to` another, and arrives no
/// sooner than `time` after `origin` has begun.
struct CriticalPath {
  Rank origin = 0;
  Rank from = 0;
  Rank to = 0;
  Time time;
};

/// A collective algorithm, as sequences of steps that each rank runs side by side. A step is
/// worked out when it is due, so memory does not grow with their number.
class Schedule {
 public:
  virtual ~Schedule() = default;

  virtual std::uint32_t sequences() const = 0;
  virtual std::int64_t steps(std::uint32_t sequence) const = 0;
  virtual Step step(Rank rank, std::uint32_t sequence, std::int64_t index) const = 0;

  /// What a rank's steps send, in closed form.
  virtual std::vector<ConnectionTraffic> connections(Rank rank) const = 0;
  /// Whether all of its connections are busy throughout, and not one after the other.
  virtual bool moves_together() const { return true; }
  /// About one for each rank. There are none where no message waits for another.
  virtual std::vector<CriticalPath> critical_paths(const HopTime& /*hop*/) const { return {}; }
};

struct CollectiveShape {
  Rank ranks = 0;
  Bytes size;
  std::uint32_t channels = 1;

  Extent whole() const { return {0_B, size}; }
  /// The least that a channel has of any of so many pieces.
  Bytes least_share(std::int64_t pieces, std::uint32_t channel) const {
    const Extent piece = whole().part(0, pieces);
    return piece.size * pieces == size ? piece.part(channel, channels).size : piece.size / channels;
  }
};

enum class RingPhases { reduce_scatter, all_gather, both };

/// NCCL's step for trees and chains.
inline constexpr Bytes kPipelineChunk = 512_KiB;

constexpr std::int64_t share_of_hops(std::int64_t hops, double share) {
  return std::max<std::int64_t>(static_cast<std::int64_t>(static_cast<double>(hops) * share + 1e-6),
                                1);
}

std::unique_ptr<Schedule> ring_schedule(const CollectiveShape& shape, RingPhases phases,
                                        double hop_share = 1);
std::unique_ptr<Schedule> tree_schedule(const CollectiveShape& shape);
std::unique_ptr<Schedule> halving_doubling_schedule(const CollectiveShape& shape);
/// It receives into a second buffer, which follows the first.
std::unique_ptr<Schedule> all_to_all_schedule(const CollectiveShape& shape);

struct TreeNode {
  std::optional<Rank> parent;
  std::vector<Rank> children;
};
using Tree = std::vector<TreeNode>;

/// NCCL's two binary trees. A node that is a leaf in one is an inner node in the other.
std::array<Tree, 2> double_binary_tree(Rank ranks);

/// Up from the deepest leaf, and down to every rank. Each edge carries `size` in chunks.
std::vector<CriticalPath> tree_paths(const Tree& tree, Bytes size, Bytes chunk, const HopTime& hop);
/// From every rank of `ring`. Each of the `loops` takes one message through so many `hops`.
std::vector<CriticalPath> ring_paths(const std::vector<Rank>& ring, std::int64_t hops,
                                     const std::array<ConnectionTraffic::Messages, 2>& loops,
                                     const HopTime& hop);

}  // namespace weft
