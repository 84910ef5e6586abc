// The FEC counters of one receiving port.
#pragma once

#include <array>

#include "control/fec.hpp"
#include "core/poisson_clock.hpp"

namespace weft {

struct FecCounts {
  std::array<std::int64_t, kCorrectableSymbols + 1> with_errors{};  ///< from 1
  std::int64_t uncorrectable = 0;

  std::int64_t corrected() const;
  /// Nearly every bad symbol has one bad bit.
  std::int64_t corrected_bits() const;
};

/// They follow from the link's BER over time alone, so they cost the packets nothing. Times never
/// fall from one call to the next.
class FecCounter {
 public:
  FecCounter(Rate rate, Seed seed);

  void set_odds(Time now, const CodewordOdds& odds);
  FecCounts read(Time now);
  /// At the present odds. kNever if that is past weft's clock.
  Time when_uncorrectable_reach(std::int64_t count) const;

 private:
  struct Tally {
    double odds = 0;
    double expected = 0;  ///< by `since_`
    PoissonClock clock;
  };

  Rate rate_;
  Time since_;
  std::array<Tally, kCorrectableSymbols + 1> tallies_;  // the uncorrectable ones first
};

}  // namespace weft
