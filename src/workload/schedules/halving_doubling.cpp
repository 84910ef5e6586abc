#include <bit>

#include "workload/schedule.hpp"

namespace weft {
namespace {

/// Rabenseifner's all-reduce: partners swap halves of what they still own, ever nearer and
/// smaller, and then retrace those steps. Ranks past the largest power of two hand their data to
/// a partner first, and get the result from it last.
class HalvingDoubling final : public Schedule {
 public:
  explicit HalvingDoubling(const CollectiveShape& shape)
      : shape_(shape), core_(std::bit_floor(shape.ranks)), levels_(std::countr_zero(core_)) {}

  std::uint32_t sequences() const override { return shape_.channels; }
  /// Handing in, a send and a receive for each exchange, and handing back.
  std::int64_t steps(std::uint32_t /*channel*/) const override { return 4 * levels_ + 2; }

  Step step(Rank rank, std::uint32_t channel, std::int64_t index) const override {
    if (index == 0 || index + 1 == steps(channel)) return hand_over(rank, channel, index == 0);
    if (rank >= core_) return {};
    const std::int64_t exchange = (index - 1) / 2;
    const bool halving = exchange < levels_;
    const Rank distance = halving ? core_ >> (exchange + 1) : 1U << (exchange - levels_);
    const Rank partner = rank ^ distance;
    if (index % 2 == 1) {
      return {.send = {{partner, channel, block(halving ? partner : rank, distance, channel)}}};
    }
    return {.receive = {{partner, channel, block(halving ? rank : partner, distance, channel)}},
            .reduces = halving};
  }

  std::vector<Rank> peers(Rank rank) const override {
    std::vector<Rank> peers;
    if (has_outside_partner(rank)) peers.insert(peers.end(), shape_.channels, rank ^ core_);
    for (Rank distance = 1; rank < core_ && distance < core_; distance *= 2) {
      peers.insert(peers.end(), shape_.channels, rank ^ distance);
    }
    return peers;
  }

  Bytes least_sent(Rank rank) const override {
    const Bytes exchanged =
        shape_.size / shape_.channels / core_ * shape_.channels * (core_ - 1) * 2;
    return (rank < core_ ? exchanged : 0_B) + (has_outside_partner(rank) ? shape_.size : 0_B);
  }

  /// From rank 0 through one partner at each level, and back.
  Time latency_bound(const HopTime& hop, std::int64_t iterations) const override {
    const Bytes share = shape_.size / shape_.channels;
    Time trip = has_outside_partner(0) ? hop(core_, 0, share) + hop(0, core_, share) : Time{};
    for (Rank rank = 0, distance = core_ / 2; distance > 0; rank ^= distance, distance /= 2) {
      const Bytes size = share / core_ * distance;
      trip += hop(rank, rank ^ distance, size) + hop(rank ^ distance, rank, size);
    }
    return trip * iterations;
  }

 private:
  bool has_outside_partner(Rank rank) const { return (rank ^ core_) < shape_.ranks; }
  Extent share(std::uint32_t channel) const {
    return shape_.whole().part(channel, shape_.channels);
  }

  /// The pieces of the `length` ranks around `owner`.
  Extent block(Rank owner, Rank length, std::uint32_t channel) const {
    const Rank first = owner & ~(length - 1);
    const Bytes from = share(channel).part(first, core_).offset;
    return {from, share(channel).part(first + length, core_).offset - from};
  }

  Step hand_over(Rank rank, std::uint32_t channel, bool inwards) const {
    if (!has_outside_partner(rank)) return {};
    const Transfer all{rank ^ core_, channel, share(channel)};
    return inwards == (rank >= core_) ? Step{.send = all}
                                      : Step{.receive = all, .reduces = inwards};
  }

  CollectiveShape shape_;
  Rank core_;
  std::int64_t levels_;
};

}  // namespace

std::unique_ptr<Schedule> halving_doubling_schedule(const CollectiveShape& shape) {
  return std::make_unique<HalvingDoubling>(shape);
}

}  // namespace weft
