// The keys with which every kind of topology puts its hosts in servers.
#pragma once

#include "core/param.hpp"
#include "core/servers.hpp"
#include "settings/value.hpp"

namespace weft {

/// `gpu`, `gpus_per_server`, `nics_per_server` and `nvlink`.
Params server_params();

/// Without `gpu` or `gpus_per_server`, a server has `usual_gpus`. If that is 0 there are no
/// servers, and so no NCCL.
Servers read_servers(const Value& topology, std::uint32_t usual_gpus = 0);

/// Sets the keys that `read_servers` needs to give these servers.
void write_servers(const Servers& servers, Value& topology);

}  // namespace weft
