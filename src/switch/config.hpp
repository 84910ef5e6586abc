#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/param.hpp"
#include "core/value.hpp"
#include "wire/catalog.hpp"

namespace weft {

/// The chance of a mark rises from 0 at `min` to `probability` at `max`, and is 1 above it.
struct EcnProfile {
  Bytes min = Bytes::max();
  Bytes max = Bytes::max();
  double probability = 0;
};

struct EcnConfig {
  EcnProfile usual;
  std::vector<std::pair<Rate, EcnProfile>> by_port_rate;

  const EcnProfile& at(Rate port_rate) const;
};

struct ClassConfig {
  bool lossless = false;
  bool strict = false;
  std::int64_t weight = 1;
  double alpha = 1;
  std::optional<Bytes> headroom;  ///< sized from the link where absent
  EcnConfig ecn;
};

struct PauseThresholds {
  Bytes xoff;
  std::optional<Bytes> xon;
};

/// What VXLAN over IPv4 adds to a tenant's packet between two switches.
inline constexpr Bytes kTunnelHeader = 50_B;

struct SwitchConfig {
  Time latency;
  Time convergence;
  bool in_band_telemetry = true;
  Bytes pool;
  Buffering buffering;
  Routing routing;
  std::string buffering_name;
  std::string routing_name;
  std::optional<PauseThresholds> fixed_pause;
  std::array<ClassConfig, kPriorities> classes;
};

/// The keys of the scenario's `switch`.
Params switch_params(const Catalog& catalog);
SwitchConfig make_switch_config(const Value& keys, const Catalog& catalog);

}  // namespace weft
