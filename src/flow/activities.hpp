// Moves the activities at their max-min rates, as samples correct them, and stalls those that a
// fault has cut off.
#pragma once

#include <deque>
#include <vector>

#include "control/link_states.hpp"
#include "flow/activity.hpp"
#include "flow/corrections.hpp"
#include "flow/flow_fabric.hpp"
#include "runtime/host_loop.hpp"

namespace weft {

/// An activity on its way.
struct Moving {
  Activity* activity = nullptr;  ///< null where its number is free
  std::shared_ptr<const Footprint> footprint = {};
  Time began = {};
  double left = 1;       ///< the share of its volume, at `updated`
  double accounted = 1;  ///< what was left when its bytes were last added to the resources
  Time updated = {};
  double rate = 0;
  Time due = kNever;  ///< its earliest event
  Corrections::Entry* regime = nullptr;
  bool is_congested = false;
  std::optional<Resource> bottleneck = {};
  // While it is stalled, it is not in the solver.
  Time stalled_since = kNever;
  Time resumes = kNever;
  std::optional<std::size_t> fault = {};

  bool is_running() const { return activity != nullptr && stalled_since == kNever; }
  double left_at(Time now) const {
    return std::max(left - rate * (now - updated).real() / footprint->volume, 0.0);
  }
  /// What was left so long ago, had it always moved at its present rate.
  double left_before(Time now, Time ago) const {
    return std::min(left_at(now) + rate * ago.real() / footprint->volume, 1.0);
  }
  /// At its present rate.
  Time remaining(Time now) const;
};

/// What one fault has done to the activities.
struct Stalls {
  std::int64_t connections = 0;
  std::int64_t stalled = 0;  ///< activities, at present
  Time recovered;
  Time doubt;  ///< how far the stalls' ends may be off
};

class Activities {
 public:
  /// Hears of all that happens to activities, beside their own `on_moved`.
  class Observer {
   public:
    virtual ~Observer() = default;
    virtual void on_start(const Activity& activity) = 0;
    virtual void on_failure(const ConnectionId& id, const std::string& why) = 0;
    /// These have new rates. True if it has changed any correction.
    virtual bool on_rates(std::span<const MaxMin::Id> ids) = 0;
  };

  Activities(FlowFabric& fabric, EventQueue& events, const LinkStates& links,
             Corrections& corrections, Observer& observer);

  /// Only one that stays on NVLink can move several `times` in a row.
  void start(Activity& activity, double times = 1);
  /// Links or routes have changed.
  void reroute();

  const std::deque<Moving>& all() const { return all_; }
  /// The share of it that has yet to move. 1 if it has not been started.
  double left_of(const Activity& activity) const {
    return activity.number_ ? all_[*activity.number_].left_at(now()) : 1;
  }
  bool is_moving() const { return running_ > 0; }
  /// Up to now, by resource.
  std::vector<double> carried() const;
  double packets() const;
  /// The time that activities have lost because the resource was full.
  Time held_up(Resource resource) const;
  const std::vector<Stalls>& stalls() const { return stalls_; }
  bool has_met_congestion() const { return has_met_congestion_; }
  /// The variance of each job's time from random losses, in picoseconds squared.
  const std::vector<double>& loss_variance() const { return loss_variance_; }

 private:
  using Id = MaxMin::Id;

  Time now() const { return events_.now(); }
  void run_or_stall(Id id, std::optional<LinkId> cut);
  void run(Id id);
  void halt(Id id);
  void account(Moving& moving);
  void set_rate(Moving& moving, double rate);
  void schedule(Id id, Time at);
  void on_due(Id id);
  void ask_to_solve(Time length);
  void solve();
  void set_congested(Id id, bool is_congested);
  void review(Id id);
  double most_rate(Id id) const;
  Regime regime_of(Id id) const;

  FlowFabric& fabric_;
  MaxMin& solver_ = fabric_.solver();
  EventQueue& events_;
  const LinkStates& links_;
  Corrections& corrections_;
  Observer& observer_;
  std::deque<Moving> all_;
  std::vector<Id> free_;
  std::size_t running_ = 0;
  std::vector<double> carried_;  // by resource, as are the next two
  std::vector<double> held_up_;
  std::vector<std::uint32_t> congested_users_;
  double packets_ = 0;
  std::vector<Id> to_review_;
  Time solve_at_ = kNever;
  std::size_t last_solved_ = 0;
  std::vector<Stalls> stalls_;
  std::vector<double> loss_variance_;
  bool has_met_congestion_ = false;
};

}  // namespace weft
