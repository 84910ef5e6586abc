#include "studies/availability/goodput.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

namespace weft {
namespace {

double death_rate(const std::vector<Hazard>& hazards) {
  double rate = 0;
  for (const Hazard& hazard : hazards) rate += hazard.fatal_rate;
  return rate;
}

/// The share of the running time that each hazard takes by stalls and slowdowns. Spells overlap at
/// random, and a job is then as slow as the worst of them makes it.
std::vector<double> survived_shares(const std::vector<Hazard>& hazards) {
  struct Spells {
    std::size_t hazard = 0;
    double at_once = 0;  ///< how many are under way, on average
  };
  std::map<double, std::vector<Spells>, std::greater<>> by_loss;
  for (std::size_t i = 0; i < hazards.size(); ++i) {
    by_loss[1].push_back({i, hazards[i].survived_rate * hazards[i].stall});
    by_loss[hazards[i].loss].push_back({i, hazards[i].survived_rate * hazards[i].slowed});
  }
  std::vector<double> shares(hazards.size());
  double untouched = 1;
  for (const auto& [loss, all] : by_loss) {
    double at_once = 0;
    for (const Spells& spells : all) at_once += spells.at_once;
    if (at_once == 0) continue;
    const double covered = -std::expm1(-at_once) * untouched;
    for (const Spells& spells : all) {
      shares[spells.hazard] += loss * covered * spells.at_once / at_once;
    }
    untouched -= covered;
  }
  return shares;
}

}  // namespace

double best_interval(const std::vector<Hazard>& hazards, double checkpoint, double longest) {
  const double rate = death_rate(hazards);
  return rate > 0 ? std::min(std::sqrt(2 * checkpoint / rate), longest) : longest;
}

Goodput expected_goodput(const std::vector<Hazard>& hazards, double interval, double checkpoint) {
  const double rate = death_rate(hazards);
  const double stretch = interval + checkpoint;
  double downtime = 0;
  for (const Hazard& hazard : hazards) {
    if (hazard.fatal_rate > 0) downtime += hazard.downtime * hazard.fatal_rate / rate;
  }
  // The mean time to get one stretch done, where a failure can also strike during a restart.
  const double needed =
      rate > 0 ? std::exp(rate * downtime) * std::expm1(rate * stretch) / rate : stretch;
  const double working = interval / needed;
  Goodput goodput{working, interval, checkpoint / needed, survived_shares(hazards)};
  for (std::size_t i = 0; i < hazards.size(); ++i) {
    goodput.lost[i] *= working;
    goodput.share -= goodput.lost[i];
    if (hazards[i].fatal_rate == 0) continue;
    goodput.lost[i] += (1 - stretch / needed) * hazards[i].fatal_rate / rate *
                       (stretch / 2 + hazards[i].downtime) / (stretch / 2 + downtime);
  }
  goodput.share = std::max(goodput.share, 0.0);
  return goodput;
}

}  // namespace weft
