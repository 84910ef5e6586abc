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
  Rate pcie = Rate::max();     ///< each way, between a NIC and GPU memory
  const Gpu* gpu = nullptr;    ///< where the scenario names one

  std::uint32_t server_of(HostId host) const { return host / gpus; }
  std::uint32_t domain_of(HostId host) const { return host / domain; }
  bool share_nvlink(HostId a, HostId b) const { return domain_of(a) == domain_of(b); }
  /// What a host sends to itself goes to the switches, which reduce it.
  bool over_nvlink(HostId from, HostId to) const { return from != to && share_nvlink(from, to); }
  std::uint32_t nics() const { return gpus / gpus_per_nic; }
  std::uint32_t rail_of(HostId host) const { return host % gpus / gpus_per_nic; }
  /// The host that has the links of this one's NIC.
  HostId nic_of(HostId host) const { return host - host % gpus_per_nic; }
  /// The GPU in the server of `from` that has the same place at its NIC, on the rail of `to`.
  HostId on_rail_of(HostId from, HostId to) const {
    return from - rail_of(from) * gpus_per_nic + rail_of(to) * gpus_per_nic;
  }
  /// The number, between two NICs, of a stream between two GPUs. It ends in their places there.
  std::uint32_t nic_stream(HostId from, HostId to, std::uint32_t stream) const {
    return (stream * gpus_per_nic + from % gpus_per_nic) * gpus_per_nic + to % gpus_per_nic;
  }
  /// On the fabric each of a job's streams becomes so many, to tell the GPUs at its ends apart.
  std::uint32_t streams_for_each() const { return domain * gpus_per_nic * gpus_per_nic; }
};

}  // namespace weft
