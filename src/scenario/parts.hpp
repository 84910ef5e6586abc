// Counts what a fabric is built from, with its price and its power.
#pragma once

#include <string>
#include <vector>

#include "core/param.hpp"
#include "settings/value.hpp"

namespace weft {

struct Scenario;

/// The scenario's `cost.parts` key.
Param parts_param();

/// Equal parts: one line of a bill of materials.
struct PartLine {
  enum class Kind : std::uint8_t { whole_switch, switch_port, nic, optic, fibre, copper };
  enum class Basis : std::uint8_t { list_price, guess, given };

  Kind kind = Kind::nic;
  std::string name;  ///< such as "400G optic"
  std::int64_t count = 0;
  double dollars_each = 0;
  double watts_each = 0;
  Basis basis = Basis::list_price;
};

struct Parts {
  std::int64_t switches = 0;
  std::int64_t nics = 0;
  std::int64_t cables = 0;
  std::int64_t copper_cables = 0;  ///< among those
  std::int64_t optics = 0;
  double dollars = 0;
  double watts = 0;
  double years = 0;  ///< over which the price is written off
  double kwh = 0;    ///< dollars
  std::vector<PartLine> lines = {};

  /// The price written off, and the electricity.
  double dollars_per_day() const { return dollars / (years * 365) + watts / 1e3 * 24 * kwh; }
};

Parts count_parts(const Scenario& scenario);

/// The length up to which a cable is copper, from resolved settings and as they write it.
std::string copper_reach(const Value& settings);
/// The delay of a cable of that length.
Time copper_delay(const Value& settings);

}  // namespace weft
