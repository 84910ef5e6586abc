// The keys that every kind of topology shares: its cables, and its servers.
#pragma once

#include "core/param.hpp"
#include "core/servers.hpp"
#include "settings/value.hpp"
#include "topology/graph.hpp"

namespace weft {

/// `rate`, `delay` and `length`, with these defaults.
Params cable_params(const std::string& rate = "", const std::string& delay = "");

/// What `keys` leaves open comes from `inherited`.
Cable read_cable(const Value& keys, Cable inherited);

/// Refuses a fabric that is past the limits, before it is built.
void check_fabric_size(const Where& where, double hosts, double switches, double links);

/// The key `gpus_per_server`, with this default.
Param gpus_per_server_param(const std::string& fallback = "");
/// The key `nvlink`.
Param nvlink_param();

/// From those two keys. Without `gpus_per_server` there are no servers, and so no NCCL.
Servers read_servers(const Value& topology);

}  // namespace weft
