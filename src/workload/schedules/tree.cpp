#include "workload/schedules/binary_trees.hpp"

namespace weft {

std::array<Tree, 2> double_binary_tree(Rank ranks) {
  std::array<Tree, 2> trees{Tree(ranks), Tree(ranks)};
  const auto second = [ranks](Rank rank) {
    return ranks % 2 == 0 ? ranks - 1 - rank : (rank + 1) % ranks;
  };
  const auto join = [](Tree& tree, Rank child, Rank parent) {
    tree[child].parent = parent;
    tree[parent].children.push_back(child);
  };
  for (Rank rank = 1; rank < ranks; ++rank) {
    const Rank bit = rank & (~rank + 1);
    const Rank above = (rank ^ bit) | 2 * bit;
    const Rank parent = above < ranks ? above : rank ^ bit;
    join(trees[0], rank, parent);
    join(trees[1], second(rank), second(parent));
  }
  return trees;
}

namespace {

/// Each tree reduces half of every channel's data upwards and sends the sums down again. A
/// stream is one tree of one channel, and has two sequences, up and down, of two steps a chunk.
class DoubleTree final : public Schedule {
 public:
  explicit DoubleTree(const CollectiveShape& shape)
      : shape_(shape), trees_(double_binary_tree(shape.ranks)) {}

  std::uint32_t sequences() const override { return 2 * streams(); }
  std::int64_t steps(std::uint32_t sequence) const override {
    return 2 * std::max<std::int64_t>(
                   divide_up(share(sequence / 2).size.count(), kPipelineChunk.count()), 1);
  }

  Step step(Rank rank, std::uint32_t sequence, std::int64_t index) const override {
    const std::uint32_t stream = sequence / 2;
    const TreeNode& node = trees_[stream % 2][rank];
    const auto side = static_cast<std::size_t>(index % 2);
    const auto with = [&](Rank peer) {
      return Transfer{peer, stream, share(stream).stretch(index / 2, kPipelineChunk)};
    };
    Step step;
    if (sequence % 2 == 0) {
      step.reduces = true;
      if (side < node.children.size()) step.receive = with(node.children[side]);
      if (side == 1) {
        step.send = with(node.parent ? *node.parent : node.children[0]);  // the root has one child
      }
    } else if (node.parent) {
      if (side == 0) step.receive = with(*node.parent);
      if (side < node.children.size()) step.send = with(node.children[side]);
    }
    return step;
  }

  std::vector<Rank> peers(Rank rank) const override {
    std::vector<Rank> peers;
    for (std::uint32_t stream = 0; stream < streams(); ++stream) {
      const TreeNode& node = trees_[stream % 2][rank];
      peers.insert(peers.end(), node.children.begin(), node.children.end());
      if (node.parent) peers.push_back(*node.parent);
    }
    return peers;
  }
  Bytes least_sent(Rank rank) const override {
    return shape_.size / streams() * std::ssize(peers(rank));
  }

  /// From the deepest leaf to the root and back.
  Time latency_bound(const HopTime& hop, std::int64_t iterations) const override {
    const Bytes chunk = std::min(kPipelineChunk, shape_.size / streams());
    const Tree& tree = trees_[0];
    Time longest;
    for (Rank leaf = 0; leaf < shape_.ranks; ++leaf) {
      Time trip;
      for (Rank rank = leaf; tree[rank].parent; rank = *tree[rank].parent) {
        trip += hop(rank, *tree[rank].parent, chunk) + hop(*tree[rank].parent, rank, chunk);
      }
      longest = std::max(longest, trip);
    }
    return longest * iterations;
  }

 private:
  std::uint32_t streams() const { return 2 * shape_.channels; }
  Extent share(std::uint32_t stream) const { return shape_.whole().part(stream, streams()); }

  CollectiveShape shape_;
  std::array<Tree, 2> trees_;
};

}  // namespace

std::unique_ptr<Schedule> tree_schedule(const CollectiveShape& shape) {
  return std::make_unique<DoubleTree>(shape);
}

}  // namespace weft
