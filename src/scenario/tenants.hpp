// Divides the hosts among tenants that cannot reach each other.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/param.hpp"
#include "settings/value.hpp"
#include "topology/graph.hpp"

namespace weft {

/// Each tenant is one EVPN VRF. Hosts in none share the default VRF, which has no tunnel.
class Tenants {
 public:
  Tenants() = default;
  Tenants(const Value& keys, const Graph& graph);

  const std::vector<std::string>& names() const { return names_; }
  std::optional<std::uint32_t> of(HostId host) const {
    return tenant_of_.empty() ? std::nullopt : tenant_of_[host];
  }
  /// Such as `tenant "red"`, or "no tenant".
  std::string describe(HostId host) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::optional<std::uint32_t>> tenant_of_;
};

Param tenants_param();

}  // namespace weft
