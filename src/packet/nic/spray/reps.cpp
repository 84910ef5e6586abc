// Sprays by recycling the entropy values that came back unmarked.
#include "core/fifo.hpp"
#include "packet/nic/spray/sprays.hpp"

namespace weft {
namespace {

/// REPS: a value that came back without a mark is used again, and otherwise a fresh one is tried.
/// With penalties, as in htsim's `mixed`, fresh ones that met trouble are passed over for a while.
class Recycling final : public Spray {
 public:
  Recycling(const EntropyCycle& cycle, bool penalises)
      : cycle_(cycle), penalties_(penalises ? cycle.count() : 0) {}

  std::uint32_t next() override {
    if (!good_.empty()) return good_.pop_front();
    std::uint32_t index = cycle_.next_index();
    if (!penalties_.empty() && penalties_[index] > 0) {
      --penalties_[index];
      for (std::uint32_t tries = 0; tries < cycle_.count(); ++tries) {
        index = cycle_.next_index();
        if (penalties_[index] == 0) break;
      }
    }
    return cycle_.value(index);
  }

  void on_echo(std::uint32_t entropy, Echo echo) override {
    constexpr std::size_t kRing = 8;
    if (echo != Echo::clear) return penalise(entropy, echo == Echo::marked ? 1 : 4);
    if (good_.size() == kRing) good_.pop_front();
    good_.push_back(entropy);
  }
  void on_lost(Time /*now*/, std::uint32_t entropy) override { penalise(entropy, kMostPenalty); }

 private:
  static constexpr int kMostPenalty = 15;

  void penalise(std::uint32_t entropy, int amount) {
    if (penalties_.empty()) return;
    std::uint8_t& penalty = penalties_[cycle_.index(entropy)];
    penalty = static_cast<std::uint8_t>(std::min(penalty + amount, kMostPenalty));
  }

  EntropyCycle cycle_;
  Fifo<std::uint32_t> good_;
  std::vector<std::uint8_t> penalties_;
};

}  // namespace

std::unique_ptr<Spray> recycling_spray(const EntropyCycle& cycle, bool penalises) {
  return std::make_unique<Recycling>(cycle, penalises);
}

}  // namespace weft
