// NVLS, the NVLS tree and SHARP. Each channel's share has a head in every server. The other ranks
// scatter to the head and gather from it, and in between the heads add up across the network.
#include <algorithm>

#include "workload/nccl/steps.hpp"

namespace weft {
namespace {

/// One sequence scatters and one gathers. Each round of channels, in which a rank heads at most
/// one, has two more: towards the sum, and back from it.
class Headed final : public Schedule {
 public:
  Headed(const Layout& layout, const CollectiveSpec& spec, Cutting cut, Across across)
      : layout_(layout),
        spec_(spec),
        cut_(cut),
        across_(across),
        parts_(spec.is_in_pieces() ? spec.ranks : cut.channels),
        chunks_(divide_up(divide_up(spec.size.count(), parts_), cut.chunk.count())) {}

  std::uint32_t sequences() const override {
    return 2 + 2 * static_cast<std::uint32_t>(divide_up(parts_, layout_.least_gpus()));
  }
  std::int64_t steps(std::uint32_t sequence) const override { return chunks_ * slots(sequence); }

  Step step(Rank rank, std::uint32_t sequence, std::int64_t index) const override {
    const auto slot = static_cast<std::uint32_t>(index % slots(sequence));
    const std::int64_t chunk = index / slots(sequence);
    if (sequence < 2) return member_step(rank, sequence == 0, slot, chunk);
    const std::optional<std::uint32_t> channel = headed_by(rank, sequence / 2 - 1);
    if (!channel) return {};
    return sequence % 2 == 0 ? step_to_sum(rank, *channel, slot, chunk)
                             : step_from_sum(rank, *channel, slot, chunk);
  }

  std::vector<ConnectionTraffic> connections(Rank rank) const override {
    std::vector<ConnectionTraffic> all;
    const std::uint32_t server = layout_.server_of(rank);
    for (std::uint32_t channel = 0; channel < parts_; ++channel) {
      const std::uint32_t round = round_of(channel);
      if (head(server, channel) != rank) {
        if (scatters()) all.push_back(traffic(head(server, channel), channel, 2 * round));
        continue;
      }
      for (std::uint32_t depth = 1; gathers() && depth < layout_.gpus_in(server); ++depth) {
        all.push_back(traffic(layout_.at_depth(server, depth, channel), channel, 2 * round + 1));
      }
      if (const std::optional<Rank> up = parent(rank, channel)) {
        all.push_back(traffic(*up, channel, round));
      }
      for (std::uint32_t slot = 0; slot < kChildren; ++slot) {
        if (const std::optional<Rank> down = child(rank, channel, slot)) {
          all.push_back(traffic(*down, channel, round));
        }
      }
    }
    return all;
  }

  /// Along the first channel.
  std::vector<CriticalPath> critical_paths(const HopTime& hop) const override {
    if (spec_.is_in_pieces()) return {};
    const ConnectionTraffic share = traffic(0, 0, 0);
    if (across_ != Across::switches) return tree_paths(first_tree(), share.size, cut_.chunk, hop);
    const Rank origin = layout_.at_depth(0, layout_.gpus_in(0) - 1, 0);
    const Rank first = head(0, 0);
    const Time begun =
        origin == first ? Time{} : hop(origin, {first, std::min(share.size, cut_.chunk)});
    std::vector<CriticalPath> paths;
    for (Rank rank = 0; rank < spec_.ranks; ++rank) {
      const Rank own = head(layout_.server_of(rank), 0);
      const Time summed = begun + hop(first, traffic(first, 0, 0));
      if (own != rank) paths.push_back({origin, own, rank, summed + hop(own, {rank, 0_B})});
    }
    return paths;
  }

 private:
  static constexpr std::uint32_t kChildren = 2;

  bool scatters() const { return spec_.operation != Operation::all_gather; }
  bool gathers() const { return spec_.operation != Operation::reduce_scatter; }
  std::uint32_t others() const { return layout_.most_gpus() - 1; }
  std::uint32_t round_of(std::uint32_t channel) const { return channel / layout_.least_gpus(); }
  Rank head(std::uint32_t server, std::uint32_t channel) const {
    return layout_.at_depth(server, 0, channel);
  }

  std::int64_t slots(std::uint32_t sequence) const {
    if (sequence < 2) return parts_;
    const std::uint32_t handing_out = kChildren + others();
    if (sequence % 2 == 0) return 2 * handing_out + 1;
    return across_ == Across::nothing ? 0 : handing_out + 1;
  }

  std::optional<std::uint32_t> headed_by(Rank rank, std::uint32_t round) const {
    const std::uint32_t first = round * layout_.least_gpus();
    const std::uint32_t channel = first + layout_.depth(rank, first);
    return channel < parts_ && round_of(channel) == round ? std::optional(channel) : std::nullopt;
  }

