// The faults of a scenario, each as an effect on some links for some time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/param.hpp"
#include "core/random.hpp"
#include "settings/value.hpp"
#include "topology/graph.hpp"

namespace weft {

inline constexpr double kSlowestHost = 1e-3;

struct Flapping {
  Time period;
  Time down;  ///< at the start of each period
};

/// How an optic's raw BER runs over time, from the start of its fault.
struct BerCourse {
  double from = 0;
  double to = 0;
  Time ramp = {};
  Time spell = {};  ///< if not 0, each stretch of this length is back at `from` half of the time
  double burst = 0;
  Seed seed = {};

  double at(Time elapsed) const;
  Time next_change(Time elapsed) const;

 private:
  std::int64_t ramp_steps() const;
  Time step_length() const;
};

/// Every kind of fault comes down to an effect on some links for some time.
struct Fault {
  std::string name;
  std::string kind;
  std::string description;  ///< such as "link [leaf0, spine1] is down"
  Time at;
  Time until = kNever;
  bool is_endless_flap = false;  ///< its `until` only bounds the work of simulating it
  std::vector<LinkId> links;
  bool down = false;
  std::optional<Flapping> flapping;  ///< when it is down, if not throughout
  double factor = 1;
  double loss = 0;
  std::optional<BerCourse> ber;
  /// If set, only what leaves this node is affected.
  std::optional<NodeId> only_from;
  /// The host that computes and feeds its NIC, or takes in what arrives, at these shares.
  std::optional<HostId> host;
  double feed = 1;
  double intake = 1;
  std::optional<NodeId> maintained;  ///< the switch that is drained

  bool has_end() const { return until != kNever && !is_endless_flap; }
  bool is_active(Time time) const { return at <= time && time < until; }
  bool is_down(Time time) const {
    return down && is_active(time) &&
           (!flapping || Time((time - at).count() % flapping->period.count()) < flapping->down);
  }
  bool loses_packets() const { return down || loss > 0 || ber || intake < 1; }
  /// When its effect next changes after `time`, or kNever.
  Time next_change(Time time) const;
};

/// The scenario's `faults` key.
Param faults_param();

std::vector<Fault> read_faults(const Value& faults, const Graph& graph, Seed seed);

}  // namespace weft
