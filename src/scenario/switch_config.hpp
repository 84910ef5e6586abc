// A switch's keys, and the typed configuration that they give.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "core/param.hpp"
#include "settings/value.hpp"
#include "wire/catalog.hpp"

namespace weft {

/// The chance of a mark rises from 0 at `min` to `probability` at `max`, and is 1 above it.
struct EcnProfile {
  Bytes min = Bytes::max();
  Bytes max = Bytes::max();
  double probability = 0;
};

struct EcnConfig {
  /// A threshold that is absent follows the port's bandwidth-delay product.
  struct Curve {
    std::optional<Bytes> min = Bytes::max();
    std::optional<Bytes> max = Bytes::max();
    double probability = 0;
  };

  Curve usual;
  std::map<Rate, Curve> by_port_rate;
  bool marks_last_hop = true;

  /// `product` is the port's bandwidth-delay product, in whole `frame`s.
  EcnProfile at(Rate port_rate, std::int64_t product = 0, Bytes frame = {}) const;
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

struct Trimming {
  std::optional<Bytes> threshold;  ///< one bandwidth-delay product where absent
  Bytes size;
};

struct WatchdogSettings {
  Time detection;
  Time restoration;
};

/// The 2,048 blocks that InfiniBand's 12-bit credit limit can offer.
inline constexpr Bytes kUsualCreditBuffer = 128_KiB;

struct CreditSettings {
  std::optional<Bytes> buffer;  ///< sized from each link's round trip where absent
  bool sprays_lanes = false;
};

/// What VXLAN over IPv4 adds to a tenant's packet between two switches.
inline constexpr Bytes kTunnelHeader = 50_B;

struct SwitchConfig {
  Time latency;
  Time convergence;
  bool in_band_telemetry = true;
  bool cut_through = false;
  bool sharp = false;
  Bytes pool;
  Buffering buffering;
  Routing routing;
  std::string buffering_name;
  std::string routing_name;
  std::optional<PauseThresholds> fixed_pause;
  std::optional<WatchdogSettings> watchdog;
  std::optional<CreditSettings> credits;
  std::optional<Trimming> trimming;
  std::array<ClassConfig, kPriorities> classes;
};

/// The keys of the scenario's `switch`.
Params switch_params(const Catalog& catalog);
SwitchConfig make_switch_config(const Value& keys, const Catalog& catalog);

}  // namespace weft
