#include "core/fifo.hpp"
#include "nic/spray/sprays.hpp"

namespace weft {
namespace {

/// REPS: a value that came back without a mark is used again, and otherwise a fresh one is tried.
class Recycling final : public Spray {
 public:
  explicit Recycling(const EntropyCycle& cycle) : cycle_(cycle) {}

  std::uint32_t next() override {
    return good_.empty() ? cycle_.value(cycle_.next_index()) : good_.pop_front();
  }

  void on_echo(std::uint32_t entropy, Echo echo) override {
    constexpr std::size_t kRing = 8;
    if (echo != Echo::clear) return;
    if (good_.size() == kRing) good_.pop_front();
    good_.push_back(entropy);
  }

 private:
  EntropyCycle cycle_;
  Fifo<std::uint32_t> good_;
};

}  // namespace

std::unique_ptr<Spray> recycling_spray(const EntropyCycle& cycle) {
  return std::make_unique<Recycling>(cycle);
}

}  // namespace weft
