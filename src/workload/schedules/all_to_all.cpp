#include "workload/schedule.hpp"

namespace weft {
namespace {

/// Every rank posts a piece to every other at once, starting with the rank after it.
class AllToAll final : public Schedule {
 public:
  explicit AllToAll(const CollectiveShape& shape) : shape_(shape), others_(shape.ranks - 1) {}

  std::uint32_t sequences() const override { return shape_.channels; }
  std::int64_t steps(std::uint32_t /*channel*/) const override { return 2 * others_; }

  Step step(Rank rank, std::uint32_t channel, std::int64_t index) const override {
    const auto peer = static_cast<Rank>((rank + 1 + index % others_) % shape_.ranks);
    Extent extent = shape_.whole().part(peer, shape_.ranks).part(channel, shape_.channels);
    if (index < others_) return {.send = {{peer, channel, extent}}};
    extent.offset += shape_.size;
    return {.receive = {{peer, channel, extent}}};
  }

  std::vector<Rank> peers(Rank rank) const override {
    std::vector<Rank> peers;
    for (Rank peer = 0; peer < shape_.ranks; ++peer) {
      peers.insert(peers.end(), peer == rank ? 0 : shape_.channels, peer);
    }
    return peers;
  }
  Bytes least_sent(Rank /*rank*/) const override { return shape_.size / shape_.ranks * others_; }

  Time latency_bound(const HopTime& hop, std::int64_t /*iterations*/) const override {
    return hop(0, shape_.ranks - 1, shape_.size / shape_.ranks / shape_.channels);
  }

 private:
  CollectiveShape shape_;
  std::int64_t others_;
};

}  // namespace

std::unique_ptr<Schedule> all_to_all_schedule(const CollectiveShape& shape) {
  return std::make_unique<AllToAll>(shape);
}

}  // namespace weft
