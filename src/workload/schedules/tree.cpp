// The all-reduce on two binary trees.
#include "workload/schedule.hpp"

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

std::vector<CriticalPath> tree_paths(const Tree& tree, Bytes size, Bytes chunk,
                                     const HopTime& hop) {
  const auto root = std::ranges::find_if(tree, [](const TreeNode& node) { return !node.parent; });
  std::vector<Rank> top_down{static_cast<Rank>(root - tree.begin())};
  // The first chunk's time between each rank and the root.
  std::vector<Time> up(tree.size());
  std::vector<Time> down(tree.size());
  std::vector<CriticalPath> paths;
  for (std::size_t index = 0; index < top_down.size(); ++index) {
    const Rank rank = top_down[index];
    for (const Rank child : tree[rank].children) {
      top_down.push_back(child);
      up[child] = up[rank] + hop(child, {rank, std::min(size, chunk)});
      down[child] = down[rank] + hop(rank, {child, std::min(size, chunk)});
      paths.push_back({0, rank, child, down[rank] + hop(rank, {child, size, chunk})});
    }
  }
  const auto round_trip = [&up](const CriticalPath& path) { return up[path.to] + path.time; };
  const Rank deepest = std::ranges::max(paths, {}, round_trip).to;
  for (CriticalPath& path : paths) {
    path.origin = deepest;
    path.time += up[deepest];
  }
  return paths;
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

  std::vector<ConnectionTraffic> connections(Rank rank) const override {
    std::vector<ConnectionTraffic> all;
    for (std::uint32_t stream = 0; stream < streams(); ++stream) {
      const TreeNode& node = trees_[stream % 2][rank];
      const Bytes size = share(stream).size;
      for (const Rank child : node.children) {
        all.push_back({child, size, kPipelineChunk, 1, 1, stream});
      }
      if (node.parent) all.push_back({*node.parent, size, kPipelineChunk, 1, 1, stream});
    }
    return all;
  }

  std::vector<CriticalPath> critical_paths(const HopTime& hop) const override {
    std::vector<CriticalPath> paths = tree_paths(trees_[0], share(0).size, kPipelineChunk, hop);
    std::ranges::copy(tree_paths(trees_[1], share(1).size, kPipelineChunk, hop),
                      std::back_inserter(paths));
    return paths;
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
