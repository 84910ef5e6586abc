#include "flow/lessons.hpp"
#include "workload/nccl/procedure.hpp"

#include <algorithm>
#include <cmath>

namespace weft {
namespace {

/// One group of a model. Its times count from the start of its last piece.
struct Times {
  Time start;
  Time as_flows = {};
  Time wanted = {};  ///< what packets took, less what a longer run would not show
};

/// What a control loses while it settles counts for less in a longer run: the excess falls with
/// this power of the length. A lone connection settles once, and a collective's keep being
/// disturbed. What a tree loses while its pipeline fills fades likewise.
double fading_of(const Job& job, const Piece& piece) {
  const bool is_tree = piece.procedure != nullptr && piece.procedure->is_tree();
  if (job.nics[0]->control_name == "none" && !is_tree) return 0;
  return settles_slowly(job) && piece.procedure == nullptr ? 0.55 : 0.3;
}

/// The factors with which flows take the times that are wanted.
std::vector<GivenFactor> fit_factors(const Sampler& sampler, std::span<const Piece> pieces,
                                     const std::vector<Times>& times,
                                     std::vector<GivenFactor> factors) {
  constexpr int kMostRounds = 4;
  constexpr double kNearEnough = 0.05;
  std::vector<Time> ends;
  ends.reserve(times.size());
  for (const Times& group : times) ends.push_back(group.start + group.as_flows);
  for (int round = 1;; ++round) {
    double worst = 0;
    for (std::size_t group = 0; group < times.size(); ++group) {
      const auto& [start, as_flows, wanted] = times[group];
      const double ratio = (ends[group] - start) / wanted;
      // Where a group hardly answers to its factor, the model cannot say what that is.
      const double most = std::pow(std::max(as_flows / wanted, wanted / as_flows), 1.5);
      factors[group].factor = std::clamp(factors[group].factor * ratio, 1 / most, most);
      worst = std::max(worst, std::abs(ratio - 1));
    }
    if (worst < kNearEnough || round == kMostRounds) return factors;
    ends = sampler.run_flows(pieces, factors);
  }
}

}  // namespace

std::vector<Corrections::Lesson> learn_from(const ScaleModel& model, const Scenario& scenario,
                                            const Sampler& sampler, double packets) {
  const std::vector<Piece> pieces = model.pieces();
  std::vector<Times> times(model.groups().size());
  for (const Piece& piece : pieces) {
    if (piece.group) times[*piece.group].start = piece.start;
  }
  std::vector<GivenFactor> factors;
  for (const Moving* moving : model.groups()) {
    factors.push_back({1, moving->regime->first.exposure == Regime::Exposure::clear});
  }
  const std::vector<Time> flows = sampler.run_flows(pieces, factors);
  const Sampler::AsPackets outcome = sampler.run_packets(pieces, std::ranges::max(flows), packets);
  const auto length = [&](Time end) { return std::max(end - pieces[0].start, 1_ps); };
  const double together = length(std::ranges::max(outcome.ends)) / length(std::ranges::max(flows));

  std::vector<Corrections::Lesson> lessons;
  for (const Moving* moving : model.groups()) {
    const std::size_t group = lessons.size();
    Times& own = times[group];
    own.as_flows = std::max(flows[group] - own.start, 1_ps);
    // Which of several groups gets ahead in a moment says little of how they share in the long run.
    constexpr Time kLongRun = 3_ms;
    const double trust = times.size() == 1 ? 1 : std::min(own.as_flows / kLongRun, 1.0);
    const double ratio = std::max(outcome.ends[group] - own.start, 1_ps) / own.as_flows;
    const Time as_packets =
        own.as_flows.scaled(std::pow(ratio, trust) * std::pow(together, 1 - trust));
    // Flows that chance has put on one link stay there, however long they are.
    const bool is_by_chance = moving->footprint->is_by_chance;
    const Time lasting =
        std::max(own.as_flows, is_by_chance ? std::min(outcome.busiest_link, as_packets) : Time{});
    const Activity& activity = *moving->activity;
    const double excess =
        (as_packets / lasting - 1) *
        std::pow(model.scale(), fading_of(scenario.jobs[activity.job()], activity.piece(1)));
    own.wanted = std::max(lasting.scaled(1 + excess), 1_ps);
    lessons.push_back({1, excess, model.scale(),
                       static_cast<double>(std::max<std::int64_t>(outcome.packets, 1)),
                       is_by_chance});
  }
  factors = fit_factors(sampler, pieces, times, factors);
  for (std::size_t group = 0; group < lessons.size(); ++group) {
    lessons[group].factor = factors[group].factor;
  }
  return lessons;
}

}  // namespace weft
