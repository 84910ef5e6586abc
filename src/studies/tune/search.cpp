#include "studies/tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <nlopt.hpp>

namespace weft {
namespace {

using Landscape = std::function<double(const std::vector<double>&)>;

/// Powell's BOBYQA over the unit cube. It needs no gradient, and few runs.
void minimise(Landscape landscape, std::vector<double> point, double reach) {
  // Rounded values repeat, and a repeat costs no run, so this only ends a search that circles.
  constexpr int kMostCalls = 2000;
  nlopt::opt optimiser(nlopt::LN_BOBYQA, static_cast<unsigned>(point.size()));
  optimiser.set_lower_bounds(0);
  optimiser.set_upper_bounds(1);
  optimiser.set_initial_step(reach);
  optimiser.set_xtol_abs(0.02);
  optimiser.set_maxeval(kMostCalls);
  optimiser.set_min_objective(
      [](const std::vector<double>& at, std::vector<double>& /*gradient*/, void* function) {
        return (*static_cast<Landscape*>(function))(at);
      },
      &landscape);
  try {
    double least = 0;
    optimiser.optimize(point, least);
  } catch (const nlopt::forced_stop&) {
    // The trials are spent.
  } catch (const nlopt::roundoff_limited&) {
    // The landscape is flat here.
  }
}

}  // namespace

double Merit::score() const {
  constexpr double kLatencyWeight = 0.01;  // ten times the latency counts as 2.3% more time
  constexpr double kExcessWeight = 1;      // a slope that leads back within the limits
  return std::log(time_us) + kLatencyWeight * std::log(std::max(latency_us, 1e-3)) +
         kExcessWeight * std::log1p(excess);
}

bool Merit::beats(const Merit& other) const {
  return std::pair(excess > 0, score()) < std::pair(other.excess > 0, other.score());
}

Search::Search(const SearchSpace& space, Objective objective, std::size_t trials, Merit untuned)
    : space_(space), objective_(std::move(objective)), trials_(trials) {
  record_.known[""] = untuned;
  record_.best = {space.values(&Knob::current), untuned};
}

Merit Search::measure(KnobValues& values, Record& record) const {
  space_.repair(values);
  const Changes changes = space_.changes_for(values);
  const auto [entry, is_new] = record.known.try_emplace(fingerprint(map_of(changes)));
  if (is_new) {
    entry->second = objective_(changes);
    record.history.push_back(entry->second);
    if (entry->second.excess == 0) record.within_limits.push_back({values, entry->second});
  }
  if (entry->second.beats(record.best.merit)) record.best = {values, entry->second};
  return entry->second;
}

void Search::descend(KnobValues start, double reach, std::size_t trials, Record& record) const {
  if (trials == 0) return;
  measure(start, record);
  std::vector<std::size_t> searched;
  std::vector<double> origin;
  for (std::size_t index = 0; index < space_.knobs.size(); ++index) {
    if (!space_.knobs[index].range) continue;
    searched.push_back(index);
    origin.push_back(space_.knobs[index].position_of(start[index]));
  }
  if (searched.empty()) return;
  // NLopt would keep only the fact that something was thrown.
  std::exception_ptr failure;
  const auto landscape = [&](const std::vector<double>& point) {
    if (record.history.size() >= trials) throw nlopt::forced_stop();
    KnobValues values = start;
    for (std::size_t axis = 0; axis < searched.size(); ++axis) {
      if (std::abs(point[axis] - origin[axis]) < 1e-9) continue;
      values[searched[axis]] = space_.knobs[searched[axis]].value_at(point[axis]);
    }
    try {
      return measure(values, record).score();
    } catch (...) {
      failure = std::current_exception();
      throw nlopt::forced_stop();
    }
  };
  minimise(landscape, origin, reach);
  if (failure) std::rethrow_exception(failure);
}

void Search::descend_from_each(const std::vector<KnobValues>& starts,
                               const std::vector<double>& reaches, std::size_t trials,
                               Batch& batch) {
  std::vector<Record> records(starts.size(), {record_.known, {}, record_.best});
  batch.for_each_until_interrupted(starts.size(), [&](std::size_t index) {
    descend(starts[index], reaches[index], trials / starts.size(), records[index]);
  });
  for (Record& record : records) {
    record_.known.merge(record.known);
    std::ranges::move(record.within_limits, std::back_inserter(record_.within_limits));
    record_.history.insert(record_.history.end(), record.history.begin(), record.history.end());
    if (record.best.merit.beats(record_.best.merit)) record_.best = record.best;
  }
  if (batch.is_partial()) throw BatchInterrupted();
}

void Search::sweep(double reach, std::size_t until_trials) {
  for (std::size_t index = 0; index < space_.knobs.size(); ++index) {
    const Knob& knob = space_.knobs[index];
    if (!knob.range) continue;
    for (const double step : {reach, -reach}) {
      if (record_.history.size() >= until_trials) return;
      const Candidate leader = record_.best;
      KnobValues values = leader.values;
      values[index] = knob.value_at(std::clamp(knob.position_of(values[index]) + step, 0.0, 1.0));
      if (measure(values, record_).beats(leader.merit)) break;
    }
  }
}

Candidate Search::simplified(Candidate best) {
  constexpr double kTolerance = 0.002;
  const double limit = best.merit.score() + kTolerance;
  for (std::size_t index = 0; index < space_.knobs.size() && trials_left() > 0; ++index) {
    KnobValues values = best.values;
    values[index] = space_.knobs[index].current;
    const Merit merit = measure(values, record_);
    if (merit.excess == 0 && merit.score() <= limit) best = {values, merit};
  }
  return best;
}

std::optional<Candidate> Search::most_cautious(double most_time_us) const {
  std::optional<Candidate> found;
  for (const Candidate& trial : record_.within_limits) {
    if (trial.merit.time_us > most_time_us) continue;
    if (!found || trial.merit.latency_us < found->merit.latency_us) found = trial;
  }
  return found;
}

Candidate Search::run(Batch& batch) {
  constexpr double kWide = 0.3;
  constexpr double kNarrow = 0.1;
  // The defaults undo any mistake at a stroke, and the middle is far from both.
  const KnobValues standard = space_.values(&Knob::standard);
  KnobValues middle = standard;
  KnobValues early_marks = standard;  // the most likely to keep the queues within their limit
  std::size_t searched = 0;
  for (std::size_t index = 0; index < middle.size(); ++index) {
    const Knob& knob = space_.knobs[index];
    if (!knob.range) continue;
    ++searched;
    middle[index] = knob.value_at(0.5);
    early_marks[index] = knob.value_at(knob.type == Param::Type::size ? 0.25 : 0.5);
    if (knob.part == Knob::Part::ecn && knob.type != Param::Type::size) {
      early_marks[index] = knob.standard;
    }
  }
  std::vector<KnobValues> starts = {standard, middle};
  const KnobValues current = space_.values(&Knob::current);
  if (space_.changes_for(standard).size() > space_.switched_on.size()) starts.push_back(current);

  const std::size_t for_simplifying = std::min(space_.knobs.size(), trials_ / 4);
  const std::size_t for_searching = trials_ - for_simplifying;
  // BOBYQA probes each knob both ways before it moves at all, which a small budget cannot afford.
  if (for_searching < 3 * (2 * searched + 1)) {
    starts.push_back(early_marks);
    for (KnobValues& start : starts) {
      if (trials_left() > 0) measure(start, record_);
    }
    for (const double reach : {kWide, kWide, kNarrow, kNarrow}) sweep(reach, for_searching);
    return simplified(record_.best);
  }
  descend_from_each(starts, std::vector(starts.size(), kWide),
                    std::max(for_searching * 2 / 3, starts.size()), batch);
  measure(early_marks, record_);
  const KnobValues leader = record_.best.values;
  descend_from_each({leader, leader}, {kWide, kNarrow},
                    trials_left() - std::min(for_simplifying, trials_left()), batch);
  return simplified(record_.best);
}

}  // namespace weft
