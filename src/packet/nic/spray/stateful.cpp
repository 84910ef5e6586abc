// Sprays by the states that MRC keeps for each entropy value.
#include <vector>

#include "core/fifo.hpp"
#include "packet/nic/spray/sprays.hpp"

namespace weft {
namespace {

/// MRC's states for each entropy value. A mark or a trim has it passed over once. A loss retires
/// it until enough probes in a row have been answered.
class Stateful final : public Spray {
 public:
  Stateful(const EntropyCycle& cycle, const RetestPolicy& retest)
      : cycle_(cycle), retest_(retest) {}

  std::uint32_t next() override {
    std::uint32_t index = cycle_.next_index();
    for (; !entries_.empty() && entries_[index].state != State::good; index = cycle_.next_index()) {
      if (entries_[index].state == State::skip) entries_[index].state = State::good;
    }
    return cycle_.value(index);
  }

  void on_echo(std::uint32_t entropy, Echo echo) override {
    if (entries_.empty() && echo == Echo::clear) return;
    Entry& entry = entry_of(entropy);
    if (entry.state == State::assumed_bad) {
      if (!std::exchange(entry.tested, false) || ++entry.answers < retest_.answers) return;
      entry.state = State::good;
      --retired_;
      plan_test();
    }
    if (echo != Echo::clear) entry.state = State::skip;
  }

  void on_lost(Time now, std::uint32_t entropy) override {
    Entry& entry = entry_of(entropy);
    if (entry.state == State::assumed_bad) return;
    // With none left there is no better guess than to try them all again.
    if (++retired_ == cycle_.count()) return forget();
    entry = {.state = State::assumed_bad};
    list_test(now, entropy);
  }

  void forget() override {
    entries_.clear();
    tests_ = {};
    retired_ = 0;
    next_test_ = kNever;
  }

  std::uint32_t take_test(Time now) override {
    const std::uint32_t entropy = tests_.pop_front().entropy;
    Entry& entry = entry_of(entropy);
    if (std::exchange(entry.tested, true)) entry.answers = 0;  // the last probe went unanswered
    list_test(now, entropy);
    return entropy;
  }

 private:
  enum class State : std::uint8_t { good, skip, assumed_bad };
  struct Entry {
    State state = State::good;
    bool tested = false;
    std::uint8_t answers = 0;
    Time test_at = {};
  };
  struct Test {
    Time at;
    std::uint32_t entropy = 0;
  };

  /// A connection that never meets trouble keeps no table.
  Entry& entry_of(std::uint32_t entropy) {
    entries_.resize(cycle_.count());
    return entries_[cycle_.index(entropy)];
  }

  void list_test(Time now, std::uint32_t entropy) {
    tests_.push_back({entry_of(entropy).test_at = now + retest_.period, entropy});
    plan_test();
  }

  void plan_test() {
    const auto is_void = [this](const Test& test) {
      const Entry& entry = entry_of(test.entropy);
      return entry.state != State::assumed_bad || entry.test_at != test.at;
    };
    while (!tests_.empty() && is_void(tests_.front())) tests_.pop_front();
    next_test_ = tests_.empty() ? kNever : tests_.front().at;
  }

  EntropyCycle cycle_;
  RetestPolicy retest_;
  std::uint32_t retired_ = 0;
  std::vector<Entry> entries_;
  Fifo<Test> tests_;
};

}  // namespace

std::unique_ptr<Spray> stateful_spray(const EntropyCycle& cycle, const RetestPolicy& retest) {
  return std::make_unique<Stateful>(cycle, retest);
}

}  // namespace weft
