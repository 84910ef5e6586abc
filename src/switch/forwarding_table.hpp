#pragma once

#include <tsl/robin_map.h>

#include <span>
#include <vector>

#include "link/port.hpp"
#include "topology/routes.hpp"
#include "wire/router.hpp"

namespace weft {

/// One switch's view of the routes: from a destination to the ports that lead there.
class ForwardingTable {
 public:
  /// `routes` must outlive its use here.
  void install(const Routes& routes, NodeId node, std::span<const PortSetup> ports);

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
