#include "flow/corrections.hpp"

#include <cmath>
#include <cstdlib>

namespace weft {
namespace {

using Exposure = Regime::Exposure;

double knob(const char* name, double fallback) {
  const char* text = std::getenv(name);
  return text ? std::atof(text) : fallback;
}

}  // namespace

bool keeps_to_one_path(const Job& job) {
  return std::ranges::any_of(job.nics,
                             [](const auto& nic) { return !nic->transport.takes_any_order; });
}

bool settles_slowly(const Job& job) {
  return keeps_to_one_path(job) &&
         std::ranges::any_of(job.nics, [](const auto& nic) { return nic->control_name != "none"; });
}

Corrections::Entry& Corrections::of(const Regime& regime) {
  const auto [entry, is_new] = entries_.try_emplace(regime);
  if (is_new) infer(*entry);
  return *entry;
}

void Corrections::infer(Entry& entry) const {
  auto& [regime, correction] = entry;
  if (!given_.empty()) {
    const auto [factor, also_when_clear] = given_[regime.job];
    if (also_when_clear || regime.exposure != Exposure::clear) correction.factor = factor;
    return;
  }
  const Job& job = scenario_.jobs[regime.job];
  correction.doubt = regime.exposure == Exposure::clear ? knob("UC", 0.04)
                     : settles_slowly(job)              ? knob("UH", 0.3)
                     : keeps_to_one_path(job)           ? knob("UI", 0.15)
                                                        : knob("US", 0.08);
  for (auto other = entries_.lower_bound({regime.job});
       other != entries_.end() && other->first.job == regime.job; ++other) {
    const auto& [known, measured] = *other;
    if (!measured.is_measured || known.exposure != regime.exposure) continue;
    if (known.is_impaired && !regime.is_impaired) continue;
    correction.factor = measured.factor;
    if (known.shape == regime.shape) return;
  }
}

void Corrections::learn(Entry& entry, const Lesson& lesson) {
  auto& [regime, correction] = entry;
  if (std::exchange(correction.is_measured, true)) return;
  correction.was_tried = true;
  correction.factor = lesson.factor;
  const bool is_slow =
      regime.exposure != Exposure::clear && settles_slowly(scenario_.jobs[regime.job]);
  correction.doubt =
      (is_slow ? knob("DH", 0.06) : knob("DS", 0.02)) +
      (lesson.is_by_chance ? knob("DC", 0.08) : 0) +
      knob("DE", 0.3) * std::min(std::abs(lesson.excess), 1.0) * (1 - lesson.scale / 2);
  for (Entry& other : entries_) {
    if (!other.second.is_measured) infer(other);
  }
}

std::pair<double, Time> Corrections::doubt_of(JobId job, Time now) const {
  double weighted = 0;
  Time total;
  for (auto entry = entries_.lower_bound({job}); entry != entries_.end() && entry->first.job == job;
       ++entry) {
    const Time time = entry->second.time_in_use(now);
    weighted += entry->second.doubt * time.real();
    total += time;
    if (knob("LOG", 0) > 1)
      fmt::print(stderr, "(j{} e{} i{} x{:.3f} {:.0f}us)", job, int(entry->first.exposure),
                 int(entry->first.is_impaired), entry->second.factor, in_us(time));
  }
  return {total == Time{} ? 0 : weighted / total.real(), total};
}

}  // namespace weft
