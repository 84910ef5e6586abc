#include "control/fec.hpp"

#include <algorithm>
#include <cmath>

namespace weft {
namespace {

constexpr std::size_t kSymbols = 544;
constexpr double kSymbolBits = 10;
constexpr Bytes kCodewordPayload = 640_B;

using SymbolOdds = std::array<double, kSymbols + 1>;

SymbolOdds independent_errors(double symbol_error) {
  SymbolOdds odds{};
  odds[0] = std::exp(kSymbols * std::log1p(-symbol_error));
  for (std::size_t k = 1; k <= kSymbols; ++k) {
    odds[k] = odds[k - 1] * static_cast<double>(kSymbols + 1 - k) / static_cast<double>(k) *
              symbol_error / (1 - symbol_error);
  }
  return odds;
}

/// Poisson events of geometric length, by Panjer's recursion with its sums carried along.
SymbolOdds burst_errors(double symbol_error, double burst) {
  const double events = kSymbols * symbol_error * (1 - burst);
  SymbolOdds odds{};
  odds[0] = std::exp(-events);
  double plain = 0;
  double weighted = 0;
  for (std::size_t k = 1; k <= kSymbols; ++k) {
    weighted = odds[k - 1] + burst * (weighted + plain);
    plain = odds[k - 1] + burst * plain;
    odds[k] = events * (1 - burst) * weighted / static_cast<double>(k);
  }
  return odds;
}

}  // namespace

CodewordOdds codeword_odds(double ber, double burst) {
  // Past this every codeword is lost anyway, and the odds of a clean one would underflow.
  constexpr double kWorstBer = 0.05;
  const double symbol_error = -std::expm1(kSymbolBits * std::log1p(-std::min(ber, kWorstBer)));
  const SymbolOdds all =
      burst > 0 ? burst_errors(symbol_error, burst) : independent_errors(symbol_error);
  CodewordOdds odds;
  double head = 0;
  double tail = 0;
  for (std::size_t k = 0; k <= kSymbols; ++k) {
    if (k <= kCorrectableSymbols) odds.with_errors[k] = all[k];
    (k <= kCorrectableSymbols ? head : tail) += all[k];
  }
  // One less the head would round to 0 on a healthy link.
  odds.uncorrectable = head < 0.5 ? 1 - head : tail;
  return odds;
}

double codewords_in(Time time, Rate rate) {
  return time / 1_s * rate.real() / 8 / kCodewordPayload.real();
}

double codewords_under(Bytes frame, Rate rate) {
  const double interleave = rate >= 800_Gbps ? 4 : rate >= 200_Gbps ? 2 : 1;
  return interleave + frame / kCodewordPayload;
}

}  // namespace weft
