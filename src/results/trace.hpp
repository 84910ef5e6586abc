// The journeys of single packets, which `--trace` asks for.
#pragma once

#include "core/ids.hpp"
#include "core/units.hpp"

namespace weft {

/// One step in the journey of a traced packet.
struct TraceEvent {
  enum class What : std::uint8_t { sent, resent, forwarded, trimmed, dropped, placed, discarded };

  Time at;
  What what = What::sent;
  NodeId node = 0;
  PortId port = 0;
  Bytes queue = {};        ///< ahead of it at the chosen port
  std::int64_t order = 0;  ///< how many of the connection's packets were placed before it
};

struct TraceRecord {
  HostId src = 0;
  HostId dst = 0;
  std::uint32_t connection = 0;
  std::uint32_t psn = 0;
  Time sent_at;
  std::int64_t message = 0;  ///< counted per connection
  Bytes offset;              ///< of its payload in that message
  TraceEvent event;
};

}  // namespace weft
