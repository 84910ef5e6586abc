// The ring for all-reduce, all-gather and reduce-scatter.
#include <numeric>

#include "workload/schedule.hpp"

namespace weft {
namespace {

/// NCCL takes 2 MiB of every rank's piece round the ring at a time, as two slices. While one
/// slice is on its way the link carries the other.
constexpr Bytes kSlice = 1_MiB;
constexpr std::int64_t kSlicesPerLoop = 2;

/// In hop j of 2(n - 1), rank i sends piece i - 1 - j. The first n - 1 hops reduce and the
/// others copy.
class Ring final : public Schedule {
 public:
  Ring(const CollectiveShape& shape, RingPhases phases, double hop_share)
      : shape_(shape),
        ranks_(shape.ranks),
        piece_(shape.size / ranks_),
        first_hop_(phases == RingPhases::all_gather ? ranks_ - 1 : 0),
        hops_(share_of_hops((ranks_ - 1) * (phases == RingPhases::both ? 2 : 1), hop_share)),
        slices_(divide_up(divide_up(shape.size.count(), ranks_ * shape.channels), kSlice.count())) {
  }

  std::uint32_t sequences() const override { return shape_.channels; }
  std::int64_t steps(std::uint32_t /*channel*/) const override { return slices_ * (hops_ + 1); }

  Step step(Rank rank, std::uint32_t channel, std::int64_t index) const override {
    const auto [turn, slice] = place_of(index);
    const std::int64_t hop = first_hop_ + turn;
    // A rank passes on the very slice that it has just received.
    std::int64_t piece = rank - hop - 1;
    while (piece < 0) piece += ranks_;
    const Extent extent = share(piece, channel).stretch(slice, kSlice);
    Step step{.reduces = hop < ranks_};
    if (turn > 0) step.receive = {(rank == 0 ? shape_.ranks : rank) - 1, channel, extent};
    if (turn < hops_) step.send = {next(rank), channel, extent};
    return step;
  }

  std::vector<ConnectionTraffic> connections(Rank rank) const override {
    std::vector<ConnectionTraffic> all;
    for (std::uint32_t channel = 0; channel < shape_.channels; ++channel) {
      all.push_back({next(rank), shape_.least_share(ranks_, channel), kSlice, hops_, 1, channel});
    }
    return all;
  }

  /// Each loop's first slice.
  std::vector<CriticalPath> critical_paths(const HopTime& hop) const override {
    std::vector<Rank> ring(shape_.ranks);
    std::iota(ring.begin(), ring.end(), 0);
    auto loops =
        ConnectionTraffic{0, shape_.least_share(ranks_, 0), kSlice * kSlicesPerLoop}.messages();
    for (auto& loop : loops) loop.size = std::min(loop.size, kSlice);
    return ring_paths(ring, hops_, loops, hop);
  }

 private:
  Rank next(Rank rank) const { return rank + 1 == shape_.ranks ? 0 : rank + 1; }
  /// A step's turn and slice. Large rings have small pieces, and for those it need not divide.
  std::pair<std::int64_t, std::int64_t> place_of(std::int64_t index) const {
    if (slices_ == 1) return {index, 0};
    const std::int64_t first_slice = index / (kSlicesPerLoop * (hops_ + 1)) * kSlicesPerLoop;
    const std::int64_t slices_in_loop = std::min(kSlicesPerLoop, slices_ - first_slice);
    const std::int64_t in_loop = index - first_slice * (hops_ + 1);
    return {in_loop / slices_in_loop, first_slice + in_loop % slices_in_loop};
  }
  Extent share(std::int64_t piece, std::uint32_t channel) const {
    const Extent extent = piece_ * ranks_ == shape_.size ? Extent{piece_ * piece, piece_}
                                                         : shape_.whole().part(piece, ranks_);
    return shape_.channels == 1 ? extent : extent.part(channel, shape_.channels);
  }

  CollectiveShape shape_;
  std::int64_t ranks_;
  Bytes piece_;  // rounded down
  std::int64_t first_hop_;
  std::int64_t hops_;
  std::int64_t slices_;
};

}  // namespace

std::unique_ptr<Schedule> ring_schedule(const CollectiveShape& shape, RingPhases phases,
                                        double hop_share) {
  return std::make_unique<Ring>(shape, phases, hop_share);
}

std::vector<CriticalPath> ring_paths(const std::vector<Rank>& ring, std::int64_t hops,
                                     const std::array<ConnectionTraffic::Messages, 2>& loops,
                                     const HopTime& hop) {
  const std::int64_t ranks = std::ssize(ring);
  const auto at = [&](std::int64_t place) { return ring[static_cast<std::size_t>(place % ranks)]; };
  std::vector<CriticalPath> paths(ring.size());
  std::int64_t travelled = 0;
  for (const auto& [size, count] : loops) {
    if (count == 0) continue;
    std::vector<Time> from_start(1);
    for (std::int64_t place = 0; place < ranks; ++place) {
      from_start.push_back(from_start.back() + hop(at(place), {at(place + 1), size}));
    }
    const auto time_to = [&](std::int64_t place) {
      return from_start.back() * (place / ranks) +
             from_start[static_cast<std::size_t>(place % ranks)];
    };
    for (std::int64_t origin = 0; origin < ranks; ++origin) {
      const std::int64_t end = origin + travelled + count * hops;
      CriticalPath& path = paths[at(origin)];
      path = {at(origin), at(end - 1), at(end),
              path.time + time_to(end) - time_to(origin + travelled)};
    }
    travelled += count * hops;
  }
  return paths;
}

}  // namespace weft
