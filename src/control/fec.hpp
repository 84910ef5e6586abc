// RS(544,514) over ten-bit symbols, as statistics: no codeword is ever simulated.
#pragma once

#include <array>

#include "core/units.hpp"

namespace weft {

inline constexpr std::size_t kCorrectableSymbols = 15;

/// The raw BER of a healthy optic.
inline constexpr double kHealthyBer = 1e-8;

/// What becomes of one codeword.
struct CodewordOdds {
  std::array<double, kCorrectableSymbols + 1> with_errors{};  ///< by the number of bad symbols
  double uncorrectable = 0;
};

/// `burst` is the chance that an error runs on into the next symbol.
CodewordOdds codeword_odds(double ber, double burst);

/// A link carries them whether it is busy or idle.
double codewords_in(Time time, Rate rate);

/// How many codewords must all be correctable for a frame to survive: its own, and those that are
/// interleaved with them.
double codewords_under(Bytes frame, Rate rate);

}  // namespace weft
