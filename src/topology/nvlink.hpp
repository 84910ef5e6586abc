#pragma once

#include "core/param.hpp"
#include "core/servers.hpp"
#include "core/value.hpp"

namespace weft {

/// The key `gpus_per_server`, with this default.
Param gpus_per_server_param(const std::string& fallback = "");
/// The key `nvlink`.
Param nvlink_param();

/// From those two keys. Without `gpus_per_server` there are no servers, and so no NCCL.
Servers read_servers(const Value& topology);

}  // namespace weft
