#include "topology/cables.hpp"

#include <cmath>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

constexpr double kMetresPerSecond = 1.98e8;

}  // namespace

Params cable_params(const std::string& rate, const std::string& delay) {
  return {param::rate("rate", rate, "The rate in each direction"),
          param::time("delay", delay, "The one-way propagation delay")
              .range(0_ps, 1_s)
              .instead_of("length"),
          param::length("length", "The cable's length, at 1.98e8 m/s")
              .range(0, 1e8)
              .instead_of("delay")};
}

Cable read_cable(const Value& keys, Cable inherited) {
  Cable cable{keys["rate"].value_or(inherited.rate), keys["delay"].value_or(inherited.delay)};
  if (keys["length"].given()) {
    cable.delay =
        Time(std::llround(parse_metres(keys["length"].text()) / kMetresPerSecond * (1_s).real()));
  }
  return cable;
}

void check_fabric_size(const Where& where, double hosts, double switches, double links) {
  const auto check = [&where](double count, std::int64_t limit, const char* what) {
    if (count <= static_cast<double>(limit)) return;
    refuse(where, "topology: {:.0f} {} are past the limit of {}; use a smaller fabric", count, what,
           with_commas(limit));
  };
  check(hosts, limits::kHosts, "hosts");
  check(switches, limits::kSwitches, "switches");
  check(links, limits::kLinks, "links");
}

}  // namespace weft
