#include "packet/switch/routing/flow_hash.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace weft {

Params hash_params() {
  return {param::boolean("resilient", "false",
                         "Flows hash into buckets, and only the buckets of a lost port move"),
          param::integer("buckets", "64",
                         "Buckets for each group of next hops, under `resilient`; a power of two")
              .range(64, 4096)
              .source("Cumulus Linux")};
}

HashSettings read_hash_settings(const Value& keys) {
  const auto buckets = static_cast<std::uint32_t>(keys["buckets"].integer());
  if (!std::has_single_bit(buckets)) {
    refuse(keys["buckets"].where(), "switch.routing.buckets must be a power of two; use {} or {}",
           std::bit_floor(buckets), std::bit_ceil(buckets));
  }
  return {keys["resilient"].boolean() ? buckets : 0, keys["weighted"].value_or(false)};
}

[[gnu::noinline]] PortId FlowHash::choose_slowly(const Packet& packet, const NextHops& hops,
                                                 const SwitchView& view) const {
  if (settings_.buckets == 0) return by_weight(of(packet), hops);
  return by_bucket(pick(of(packet), settings_.buckets), hops, view.healthy_hops(packet.dst));
}

PortId FlowHash::by_weight(std::uint64_t word, const NextHops& hops) {
  double left =
      Random(word).uniform() * std::accumulate(hops.weights.begin(), hops.weights.end(), 0.0);
  for (std::size_t i = 0; i + 1 < hops.ports.size(); ++i) {
    left -= hops.weights[i];
    if (left < 0) return hops.ports[i];
  }
  return hops.ports.back();
}

/// Buckets are dealt round robin over the healthy ports. One whose port is gone walks a fixed
/// random sequence of the others, so it stays put unless its new port goes too.
PortId FlowHash::by_bucket(std::uint32_t bucket, const NextHops& hops,
                           const NextHops& healthy) const {
  const std::size_t count = healthy.ports.size();
  if (&hops == &healthy && !follows_weights(hops)) return healthy.ports[bucket % count];
  Random walk(mix(seed_, bucket));
  const double best = follows_weights(hops) ? *std::ranges::max_element(hops.weights) : 1;
  for (std::size_t tries = 0; tries < 16 * count; ++tries) {
    const PortId port = healthy.ports[tries == 0 ? bucket % count : walk.below(count)];
    const double draw = walk.uniform();
    const auto index =
        static_cast<std::size_t>(std::ranges::find(hops.ports, port) - hops.ports.begin());
    if (index < hops.ports.size() &&
        (!follows_weights(hops) || draw * best < hops.weights[index])) {
      return port;
    }
  }
  // The routes have moved to other ports altogether.
  return follows_weights(hops) ? by_weight(walk.next(), hops)
                               : hops.ports[bucket % hops.ports.size()];
}

}  // namespace weft
