#include "workload/nccl/steps.hpp"

#include <algorithm>
#include <bit>

namespace weft {
namespace {

/// What all have: each channel takes its share of an extent, chunk by chunk.
class Channelled : public Schedule {
 protected:
  Channelled(const CollectiveSpec& spec, Cutting cut, std::int64_t pieces)
      : spec_(spec),
        cut_(cut),
        pieces_(pieces),
        chunks_(divide_up(divide_up(spec.size.count(), pieces * cut.channels), cut.chunk.count())) {
  }

  const CollectiveSpec& spec() const { return spec_; }
  const Cutting& cut() const { return cut_; }
  std::int64_t chunks() const { return chunks_; }
  Extent chunk(std::int64_t piece, std::uint32_t channel, std::int64_t index) const {
    return Extent{0_B, spec_.size}
        .part(piece, pieces_)
        .part(channel, cut_.channels)
        .stretch(index, cut_.chunk);
  }
  /// So many `pieces` of a channel's share.
  ConnectionTraffic traffic(Rank peer, std::uint32_t channel, std::int64_t pieces = 1) const {
    const CollectiveShape shape{spec_.ranks, spec_.size, cut_.channels};
    return {peer, shape.least_share(pieces_, channel), cut_.chunk, pieces, cut_.slices, channel};
  }

 private:
  CollectiveSpec spec_;
  Cutting cut_;
  std::int64_t pieces_;
  std::int64_t chunks_;
};

/// In hop j, position i sends the piece of the rank at position i - 1 - j.
class ServerRing final : public Channelled {
 public:
  ServerRing(const Layout& layout, const CollectiveSpec& spec, Cutting cut)
      : Channelled(spec, cut, spec.ranks),
        layout_(layout),
        first_hop_(spec.operation == Operation::all_gather ? spec.ranks - 1 : 0),
        hops_(share_of_hops(spec.ring_hops(), cut.hop_share)) {}

  std::uint32_t sequences() const override { return cut().channels; }
  std::int64_t steps(std::uint32_t /*channel*/) const override {
    return chunks() * (hops_ + 1) * cut().slices;
  }

  Step step(Rank rank, std::uint32_t channel, std::int64_t index) const override {
    const std::int64_t turn = index / cut().slices % (hops_ + 1);
    const std::int64_t hop = first_hop_ + turn;
    const std::int64_t position = layout_.position(rank, channel);
    const Extent extent = chunk(layout_.at_position(position - 1 - hop, channel), channel,
                                index / cut().slices / (hops_ + 1))
                              .part(index % cut().slices, cut().slices);
    Step step{.reduces = hop < spec().ranks};
    if (turn > 0) step.receive = {layout_.at_position(position - 1, channel), channel, extent};
    if (turn < hops_) step.send = {layout_.at_position(position + 1, channel), channel, extent};
    return step;
  }

  std::vector<ConnectionTraffic> connections(Rank rank) const override {
    std::vector<ConnectionTraffic> all;
    for (std::uint32_t channel = 0; channel < cut().channels; ++channel) {
      all.push_back(traffic(step(rank, channel, 0).send->peer, channel, hops_));
    }
    return all;
  }

  /// Each chunk's first slice, on the first channel.
  std::vector<CriticalPath> critical_paths(const HopTime& hop) const override {
    std::vector<Rank> ring;
    while (ring.size() < spec().ranks) ring.push_back(layout_.at_position(std::ssize(ring), 0));
    auto loops = traffic(0, 0).messages();
    for (auto& loop : loops) loop.count /= cut().slices;
    return ring_paths(ring, hops_, loops, hop);
  }

 private:
  const Layout& layout_;
  std::int64_t first_hop_;
  std::int64_t hops_;
};

/// A broadcast starts at the root, and a reduction ends there.
class Chain final : public Channelled {
 public:
  Chain(const Layout& layout, const CollectiveSpec& spec, Cutting cut)
      : Channelled(spec, cut, 1), layout_(layout) {}

  std::uint32_t sequences() const override { return cut().channels; }
  std::int64_t steps(std::uint32_t channel) const override {
    return cut().skips_empty ? divide_up(traffic(0, channel).size.count(), cut().chunk.count())
                             : chunks();
  }

