#include "control/link_health.hpp"

namespace weft {

bool LinkHealth::set(const End& end, Time now, const PortCondition& condition) {
  State& state = ends_[end];
  state.ber = condition.up ? condition.ber : 0;
  if (state.ber > 0 && !state.fec) {
    state.fec.emplace(graph_.links()[end.first].cable.rate, seed_.of(end.first).of(end.second));
  }
  if (state.fec) state.fec->set_odds(now, codeword_odds(state.ber, condition.burst));
  if (state.up && !condition.up) ++state.downs;
  return std::exchange(state.up, condition.up) != condition.up;
}

std::vector<std::pair<LinkHealth::End, FecCounts>> LinkHealth::read_fec(Time now) {
  std::vector<std::pair<End, FecCounts>> counts;
  for (auto& [end, state] : ends_) {
    if (state.fec) counts.emplace_back(end, state.fec->read(now));
  }
  return counts;
}

Time LinkHealth::alarm_time(const End& end, Time now, const DrainPolicy& policy) const {
  const State& state = ends_.at(end);
  if (policy.ber && state.ber >= *policy.ber) return now;
  if (policy.flaps && state.downs >= *policy.flaps) return now;
  if (!policy.uncorrectable || !state.fec) return kNever;
  return std::max(state.fec->when_uncorrectable_reach(*policy.uncorrectable), now);
}

}  // namespace weft
