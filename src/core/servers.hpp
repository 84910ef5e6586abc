// Runs of `gpus` hosts share a server, within which NVLink joins them.
#pragma once

#include "core/ids.hpp"
#include "core/units.hpp"

namespace weft {

struct Servers {
  std::uint32_t gpus = 1;
  Rate nvlink_rate = {};
  Time nvlink_delay = kNever;  ///< the least, so it bounds the lookahead

  std::uint32_t server_of(HostId host) const { return host / gpus; }
};

}  // namespace weft
