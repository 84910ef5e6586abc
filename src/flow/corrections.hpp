// What samples of packets have shown about each regime, and how far the run can then be trusted.
#pragma once

#include <map>
#include <optional>

#include "runtime/run_options.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// Activities of one regime are alike, so that one sample stands for them all.
struct Regime {
  enum class Exposure : std::uint8_t {
    clear,
    bystander,  ///< it is hardly held back, but shares a link with traffic that is
    congested,  ///< a full link out of a switch holds it back
  };

  JobId job = 0;
  Exposure exposure = Exposure::clear;
  bool is_impaired = false;
  bool is_step = false;  ///< a message of a collective that is not carried whole
  std::uint64_t shape = 0;
  bool is_ring = false;

  // NOLINTNEXTLINE(readability-implicit-bool-conversion): the compiler writes those conversions
  auto operator<=>(const Regime&) const = default;
};

struct Correction {
  double factor = 1;  ///< on the max-min rate
  double doubt = 0;   ///< the share by which the time may still be off
  double weight = 0;  ///< the packets that it rests on
  Time next_sample;   ///< when it has been in use for this long
  // For how long any activity has been in the regime.
  std::int64_t activities = 0;
  Time since;
  Time before;

  Time time_in_use(Time now) const { return activities > 0 ? before + now - since : before; }
  void enter(Time now) {
    if (activities++ == 0) since = now;
  }
  void leave(Time now) {
    if (--activities == 0) before += now - since;
  }
};

/// Its connections then collide, and pauses spread from where they do.
bool keeps_to_one_path(const Job& job);
/// Whether such connections are also under congestion control. They overshoot and recover for
/// milliseconds, which rates alone do not show.
bool settles_slowly(const Job& job);

class Corrections {
 public:
  using Entry = std::pair<const Regime, Correction>;

  /// What a sample has shown of one regime.
  struct Lesson {
    double factor = 1;
    double excess = 0;  ///< the share by which packets were slower than the busiest link explains
    double scale = 1;   ///< of the model
    double packets = 0;
    bool is_by_chance = false;
  };

  Corrections(const Scenario& scenario, std::span<const GivenFactor> given)
      : scenario_(scenario), given_(given) {}

  Entry& of(const Regime& regime);
  /// Regimes without a sample of their own then follow the nearest that has one.
  void learn(Entry& entry, const Lesson& lesson);
  /// The mean doubt of a job's regimes, by their time, and the time in which any of them was in
  /// use.
  std::pair<double, Time> doubt_of(JobId job, Time now) const;

 private:
  void infer(Entry& entry) const;

  const Scenario& scenario_;
  std::span<const GivenFactor> given_;
  std::map<Regime, Correction> entries_;
};

}  // namespace weft