  Step step(Rank rank, std::uint32_t channel, std::int64_t index) const override {
    const std::int64_t position = layout_.position(rank, channel);
    const Rank previous = layout_.at_position(position - 1, channel);
    const Rank next = layout_.at_position(position + 1, channel);
    const Extent extent = chunk(0, channel, index);
    Step step{.reduces = spec().operation == Operation::reduce};
    if ((step.reduces ? previous : rank) != spec().root) step.receive = {previous, channel, extent};
    if ((step.reduces ? rank : next) != spec().root) step.send = {next, channel, extent};
    return step;
  }

  std::vector<ConnectionTraffic> connections(Rank rank) const override {
    std::vector<ConnectionTraffic> all;
    for (std::uint32_t channel = 0; channel < cut().channels; ++channel) {
      const std::optional<Transfer> send = step(rank, channel, 0).send;
      if (send) all.push_back(traffic(send->peer, channel, steps(channel) > 0 ? 1 : 0));
    }
    return all;
  }

  /// Along the last channel, which is never empty.
  std::vector<CriticalPath> critical_paths(const HopTime& hop) const override {
    const std::uint32_t channel = cut().channels - 1;
    const std::int64_t start =
        layout_.position(spec().root, channel) + (spec().operation == Operation::reduce ? 1 : 0);
    const Rank origin = layout_.at_position(start, channel);
    std::vector<CriticalPath> paths;
    Time first_chunk;
    for (std::int64_t position = start; position + 1 < start + spec().ranks; ++position) {
      const Rank from = layout_.at_position(position, channel);
      const ConnectionTraffic all = traffic(layout_.at_position(position + 1, channel), channel);
      paths.push_back({origin, from, all.peer, first_chunk + hop(from, all)});
      first_chunk += hop(from, all.first_message());
    }
    return paths;
  }

 private:
  const Layout& layout_;
};

/// A server's ranks form a chain, whose head is a node in the tree of servers. Each channel has
/// two sequences, up and down. The root turns each chunk round within the first.
class ServerTree final : public Channelled {
 public:
  ServerTree(const Layout& layout, const CollectiveSpec& spec, Cutting cut)
      : Channelled(spec, cut, 1), layout_(layout) {}

  std::uint32_t sequences() const override { return 2 * cut().channels; }
  std::int64_t steps(std::uint32_t /*sequence*/) const override { return kSlots * chunks(); }

  Step step(Rank rank, std::uint32_t sequence, std::int64_t index) const override {
    const std::uint32_t channel = sequence / 2;
    const TreeNode node = node_of(rank, channel);
    const auto slot = static_cast<std::size_t>(index % kSlots);
    const auto with = [&](Rank peer) {
      return Transfer{peer, channel, chunk(0, channel, index / kSlots)};
    };
    const std::size_t children = node.children.size();
    Step step{.reduces = sequence % 2 == 0};
    if (!step.reduces) {
      if (node.parent && slot == 0) step.receive = with(*node.parent);
      if (node.parent && slot < children) step.send = with(node.children[slot]);
    } else if (slot < children) {
      step.receive = with(node.children[slot]);
    } else if (node.parent ? slot == children : slot < 2 * children) {
      step.send = with(node.parent ? *node.parent : node.children[slot - children]);
    }
    return step;
  }

  std::vector<ConnectionTraffic> connections(Rank rank) const override {
    std::vector<ConnectionTraffic> all;
    for (std::uint32_t channel = 0; channel < cut().channels; ++channel) {
      const TreeNode node = node_of(rank, channel);
      for (const Rank child : node.children) all.push_back(traffic(child, channel));
      if (node.parent) all.push_back(traffic(*node.parent, channel));
    }
    return all;
  }

  std::vector<CriticalPath> critical_paths(const HopTime& hop) const override {
    Tree tree;
    for (Rank rank = 0; rank < spec().ranks; ++rank) tree.push_back(node_of(rank, 0));
    return tree_paths(tree, traffic(0, 0).size, cut().chunk, hop);
  }

