// The all-to-all: every rank posts a piece to every other at once, starting with the next.
#include "workload/schedule.hpp"

namespace weft {
namespace {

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

  std::vector<ConnectionTraffic> connections(Rank rank) const override {
    std::vector<ConnectionTraffic> all;
    for (std::uint32_t channel = 0; channel < shape_.channels; ++channel) {
      const Bytes size = shape_.least_share(shape_.ranks, channel);
      for (Rank peer = 0; peer < shape_.ranks; ++peer) {
        if (peer != rank) all.push_back({.peer = peer, .size = size, .stream = channel});
      }
    }
    return all;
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
