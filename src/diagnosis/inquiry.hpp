// What the rules of the diagnosis read, and what they have found so far.
#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "diagnosis/diagnosis.hpp"
#include "diagnosis/pace.hpp"
#include "diagnosis/view.hpp"
#include "diagnosis/wording.hpp"

namespace weft {

/// The order of the findings. What is broken comes before what is badly set, and both before
/// the congestion that they can cause.
enum class Standing : std::uint8_t {
  deadlock,
  plane_down,
  switch_down,
  losing_link,
  link_down,
  slow_link,
  slow_receiver,
  slow_host,
  costly_maintenance,
  reordering,
  misconfigured,
  incast,
  /// These two cost the job nothing yet, but outrank the collisions that a hashed fabric always
  /// has.
  failing_optic,
  maintenance,
  plane_imbalance,
  collision,
  symptom,
};

struct Suspect {
  Standing standing;
  double weight;  ///< orders those of one standing, the heaviest first
  Finding finding;
};

/// What the rules read, and what the rules before have found.
struct Inquiry {
  explicit Inquiry(const Telemetry& telemetry)
      : view(telemetry),
        collectives(collectives_of(telemetry)),
        slowdowns(find_slowdowns(telemetry, collectives)) {}

  FabricView view;
  std::vector<Collective> collectives;
  std::vector<CollectiveSlowdown> slowdowns;

  std::vector<Suspect> suspects;
  /// By `link_of`: those that were down, drained or slow, and so carry less for a known reason.
  std::set<PortIndex> impaired_links;

  void add(Standing standing, double weight, Finding finding) {
    suspects.push_back({standing, weight, std::move(finding)});
  }
  /// Whether anything was found of a standing from `first` to `last`.
  bool has(Standing first, Standing last) const {
    return std::ranges::any_of(suspects, [=](const Suspect& suspect) {
      return suspect.standing >= first && suspect.standing <= last;
    });
  }
  bool has(Standing standing) const { return has(standing, standing); }
  const CollectiveSlowdown* slowdown_after(Time event) const {
    const auto found = std::ranges::find_if(
        slowdowns, [event](const CollectiveSlowdown& slowdown) { return slowdown.follows(event); });
    return found == slowdowns.end() ? nullptr : &*found;
  }
};

// The rules, a file each under rules/, in the order in which they run.
void find_outages(Inquiry& inquiry);
void find_bit_errors(Inquiry& inquiry);
void find_silent_loss(Inquiry& inquiry);
void find_slow_links(Inquiry& inquiry);
void find_slow_receivers(Inquiry& inquiry);
void find_deadlock(Inquiry& inquiry);
void find_slow_steps(Inquiry& inquiry);
void find_late_ranks(Inquiry& inquiry);
void find_slow_senders(Inquiry& inquiry);
void find_maintenance(Inquiry& inquiry);
void find_reordering(Inquiry& inquiry);
void find_incast(Inquiry& inquiry);
void find_plane_imbalance(Inquiry& inquiry);
void find_collisions(Inquiry& inquiry);
void find_misconfiguration(Inquiry& inquiry);
void find_pause_spreading(Inquiry& inquiry);

/// After the rules, with the suspects in order.
std::vector<Answer> answer_questions(const Inquiry& inquiry);

}  // namespace weft
