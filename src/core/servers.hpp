// How hosts, which are GPUs, are grouped: runs of them share a NIC, a server and NVLink.
#pragma once

#include "core/ids.hpp"
#include "core/units.hpp"

namespace weft {

struct Gpu;

struct Servers {
  std::uint32_t gpus = 1;    ///< in each server
  std::uint32_t domain = 1;  ///< GPUs that share NVLink: those of one server, or of a rack
  std::uint32_t gpus_per_nic = 1;
  Rate nvlink_rate = {};
  Time nvlink_delay = kNever;  ///< the least, so it bounds the lookahead
  const Gpu* gpu = nullptr;    ///< where the scenario names one

  std::uint32_t server_of(HostId host) const { return host / gpus; }
  std::uint32_t domain_of(HostId host) const { return host / domain; }
  bool share_nvlink(HostId a, HostId b) const { return domain_of(a) == domain_of(b); }
  std::uint32_t nics() const { return gpus / gpus_per_nic; }
  std::uint32_t rail_of(HostId host) const { return host % gpus / gpus_per_nic; }
  /// The host that has the links of this one's NIC.
  HostId nic_of(HostId host) const { return host - host % gpus_per_nic; }
};

}  // namespace weft