 private:
  /// Three children and a parent, or the root's two children in both directions.
  static constexpr std::int64_t kSlots = 4;

  TreeNode node_of(Rank rank, std::uint32_t channel) const {
    const std::uint32_t server = layout_.server_of(rank);
    const std::uint32_t depth = layout_.depth(rank, channel);
    TreeNode node;
    if (depth + 1 < layout_.gpus_in(server)) {
      node.children.push_back(layout_.at_depth(server, depth + 1, channel));
    }
    if (depth > 0) {
      node.parent = layout_.at_depth(server, depth - 1, channel);
      return node;
    }
    const TreeNode& among_servers = layout_.tree_node(server, channel);
    if (among_servers.parent) node.parent = layout_.at_depth(*among_servers.parent, 0, channel);
    for (const std::uint32_t child : among_servers.children) {
      node.children.push_back(layout_.at_depth(child, 0, channel));
    }
    return node;
  }

  const Layout& layout_;
};

/// Every channel has a sequence that sends to each other rank, and one that receives from it.
class Exchange final : public Channelled {
 public:
  Exchange(const CollectiveSpec& spec, Cutting cut) : Channelled(spec, cut, spec.ranks) {}

  std::uint32_t sequences() const override { return 2 * cut().channels * (spec().ranks - 1); }
  std::int64_t steps(std::uint32_t /*sequence*/) const override { return chunks(); }

  Step step(Rank rank, std::uint32_t sequence, std::int64_t index) const override {
    const std::uint32_t channel = sequence / 2 % cut().channels;
    const Rank peer = (rank + 1 + sequence / 2 / cut().channels) % spec().ranks;
    const bool sends = sequence % 2 == 0;
    const Rank from = sends ? rank : peer;
    const Rank to = sends ? peer : rank;
    if (!has_message(from, to)) return {};
    const Operation operation = spec().operation;
    const Rank piece = operation == Operation::all_to_all ? peer
                       : operation == Operation::gather   ? from
                                                          : to;
    Transfer transfer{peer, channel, chunk(piece, channel, index)};
    if (sends) return {.send = transfer};
    transfer.extent.offset += spec().buffer_size() - spec().size;
    return {.receive = transfer};
  }

  std::vector<ConnectionTraffic> connections(Rank rank) const override {
    std::vector<ConnectionTraffic> all;
    for (std::uint32_t channel = 0; channel < cut().channels; ++channel) {
      ConnectionTraffic each = traffic(0, channel);
      for (; each.peer < spec().ranks; ++each.peer) {
        if (each.peer != rank && has_message(rank, each.peer)) all.push_back(each);
      }
    }
    return all;
  }

 private:
  bool has_message(Rank from, Rank to) const {
    return spec().operation == Operation::all_to_all ||
           (spec().operation == Operation::gather ? to : from) == spec().root;
  }
};

/// Every channel has a sequence that sends to the next rank, and one that receives from the last.
class Shift final : public Channelled {
 public:
  Shift(const CollectiveSpec& spec, Cutting cut) : Channelled(spec, cut, 1) {}

  std::uint32_t sequences() const override { return 2 * cut().channels; }
  std::int64_t steps(std::uint32_t /*sequence*/) const override { return chunks(); }

  Step step(Rank rank, std::uint32_t sequence, std::int64_t index) const override {
    const std::uint32_t channel = sequence / 2;
    Extent extent = chunk(0, channel, index);
    if (sequence % 2 == 0) return {.send = {{(rank + 1) % spec().ranks, channel, extent}}};
    extent.offset += spec().size;
    return {.receive = {{(rank + spec().ranks - 1) % spec().ranks, channel, extent}}};
  }

  std::vector<ConnectionTraffic> connections(Rank rank) const override {
    std::vector<ConnectionTraffic> all;
    for (std::uint32_t channel = 0; channel < cut().channels; ++channel) {
      all.push_back(traffic((rank + 1) % spec().ranks, channel));
    }
    return all;
  }
};

/// Every rank's piece spreads along a binomial tree of its own, so a step to the rank at one
/// distance carries the pieces of all trees that have that edge. An all-gather doubles the distance
/// in each round, and a reduce-scatter halves it.
class Pat final : public Channelled {
 public:
  Pat(const CollectiveSpec& spec, Cutting cut)
      : Channelled(spec, cut, spec.ranks),
        rounds_(static_cast<std::uint32_t>(std::bit_width(spec.ranks - 1))) {}

