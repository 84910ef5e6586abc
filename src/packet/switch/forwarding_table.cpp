#include "packet/switch/forwarding_table.hpp"

#include <map>

namespace weft {
namespace {

/// Empty if two hosts share their low bits.
std::vector<std::uint32_t> by_low_bits(const std::map<HostId, std::uint32_t>& sets,
                                       std::size_t size) {
  std::vector<std::uint32_t> table(size, Routes::kNoRoute);
  for (const auto& [host, set] : sets) {
    if (std::exchange(table[host % size], set) != Routes::kNoRoute) return {};
  }
  return table;
}

}  // namespace

ForwardingTable::ForwardingTable(const Routes& routes, NodeId node,
                                 std::span<const PortState> ports, bool always_choose)
    : edge_of_host_(routes.edge_of_host()), table_(routes.table(node)) {
  const auto next_id = [this] { return static_cast<std::uint32_t>(hops_.size()); };
  for (const HopSet& set : routes.sets(node)) {
    NextHops hops{next_id(), {}};
    for (std::size_t i = 0; i < set.ports.size(); ++i) {
      if (!ports[set.ports[i]].up) continue;
      hops.ports.push_back(set.ports[i]);
      if (!set.weights.empty()) hops.weights.push_back(set.weights[i]);
    }
    hops_.push_back(std::move(hops));
  }
  std::map<HostId, std::uint32_t> attached;
  for (std::size_t port = 0; port < ports.size(); ++port) {
    if (ports[port].peer >= edge_of_host_.size()) continue;
    const auto [entry, added] = attached.emplace(ports[port].peer, next_id());
    if (added) hops_.push_back({next_id(), {}});
    if (ports[port].up) hops_[entry->second].ports.push_back(static_cast<PortId>(port));
  }
  hops_.shrink_to_fit();
  has_hosts_ = !attached.empty();
  for (std::size_t size = 1; attached_.empty(); size *= 2) attached_ = by_low_bits(attached, size);
  attached_mask_ = static_cast<std::uint32_t>(attached_.size() - 1);
  fans_.reserve(hops_.size());
  for (const NextHops& hops : hops_) {
    const Way open = kOpen + hops.id;
    const auto first = static_cast<std::uint32_t>(choices_.size());
    choices_.insert(choices_.end(), hops.ports.begin(), hops.ports.end());
    if (hops.ports.empty()) choices_.push_back(open);
    fans_.push_back({hops.ports.size() == 1 && !always_choose ? hops.ports[0] : open, first,
                     static_cast<std::uint32_t>(choices_.size()) - first});
  }
  choices_.shrink_to_fit();
}

}  // namespace weft
