#include "packet/link/impairment.hpp"

#include "control/fec.hpp"

namespace weft {

void Impairment::set(const PortCondition& condition) {
  loss_ = condition.loss;
  random_ = condition.seed.stream();
  hazard_ = 0;
  if (condition.ber == 0) return;
  hazard_ = -std::log1p(-codeword_odds(condition.ber, condition.burst).uncorrectable);
  until_next_error_ = random_.exponential();
}

bool Impairment::loses(const Packet& packet, Rate rate) {
  if (hazard_ > 0 && (until_next_error_ -= hazard_ * codewords_under(packet.size(), rate)) < 0) {
    until_next_error_ = random_.exponential();
    ++counters.crc_errors;
    return true;
  }
  return loss_ > 0 && random_.chance(loss_);
}

}  // namespace weft
