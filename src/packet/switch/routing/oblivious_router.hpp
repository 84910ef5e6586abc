// A router whose choice follows from the packet and the routes alone.
#pragma once

#include "packet/switch/forwarding_table.hpp"
#include "wire/router.hpp"

namespace weft {

/// The switch asks it about many packets at once, which takes no call and no branch for each.
class ObliviousRouter : public Router {
 public:
  /// As ForwardingTable::look_up. What it leaves open goes to `choose`.
  virtual void choose_ahead(std::span<Packet* const> packets, const ForwardingTable& table,
                            ForwardingTable::Way* ways) const = 0;
};

}  // namespace weft
