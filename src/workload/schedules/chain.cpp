#include "workload/schedule.hpp"

namespace weft {
namespace {

/// A broadcast along the ring, chunk by chunk, from the root to the rank before it.
class Chain final : public Schedule {
 public:
  Chain(const CollectiveShape& shape, Rank root) : shape_(shape), root_(root) {}

  std::uint32_t sequences() const override { return shape_.channels; }
  std::int64_t steps(std::uint32_t channel) const override {
    return divide_up(share(channel).size.count(), kPipelineChunk.count());
  }

  Step step(Rank rank, std::uint32_t channel, std::int64_t index) const override {
    const Extent extent = share(channel).stretch(index, kPipelineChunk);
    Step step;
    if (rank != root_) step.receive = {(rank + shape_.ranks - 1) % shape_.ranks, channel, extent};
    if (!is_last(rank)) step.send = {next(rank), channel, extent};
    return step;
  }

  std::vector<Rank> peers(Rank rank) const override {
    std::vector<Rank> peers(is_last(rank) ? 0 : shape_.channels, next(rank));
    return peers;
  }
  Bytes least_sent(Rank rank) const override { return is_last(rank) ? 0_B : shape_.size; }

  /// The root need not wait for the last rank, so iterations overlap and the chain counts once.
  Time latency_bound(const HopTime& hop, std::int64_t /*iterations*/) const override {
    const Bytes chunk = std::min(kPipelineChunk, shape_.size / shape_.channels);
    Time chain;
    for (Rank rank = root_; !is_last(rank); rank = next(rank)) {
      chain += hop(rank, next(rank), chunk);
    }
    return chain;
  }

 private:
  Rank next(Rank rank) const { return (rank + 1) % shape_.ranks; }
  bool is_last(Rank rank) const { return next(rank) == root_; }
  Extent share(std::uint32_t channel) const {
    return shape_.whole().part(channel, shape_.channels);
  }

  CollectiveShape shape_;
  Rank root_;
};

}  // namespace

std::unique_ptr<Schedule> chain_schedule(const CollectiveShape& shape, Rank root) {
  return std::make_unique<Chain>(shape, root);
}

}  // namespace weft
