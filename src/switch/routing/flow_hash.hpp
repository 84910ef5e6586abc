#pragma once

#include "wire/router.hpp"

namespace weft {

/// Keeps a flow on one port. Each switch has its own seed, or every tier would repeat the choice
/// of the tier below and leave most paths unused.
class FlowHash {
 public:
  explicit FlowHash(Seed seed) : seed_(seed.of("hash").value()) {}

  std::uint64_t of(const Packet& packet) const { return mix(seed_ + packet.entropy); }
  PortId choose(const Packet& packet, const NextHops& hops) const {
    return hops.ports[pick(of(packet), hops.ports.size())];
  }

 private:
  std::uint64_t seed_;
};

}  // namespace weft