  std::uint32_t sequences() const override { return cut().channels; }
  std::int64_t steps(std::uint32_t /*channel*/) const override {
    return chunks() * 2 * (spec().ranks - 1);
  }

  /// A round sends all of its pieces, and then receives as many.
  Step step(Rank rank, std::uint32_t channel, std::int64_t index) const override {
    const std::int64_t ranks = spec().ranks;
    std::int64_t slot = index % (2 * (ranks - 1));
    std::uint32_t round = 0;
    for (; slot >= 2 * pieces(round); ++round) slot -= 2 * pieces(round);
    const bool sends = slot < pieces(round);
    const std::int64_t behind = slot % pieces(round) + (sends == gathers() ? 0 : distance(round));
    const Transfer transfer{
        peer(rank, round, sends), channel,
        chunk((rank + ranks - behind) % ranks, channel, index / (2 * (ranks - 1)))};
    if (sends) return {.send = transfer};
    return {transfer, !gathers()};
  }

  std::vector<ConnectionTraffic> connections(Rank rank) const override {
    std::vector<ConnectionTraffic> all;
    for (std::uint32_t channel = 0; channel < cut().channels; ++channel) {
      for (std::uint32_t round = 0; round < rounds_; ++round) {
        all.push_back(traffic(peer(rank, round, true), channel, pieces(round)));
      }
    }
    return all;
  }

  /// Through every round of every chunk.
  std::vector<CriticalPath> critical_paths(const HopTime& hop) const override {
    CriticalPath path;
    constexpr std::int64_t kMostChunks = 64;
    for (std::int64_t index = 0; index < std::min(chunks(), kMostChunks) * rounds_; ++index) {
      const auto round = static_cast<std::uint32_t>(index % rounds_);
      path.from = std::exchange(path.to, peer(path.to, round, true));
      const Bytes size = traffic(0, 0).size - cut().chunk * (index / rounds_);
      path.time += hop(path.from,
                       {path.to, std::clamp(size, 0_B, cut().chunk), Bytes::max(), pieces(round)});
    }
    return {path};
  }

 private:
  bool gathers() const { return spec().operation == Operation::all_gather; }
  std::int64_t distance(std::uint32_t round) const {
    return std::int64_t{1} << (gathers() ? round : rounds_ - 1 - round);
  }
  std::int64_t pieces(std::uint32_t round) const {
    return std::min(distance(round), spec().ranks - distance(round));
  }
  Rank peer(Rank rank, std::uint32_t round, bool sends) const {
    const std::int64_t ahead =
        sends == gathers() ? distance(round) : spec().ranks - distance(round);
    return static_cast<Rank>((rank + ahead) % spec().ranks);
  }

  std::uint32_t rounds_;
};

}  // namespace

std::unique_ptr<Schedule> nccl_pat(const CollectiveSpec& spec, Cutting cut) {
  return std::make_unique<Pat>(spec, cut);
}

std::unique_ptr<Schedule> nccl_ring(const Layout& layout, const CollectiveSpec& spec, Cutting cut) {
  return std::make_unique<ServerRing>(layout, spec, cut);
}

std::unique_ptr<Schedule> nccl_chain(const Layout& layout, const CollectiveSpec& spec,
                                     Cutting cut) {
  return std::make_unique<Chain>(layout, spec, cut);
}

std::unique_ptr<Schedule> nccl_tree(const Layout& layout, const CollectiveSpec& spec, Cutting cut) {
  return std::make_unique<ServerTree>(layout, spec, cut);
}

std::unique_ptr<Schedule> nccl_exchange(const CollectiveSpec& spec, Cutting cut) {
  return std::make_unique<Exchange>(spec, cut);
}

std::unique_ptr<Schedule> nccl_shift(const CollectiveSpec& spec, Cutting cut) {
  return std::make_unique<Shift>(spec, cut);
}

}  // namespace weft