  /// A head whose sum the switches make sends to itself.
  std::optional<Rank> parent(Rank rank, std::uint32_t channel) const {
    if (across_ != Across::tree) {
      return across_ == Across::switches ? std::optional(rank) : std::nullopt;
    }
    const std::optional<Rank> server = layout_.tree_node(layout_.server_of(rank), channel).parent;
    return server ? std::optional(head(*server, channel)) : std::nullopt;
  }

  std::optional<Rank> child(Rank rank, std::uint32_t channel, std::uint32_t slot) const {
    if (across_ != Across::tree) return std::nullopt;
    const std::vector<Rank>& servers = layout_.tree_node(layout_.server_of(rank), channel).children;
    return slot < servers.size() ? std::optional(head(servers[slot], channel)) : std::nullopt;
  }

  /// Where each rank has a piece of its own, it heads that.
  Extent share(std::uint32_t channel) const {
    return Extent{0_B, spec_.size}.part(spec_.is_in_pieces() ? head(0, channel) : channel, parts_);
  }
  ConnectionTraffic traffic(Rank peer, std::uint32_t channel, std::uint32_t stream) const {
    return {peer, share(channel).size, cut_.chunk, 1, 1, stream};
  }
  std::optional<Transfer> with(std::optional<Rank> peer, std::uint32_t channel,
                               std::uint32_t stream, std::int64_t chunk) const {
    if (!peer) return std::nullopt;
    return Transfer{*peer, stream, share(channel).stretch(chunk, cut_.chunk)};
  }

  /// Each rank begins with its neighbour, so that no two send to one head at once.
  Step member_step(Rank rank, bool is_scatter, std::uint32_t slot, std::int64_t chunk) const {
    const std::uint32_t place = layout_.depth(rank, 0) % parts_;
    const std::uint32_t channel =
        (is_scatter ? place + 1 + slot : place + parts_ - 1 - slot) % parts_;
    const Rank peer = head(layout_.server_of(rank), channel);
    if (peer == rank || !(is_scatter ? scatters() : gathers())) return {};
    const std::uint32_t stream = 2 * round_of(channel);
    if (is_scatter) return {.send = with(peer, channel, stream, chunk)};
    return {.receive = with(peer, channel, stream + 1, chunk)};
  }

  /// A head's slots are for its children, and then for its server's other ranks.
  std::optional<Transfer> with_follower(Rank rank, std::uint32_t channel, std::uint32_t slot,
                                        std::int64_t chunk, bool is_send) const {
    const std::uint32_t round = round_of(channel);
    if (slot < kChildren) return with(child(rank, channel, slot), channel, round, chunk);
    const std::uint32_t server = layout_.server_of(rank);
    const std::uint32_t gpus = layout_.gpus_in(server);
    const std::uint32_t distance = slot - kChildren + 1;
    if (distance >= gpus || !(is_send ? gathers() : scatters())) return std::nullopt;
    return with(layout_.at_depth(server, is_send ? distance : gpus - distance, channel), channel,
                2 * round + (is_send ? 1 : 0), chunk);
  }

  /// The root turns each chunk round.
  Step step_to_sum(Rank rank, std::uint32_t channel, std::uint32_t slot, std::int64_t chunk) const {
    const std::uint32_t followers = kChildren + others();
    if (slot < followers) return {with_follower(rank, channel, slot, chunk, false), true};
    const std::optional<Rank> up = parent(rank, channel);
    if (slot == followers) return {.send = with(up, channel, round_of(channel), chunk)};
    if (up) return {};
    return {.send = with_follower(rank, channel, slot - followers - 1, chunk, true)};
  }

  Step step_from_sum(Rank rank, std::uint32_t channel, std::uint32_t slot,
                     std::int64_t chunk) const {
    const std::optional<Rank> up = parent(rank, channel);
    if (!up) return {};
    if (slot == 0) return {.receive = with(up, channel, round_of(channel), chunk)};
    return {.send = with_follower(rank, channel, slot - 1, chunk, true)};
  }

  Tree first_tree() const {
    Tree tree(spec_.ranks);
    for (Rank rank = 0; rank < spec_.ranks; ++rank) {
      const Rank own = head(layout_.server_of(rank), 0);
      tree[rank].parent = own == rank ? parent(rank, 0) : own;
      if (const std::optional<Rank> up = tree[rank].parent) tree[*up].children.push_back(rank);
    }
    return tree;
  }

  const Layout& layout_;
  CollectiveSpec spec_;
  Cutting cut_;
  Across across_;
  std::uint32_t parts_;
  std::int64_t chunks_;
};

}  // namespace

std::unique_ptr<Schedule> nccl_headed(const Layout& layout, const CollectiveSpec& spec, Cutting cut,
                                      Across across) {
  return std::make_unique<Headed>(layout, spec, cut, across);
}

}  // namespace weft
