#include "flow/activities.hpp"

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"

namespace weft {
namespace {

/// Its limit, less the time in which it waits for lost packets.
double limit_of(const Footprint& footprint) {
  return footprint.volume / (footprint.volume / footprint.limit + footprint.losses.picoseconds);
}

}  // namespace

Time Moving::remaining(Time now) const {
  const double picoseconds = left_at(now) * footprint->volume / rate;
  return picoseconds < limits::kHorizon.real() ? Time(std::llround(std::ceil(picoseconds)))
                                               : limits::kHorizon;
}

Activities::Activities(FlowFabric& fabric, EventQueue& events, const LinkStates& links,
                       Corrections& corrections, Observer& observer)
    : fabric_(fabric),
      events_(events),
      links_(links),
      corrections_(corrections),
      observer_(observer),
      stalls_(fabric.scenario().faults.size()),
      loss_variance_(fabric.scenario().jobs.size()) {}

void Activities::start(Activity& activity, double times) {
  if (free_.empty()) {
    free_.push_back(static_cast<Id>(all_.size()));
    all_.emplace_back();
  }
  const Id id = free_.back();
  free_.pop_back();
  activity.number_ = id;
  all_[id] = {&activity, activity.find_footprint(), now(), times, times};
  observer_.on_start(activity);
  run_or_stall(id, std::nullopt);
}

void Activities::reroute() {
  for (Id id = 0; id < all_.size(); ++id) {
    if (all_[id].is_running()) halt(id);
  }
  fabric_.renew();
  for (Id id = 0; id < all_.size(); ++id) {
    Moving& moving = all_[id];
    if (moving.activity == nullptr) continue;
    std::optional<LinkId> cut;
    for (const Use& use : moving.footprint->uses) {
      if (solver_.capacity(use.resource) == 0) cut = fabric_.capacities().link_of(use.resource);
    }
    moving.footprint = moving.activity->find_footprint();
    run_or_stall(id, cut);
  }
}

/// `cut` is a link that has died under it. What was on that link is lost even if there is a detour.
void Activities::run_or_stall(Id id, std::optional<LinkId> cut) {
  Moving& moving = all_[id];
  const Footprint& footprint = *moving.footprint;
  const bool is_stalled = moving.stalled_since != kNever;
  if (!is_stalled && !footprint.blockage && !cut) return run(id);
  const ConnectionId& hit = footprint.blockage ? footprint.blockage->first : footprint.first;
  const Retries& retries = fabric_.retries(hit);
  if (!is_stalled) {
    moving.stalled_since = now();
    moving.resumes = now() + retries.repair();
    moving.fault = links_.culprit(footprint.blockage ? footprint.blockage->link : *cut, now());
    if (moving.fault) {
      stalls_[*moving.fault].connections +=
          footprint.blockage ? footprint.blockage->connections : 1;
      ++stalls_[*moving.fault].stalled;
    }
  }
  if (footprint.blockage) {
    moving.resumes = kNever;
    const Time patience = retries.gives_up_after();
    if (patience != kNever) schedule(id, std::max(moving.stalled_since + patience, now()));
    return;
  }
  if (moving.resumes == kNever) {
    moving.resumes = moving.stalled_since + retries.resumes_after(now() - moving.stalled_since);
  }
  schedule(id, moving.resumes);
}

void Activities::run(Id id) {
  Moving& moving = all_[id];
  const Footprint& footprint = *moving.footprint;
  if (carried_.size() < solver_.resources()) {
    carried_.resize(solver_.resources());
    held_up_.resize(solver_.resources());
    congested_users_.resize(solver_.resources());
  }
  ++running_;
  moving.updated = now();
  const bool is_free = solver_.add(id, footprint.uses, limit_of(footprint));
  if (is_free && footprint.connections == 0) return review(id);
  to_review_.push_back(id);
  ask_to_solve(is_free ? Time{} : (1_ps).scaled(moving.left * footprint.volume / footprint.limit));
}

void Activities::halt(Id id) {
  Moving& moving = all_[id];
  set_rate(moving, 0);
  moving.bottleneck.reset();
  account(moving);
  set_congested(id, false);
  solver_.remove(id);
  --running_;
  if (moving.regime != nullptr) std::exchange(moving.regime, nullptr)->second.leave(now());
  if (solver_.needs_solving() || !to_review_.empty()) ask_to_solve(now() - moving.began);
}

void Activities::account(Moving& moving) {
  const Footprint& footprint = *moving.footprint;
  const double moved = std::exchange(moving.accounted, moving.left) - moving.left;
  for (const auto& [resource, share] : footprint.uses) {
    carried_[resource] += share * footprint.volume * moved;
  }
  packets_ += footprint.packets * moved;
  if (const auto& [lost, picoseconds] = footprint.losses; lost > 0) {
    loss_variance_[moving.activity->job()] += moved * picoseconds * picoseconds / lost;
  }
}

void Activities::set_rate(Moving& moving, double rate) {
  if (moving.bottleneck) {
    held_up_[*moving.bottleneck] +=
        (now() - moving.updated).real() * (1 - moving.rate / moving.footprint->limit);
  }
  moving.left = moving.left_at(now());
  moving.updated = now();
  moving.rate = rate;
}

/// An event that turns out to be early only sets the next.
void Activities::schedule(Id id, Time at) {
  if (at >= all_[id].due) return;
  all_[id].due = at;
  events_.add(at, [this, id] {
    if (all_[id].due == now()) on_due(id);
  });
}

void Activities::on_due(Id id) {
  Moving& moving = all_[id];
  moving.due = kNever;
  if (moving.is_running()) {
    if (moving.rate == 0) return;
    if (const Time remaining = moving.remaining(now()); remaining > 1_ps) {
      return schedule(id, now() + remaining);
    }
    moving.left = 0;
    halt(id);
    free_.push_back(id);
    moving.activity->number_.reset();
    return std::exchange(moving.activity, nullptr)->on_moved();
  }
  if (const auto& blockage = moving.footprint->blockage) {
    const Retries& retries = fabric_.retries(blockage->first);
    if (now() - moving.stalled_since < retries.gives_up_after()) return run_or_stall(id, {});
    moving.activity = nullptr;  // its number is not used again
    return observer_.on_failure(blockage->first, retries.why_given_up());
  }
  if (moving.resumes > now()) return schedule(id, moving.resumes);
  if (moving.fault) {
    Stalls& of_fault = stalls_[*moving.fault];
    --of_fault.stalled;
    of_fault.recovered = now();
    of_fault.doubt = std::max(of_fault.doubt, now() - moving.stalled_since);
  }
  moving.stalled_since = kNever;
  run(id);
}

/// Where thousands contend, each change would cost a solution for all of them. A change to an
/// activity of this `length` may then wait a little for others to join it.
void Activities::ask_to_solve(Time length) {
  constexpr std::size_t kMany = 200;
  constexpr std::int64_t kShareOfLength = 512;
  const Time at = now() + (last_solved_ > kMany ? length / kShareOfLength : Time{});
  if (at >= solve_at_) return;
  solve_at_ = at;
  events_.add(at, [this] {
    if (solve_at_ == now()) solve();
  });
}

void Activities::solve() {
  solve_at_ = kNever;
  if (solver_.needs_solving()) {
    const std::span<const Id> solved = solver_.solve();
    last_solved_ = solved.size();
    to_review_.insert(to_review_.end(), solved.begin(), solved.end());
  }
  for (std::size_t index = 0, count = to_review_.size(); index < count; ++index) {
    const Id id = to_review_[index];
    if (!all_[id].is_running()) continue;
    const std::optional<Resource> bottleneck = solver_.bottleneck(id);
    set_congested(id, (bottleneck && fabric_.capacities().is_in_switch(*bottleneck)) ||
                          all_[id].footprint->is_by_chance);
  }
  std::ranges::sort(to_review_);
  to_review_.erase(std::unique(to_review_.begin(), to_review_.end()), to_review_.end());
  std::erase_if(to_review_, [this](Id id) { return !all_[id].is_running(); });
  for (const Id id : to_review_) review(id);
  while (observer_.on_rates(to_review_)) {
    for (Id id = 0; id < all_.size(); ++id) {
      if (all_[id].is_running()) review(id);
    }
  }
  to_review_.clear();
}

/// Those that share a link with it may become bystanders, or cease to be.
void Activities::set_congested(Id id, bool is_congested) {
  if (std::exchange(all_[id].is_congested, is_congested) == is_congested) return;
  has_met_congestion_ = true;
  for (const Use& use : all_[id].footprint->uses) {
    std::uint32_t& users = congested_users_[use.resource];
    if ((is_congested ? users++ : --users) > 0) continue;
    for (const MaxMin::User& user : solver_.users(use.resource)) {
      if (user.id != id && !all_[user.id].is_congested) to_review_.push_back(user.id);
    }
  }
}

Regime Activities::regime_of(Id id) const {
  using enum Regime::Exposure;
  const Moving& moving = all_[id];
  const Footprint& footprint = *moving.footprint;
  Regime regime{moving.activity->job(),   congested,
                footprint.is_impaired,    moving.activity->is_step(),
                moving.activity->shape(), moving.activity->is_ring()};
  constexpr double kHardlyHeld = 0.9;
  if (moving.is_congested &&
      (footprint.is_by_chance || solver_.rate(id) < footprint.limit * kHardlyHeld)) {
    return regime;
  }
  const auto is_crowded = [this](const Use& use) {
    return congested_users_[use.resource] > 0 && fabric_.capacities().is_link(use.resource);
  };
  regime.exposure =
      footprint.has_fan_in || std::ranges::any_of(footprint.uses, is_crowded) ? bystander : clear;
  return regime;
}

/// Packets can do better than max-min in the fabric, by finding ways that it does not know of. They
/// cannot at a host's own link.
double Activities::most_rate(Id id) const {
  double most = all_[id].footprint->limit;
  for (const auto& [resource, share] : all_[id].footprint->uses) {
    if (fabric_.capacities().joins_switches(resource)) continue;
    if (solver_.is_contended(resource)) return solver_.rate(id);
    most = std::min(most, solver_.capacity(resource) / share);
  }
  return most;
}

void Activities::review(Id id) {
  Moving& moving = all_[id];
  double rate = solver_.rate(id);
  if (moving.footprint->connections > 0) {
    const Regime regime = regime_of(id);
    if (moving.regime == nullptr || moving.regime->first != regime) {
      if (moving.regime != nullptr) moving.regime->second.leave(now());
      moving.regime = &corrections_.of(regime);
      moving.regime->second.enter(now());
    }
    const double factor = moving.regime->second.factor;
    rate = factor <= 1 ? rate * factor : std::min(rate * factor, most_rate(id));
  }
  if (rate == moving.rate && moving.bottleneck == solver_.bottleneck(id)) return;
  set_rate(moving, rate);
  moving.bottleneck = solver_.bottleneck(id);
  schedule(id, now() + moving.remaining(now()));
}

std::vector<double> Activities::carried() const {
  std::vector<double> bytes = carried_;
  bytes.resize(solver_.resources());
  for (const Moving& moving : all_) {
    if (!moving.is_running()) continue;
    const double moved = (moving.accounted - moving.left_at(now())) * moving.footprint->volume;
    for (const auto& [resource, share] : moving.footprint->uses) bytes[resource] += share * moved;
  }
  return bytes;
}

double Activities::packets() const {
  double all = packets_;
  for (const Moving& moving : all_) {
    if (!moving.is_running()) continue;
    all += (moving.accounted - moving.left_at(now())) * moving.footprint->packets;
  }
  return all;
}

Time Activities::held_up(Resource resource) const {
  return (1_ps).scaled(resource < held_up_.size()
                           ? std::clamp(held_up_[resource], 0.0, limits::kHorizon.real())
                           : 0);
}

}  // namespace weft
