#include "control/fec_counter.hpp"

#include <numeric>

#include "core/limits.hpp"

namespace weft {

std::int64_t FecCounts::corrected() const {
  return std::accumulate(with_errors.begin(), with_errors.end(), std::int64_t{0});
}

std::int64_t FecCounts::corrected_bits() const {
  std::int64_t bits = 0;
  for (std::size_t k = 1; k < with_errors.size(); ++k) {
    bits += static_cast<std::int64_t>(k) * with_errors[k];
  }
  return bits;
}

FecCounter::FecCounter(Rate rate, Seed seed) : rate_(rate) {
  for (std::size_t k = 0; k < tallies_.size(); ++k) tallies_[k].clock = PoissonClock(seed.of(k));
}

void FecCounter::set_odds(Time now, const CodewordOdds& odds) {
  const double codewords = codewords_in(now - std::exchange(since_, now), rate_);
  for (std::size_t k = 0; k < tallies_.size(); ++k) {
    tallies_[k].expected += codewords * tallies_[k].odds;
    tallies_[k].odds = k == 0 ? odds.uncorrectable : odds.with_errors[k];
  }
}

FecCounts FecCounter::read(Time now) {
  const double codewords = codewords_in(now - since_, rate_);
  FecCounts counts;
  for (std::size_t k = 0; k < tallies_.size(); ++k) {
    Tally& tally = tallies_[k];
    (k == 0 ? counts.uncorrectable : counts.with_errors[k]) =
        tally.clock.count(tally.expected + codewords * tally.odds);
  }
  return counts;
}

Time FecCounter::when_uncorrectable_reach(std::int64_t count) const {
  const Tally& lost = tallies_[0];
  const double missing = lost.clock.reaches(count) - lost.expected;
  if (missing <= 0) return since_;
  const double in_all_time = codewords_in(limits::kHorizon, rate_) * lost.odds;
  return missing < in_all_time ? since_ + limits::kHorizon.scaled(missing / in_all_time) + 1_ps
                               : kNever;
}

}  // namespace weft
