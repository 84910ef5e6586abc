// The terms of a connection, and how a NIC looks them up.
#pragma once

#include <vector>

#include "runtime/network.hpp"
#include "scenario/nic_config.hpp"
#include "wire/transport.hpp"

namespace weft {

/// What the two NICs of a connection agree on before it carries anything.
struct Agreement {
  const Transport* transport = nullptr;
  const CongestionScheme* control = nullptr;
  Framing framing;
  RetryPolicy retry;
  Time cnp_gap;
  std::int64_t ack_every = 1;
  Rate max_rate;
  PlanePolicy planes;
  std::uint16_t flags = 0;  ///< set on every data packet
  std::uint8_t hook = Packet::kNoHook;
  bool addressed = false;  ///< packets carry an extension, with their address and any payload
  bool notes_repairs = false;
};

/// A way to the peer, by one of the sender's ports.
struct PathPlan {
  PortId port = 0;
  PathFacts facts;
  QueueBounds queues = {};
};

/// Stands in for connection management, which takes no simulated time.
class Directory {
 public:
  virtual ~Directory() = default;

  virtual Agreement agree(const ConnectionId& id) const = 0;
  virtual std::vector<PathPlan> paths(const ConnectionId& id, const Agreement& agreement) const = 0;
  virtual std::uint32_t entropy(const ConnectionId& id) const = 0;
};

/// Consecutive packets that had to be made up for, and when they were.
struct Repair {
  enum class How : std::uint8_t {
    placed,        ///< the receiver has their resent copies
    acknowledged,  ///< the sender has learnt of them only by asking again
    reconnected,   ///< they had to wait while all of the sender's links were down
  };

  HostId src = 0;
  std::uint32_t connection = 0;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  Time at;  ///< kNever for what a sender still waits for
  How how = How::placed;
  JobId job = 0;  ///< of a sender
};

}  // namespace weft
