// The keys that `availability` reads: how often things fail, and how a job gets over it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/param.hpp"
#include "settings/value.hpp"

namespace weft {

/// Something that happens again and again, at any link, switch, NIC or GPU of a tier.
struct Failure {
  std::string kind;
  std::string tier;     ///< empty for NICs and GPUs
  double per_year = 0;  ///< for each place
  Time length;
  double factor = 1;        ///< of the kinds that slow
  std::string source = {};  ///< of a default's rate, if it is published
  bool is_rate_guessed = false;
  bool is_length_guessed = false;
};

struct Reliability {
  std::optional<Time> checkpoint_every;  ///< absent for the best interval
  Time checkpoint_takes;
  Time restart;
  Time watchdog;
  bool has_spares = true;
  double other_stops = 0;  ///< for each GPU and year
  std::vector<Failure> failures = {};
};

Param reliability_param();

/// From resolved settings, with the default failures where they list none.
Reliability read_reliability(const Value& settings);

}  // namespace weft
