#include "diagnosis/diagnosis.hpp"

#include "diagnosis/inquiry.hpp"

namespace weft {

Diagnosis diagnose(const Telemetry& telemetry, std::function<Time(Time)> clock) {
  Inquiry inquiry(telemetry);
  if (clock) inquiry.view.clock = std::move(clock);
  for (const auto rule :
       {find_outages, find_bit_errors, find_silent_loss, find_slow_links, find_slow_receivers,
        find_deadlock, find_slow_steps, find_late_ranks, find_slow_senders, find_maintenance,
        find_reordering, find_incast, find_plane_imbalance, find_collisions, find_misconfiguration,
        find_pause_spreading}) {
    rule(inquiry);
  }
  std::ranges::stable_sort(inquiry.suspects, {}, [](const Suspect& suspect) {
    return std::pair(suspect.standing, -suspect.weight);
  });
  Diagnosis diagnosis{answer_questions(inquiry), {}};
  for (Suspect& suspect : inquiry.suspects) {
    Finding& finding = diagnosis.findings.emplace_back(std::move(suspect.finding));
    if (finding.since == kNever) finding.since = {};
    const CollectiveSlowdown* slowdown = inquiry.slowdown_after(finding.since);
    if (slowdown != nullptr && suspect.standing <= Standing::costly_maintenance) {
      finding.evidence.push_back(describe(inquiry.view, *slowdown));
    }
    finding.since = inquiry.view.clock(finding.since);
  }
  return diagnosis;
}

}  // namespace weft
