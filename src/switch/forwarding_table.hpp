#pragma once

#include <span>
#include <vector>

#include "core/prefetch.hpp"
#include "topology/routes.hpp"
#include "wire/switch_view.hpp"

namespace weft {

/// One switch's view of the routes: from a destination to the ports that lead there.
class ForwardingTable {
 public:
  struct PortState {
    NodeId peer = 0;
    bool up = true;
  };
  static constexpr PortId kNoOnlyPort = 0xffff;

  /// `routes` must outlive it. `always_choose` leaves even a single port to the router.
  ForwardingTable(const Routes& routes, NodeId node, std::span<const PortState> ports,
                  bool always_choose = false);

  std::uint32_t edge_of(HostId host) const { return edge_of_host_[host]; }

  std::uint32_t set_of(HostId host) const {
    const std::uint32_t id = table_[edge_of_host_[host]];
    const std::uint32_t if_attached = attached_[host & attached_mask_];
    return id == Routes::kAttached ? if_attached : id;
  }
  /// kNoOnlyPort where there is a choice, or no route.
  PortId only_port(std::uint32_t set) const { return only_port_[set]; }
  /// With no ports where there is no route.
  const NextHops& hops(std::uint32_t set) const { return hops_[set]; }
  const NextHops& find(HostId host) const { return hops_[set_of(host)]; }

  /// If that takes fewer fetches than there are lookups to come.
  void prefetch(std::size_t lookups) const {
    if (table_.size_bytes() < lookups * 32) prefetch_all(table_);
    prefetch_all(only_port_);
    __builtin_prefetch(attached_.data());
  }

 private:
  std::span<const std::uint32_t> edge_of_host_;
  std::span<const Routes::SetId> table_;
  std::vector<std::uint32_t>
      attached_;  // by as many low bits of a host as tell its own hosts apart
  std::uint32_t attached_mask_ = 0;
  std::vector<PortId> only_port_;
  std::vector<NextHops> hops_;
};

}  // namespace weft
