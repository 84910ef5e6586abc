// How a fault's effect runs over time. fault_kinds.cpp reads them from a scenario.
#include "control/faults.hpp"

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"

namespace weft {
namespace {

Time next_multiple(Time time, Time of) { return of * (time.count() / of.count() + 1); }

}  // namespace

/// Losses go with the 16th power of the BER, so a ramp climbs in steps of only 2%.
std::int64_t BerCourse::ramp_steps() const {
  constexpr double kStep = 0.02;
  return std::max<std::int64_t>(std::llround(std::abs(std::log(to / from)) / kStep), 1);
}

Time BerCourse::step_length() const { return Time(divide_up(ramp.count(), ramp_steps())); }

double BerCourse::at(Time elapsed) const {
  if (spell > Time{}) {
    const std::int64_t number = std::min(elapsed.count() / spell.count(), limits::kFaultCycles);
    if (number > 0 && seed.of(static_cast<std::uint64_t>(number)).stream().chance(0.5)) return from;
  }
  if (elapsed >= ramp) return to;
  const Time step_began = next_multiple(elapsed, step_length()) - step_length();
  return from * std::pow(to / from, std::min((step_began + step_length() / 2) / ramp, 1.0));
}

Time BerCourse::next_change(Time elapsed) const {
  const bool has_spells = spell > Time{} && elapsed.count() / spell.count() < limits::kFaultCycles;
  return std::min(has_spells ? next_multiple(elapsed, spell) : kNever,
                  elapsed < ramp ? std::min(next_multiple(elapsed, step_length()), ramp) : kNever);
}

Time Fault::next_change(Time time) const {
  if (time < at) return at;
  if (time >= until) return kNever;
  const Time elapsed = time - at;
  Time next = ber ? ber->next_change(elapsed) : kNever;
  if (flapping) {
    next = next_multiple(elapsed, flapping->period);
    if (is_down(time)) next -= flapping->period - flapping->down;
  }
  return next == kNever ? until : std::min(at + next, until);
}

}  // namespace weft
