// Hashes a flow onto one of the next hops, with or without resilient buckets.
#pragma once

#include "core/param.hpp"
#include "settings/value.hpp"
#include "wire/router.hpp"

namespace weft {

struct HashSettings {
  std::uint32_t buckets = 0;  ///< 0 without resilient hashing
  bool weighted = false;
};

/// `resilient` and `buckets`.
Params hash_params();
HashSettings read_hash_settings(const Value& keys);

/// Keeps a flow on one port. Each switch has its own seed, or every tier would repeat the choice
/// of the tier below and leave most paths unused.
class FlowHash {
 public:
  explicit FlowHash(Seed seed, HashSettings settings = {})
      : seed_(seed.of("hash").value()), settings_(settings) {}

  std::uint64_t of(const Packet& packet) const { return mix(seed_ + packet.entropy); }

  PortId choose(const Packet& packet, const NextHops& hops, const SwitchView& view) const {
    if (settings_.buckets != 0 || follows_weights(hops)) {
      [[unlikely]] return choose_slowly(packet, hops, view);
    }
    return hops.ports[pick(of(packet), hops.ports.size())];
  }
  /// Whether a flow's port follows from its hash and the number of ports alone.
  bool is_plain() const { return settings_.buckets == 0 && !settings_.weighted; }

 private:
  bool follows_weights(const NextHops& hops) const {
    return settings_.weighted && !hops.weights.empty();
  }
  PortId choose_slowly(const Packet& packet, const NextHops& hops, const SwitchView& view) const;
  static PortId by_weight(std::uint64_t word, const NextHops& hops);
  PortId by_bucket(std::uint32_t bucket, const NextHops& hops, const NextHops& healthy) const;

  std::uint64_t seed_;
  HashSettings settings_;
};

}  // namespace weft
