// What real runs of NCCL spend beyond its tuner's plan. The constants are fitted to published
// sweeps of nccl-tests, and docs/nccl.md lists them.
#pragma once

#include "core/gpus.hpp"
#include "workload/collective_data.hpp"
#include "workload/nccl/layout.hpp"
#include "workload/nccl/settings.hpp"

namespace weft {

/// One way of moving data over NVLink.
struct NvlinkUse {
  double share = 0;  ///< of NVLink's rate, that it reaches in the end
  /// It nears that rate slowly: a transfer of t takes sqrt(t x fill) longer.
  Time fill = {};
};

struct GpuCosts {
  Time launch;           ///< on top of the tuner's base latency
  Time nvlink_hop;       ///< likewise
  Time exchange_launch;  ///< in all, for sends and receives
  NvlinkUse ring;
  NvlinkUse exchange;
  NvlinkUse nvls;   ///< no share where the GPU lacks it
  double pace = 1;  ///< the share of a NIC's rate at which it is fed
};

/// Where the scenario names no GPU, its NVLink tells.
Generation generation_of(const Servers& servers);
const GpuCosts& costs_of(const Servers& servers);

/// What one collective spends in software.
struct Overheads {
  Time launch;
  // Added to each message's way.
  Time nvlink_delay;
  Time network_delay;
  double nvlink_load = 1;  ///< the bytes of NVLink's time that one byte of a message takes
  double pace = 1;
};

Overheads overheads_of(const Layout& layout, const CollectiveSpec& spec,
                       const CollectiveSettings& settings, Algorithm algorithm, Protocol protocol);

/// How NCCL hands over a send that is no part of a collective. `nic` is the GPU whose NIC it takes.
Handover send_handover(const CollectiveSettings& settings, HostId nic, Bytes size);

/// Whether the servers of this communicator reduce in NVLink's switch.
inline bool has_nvls(const Layout& layout, const CollectiveSettings& settings) {
  return settings.nvls && layout.least_gpus() > 2;
}

}  // namespace weft
