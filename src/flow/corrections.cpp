#include "flow/corrections.hpp"

#include <cmath>

namespace weft {
namespace {

using Exposure = Regime::Exposure;

// The doubts, as shares of a regime's time. They are fitted with bench/engines.py, so that a run's
// margin holds nine times in ten.
constexpr double kSampledDoubt = 0.03;
constexpr double kSlowSettlingDoubt = 0.1;
constexpr double kChanceDoubt = 0.12;
constexpr double kDoubtOfExcess = 0.3;
constexpr double kStepDoubt = 0.3;
/// A ring goes at the pace of whichever hop is slowest at the moment.
constexpr double kLeastRingDoubt = 0.08;
/// A kernel's TCP starts slowly, and few of its packets fit in a sample's time.
constexpr double kLeastTcpDoubt = 0.15;
/// Many kinds of activity share a job's samples, which are then too short for a control to settle.
constexpr double kLeastMixedDoubt = 0.3;

double least_doubt(const Job& job, const Regime& regime) {
  const bool is_mixed = job.workload->volume().tasks > 1;
  if (is_mixed && regime.exposure != Exposure::clear && settles_slowly(job)) {
    return kLeastMixedDoubt;
  }
  if (job.nics[0]->transport.kernel_latency > Time{}) return kLeastTcpDoubt;
  return regime.is_ring ? kLeastRingDoubt : 0;
}

double doubt_without_sample(const Job& job, Exposure exposure) {
  if (exposure == Exposure::clear) return 0.04;
  if (!keeps_to_one_path(job)) return 0.08;
  return settles_slowly(job) ? 0.3 : 0.15;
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
  correction.doubt = doubt_without_sample(job, regime.exposure);
  for (auto other = entries_.lower_bound({regime.job});
       other != entries_.end() && other->first.job == regime.job; ++other) {
    const auto& [known, measured] = *other;
    if (measured.weight == 0 || known.exposure != regime.exposure) continue;
    if (known.is_impaired && !regime.is_impaired) continue;
    correction.factor = measured.factor;
    if (known.shape == regime.shape) return;
  }
}

void Corrections::learn(Entry& entry, const Lesson& lesson) {
  auto& [regime, correction] = entry;
  const Job& job = scenario_.jobs[regime.job];
  const bool is_clear = regime.exposure == Exposure::clear;
  double doubt = !is_clear && settles_slowly(job) ? kSlowSettlingDoubt : kSampledDoubt;
  if (lesson.is_by_chance) doubt += kChanceDoubt;
  doubt += kDoubtOfExcess * std::min(std::abs(lesson.excess), 1.0) * (1 - lesson.scale / 2);
  // Samples that disagree show how much the regime varies.
  const double share = lesson.packets / (correction.weight += lesson.packets);
  const double difference = std::log(lesson.factor / correction.factor);
  correction.factor *= std::exp(difference * share);
  correction.doubt +=
      (doubt - correction.doubt) * share + std::abs(difference) * share * (1 - share);
  for (Entry& other : entries_) {
    if (other.second.weight == 0) infer(other);
  }
}

std::pair<double, Time> Corrections::doubt_of(JobId job, Time now) const {
  double weighted = 0;
  Time total;
  for (auto entry = entries_.lower_bound({job}); entry != entries_.end() && entry->first.job == job;
       ++entry) {
    const Time time = entry->second.time_in_use(now);
    // The steps of such a collective wait for their slowest message, again and again.
    const bool compounds = entry->first.is_step && entry->first.exposure != Exposure::clear;
    const double least = least_doubt(scenario_.jobs[job], entry->first);
    weighted += (std::max(entry->second.doubt, least) + (compounds ? kStepDoubt : 0)) * time.real();
    total += time;
  }
  return {total == Time{} ? 0 : weighted / total.real(), total};
}

}  // namespace weft
