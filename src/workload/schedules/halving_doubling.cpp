// The all-reduce by recursive halving and doubling.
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

  std::vector<ConnectionTraffic> connections(Rank rank) const override {
    std::vector<ConnectionTraffic> all;
    for (std::uint32_t channel = 0; channel < shape_.channels; ++channel) {
      if (has_outside_partner(rank)) {
        all.push_back({rank ^ core_, share(channel).size, Bytes::max(), 1, 1, channel});
      }
      for (Rank distance = 1; rank < core_ && distance < core_; distance *= 2) {
        all.push_back(
            {rank ^ distance, block(0, distance, channel).size, Bytes::max(), 2, 1, channel});
      }
    }
    return all;
  }

  bool moves_together() const override { return false; }

  /// From each rank through one partner at each level, and back.
  std::vector<CriticalPath> critical_paths(const HopTime& hop) const override {
    const auto both_ways = [&hop](Rank rank, Rank partner, Bytes size) {
      return hop(rank, {partner, size}) + hop(partner, {rank, size});
    };
    std::vector<CriticalPath> paths;
    for (Rank origin = 0; origin < shape_.ranks; ++origin) {
      Rank rank = origin % core_;
      Time trip = rank == origin ? Time{} : both_ways(origin, rank, share(0).size);
      const Rank first_partner = rank == origin ? rank ^ core_ / 2 : rank;
      for (Rank distance = core_ / 2; distance > 0; rank ^= distance, distance /= 2) {
        trip += both_ways(rank, rank ^ distance, block(0, distance, 0).size);
      }
      paths.push_back({origin, first_partner, origin, trip});
    }
    return paths;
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
