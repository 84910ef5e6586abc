#pragma once

#include <tsl/robin_map.h>

#include <span>
#include <vector>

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

  /// `routes` must outlive it.
  ForwardingTable(const Routes& routes, NodeId node, std::span<const PortState> ports);

  std::uint32_t edge_of(HostId host) const { return edge_of_host_[host]; }

  /// With no ports where there is no route.
  const NextHops& find(HostId host) const {
    const Routes::SetId id = table_[edge_of_host_[host]];
    return hops_[id == Routes::kAttached ? attached_.find(host)->second : id];
  }

 private:
  std::span<const std::uint32_t> edge_of_host_;
  std::span<const Routes::SetId> table_;
  std::vector<NextHops> hops_;
  tsl::robin_map<HostId, std::uint32_t> attached_;
};

}  // namespace weft
