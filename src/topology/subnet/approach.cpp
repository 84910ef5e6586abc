#include "topology/subnet/approach.hpp"

#include <algorithm>

namespace weft {

void Approach::aim_at(HostId host) {
  host_ = host;
  std::vector<NodeId> attached;
  for (const Graph::End& end : graph_.ports(host)) {
    if (is_up(end) && !graph_.is_host(end.peer) && std::ranges::count(attached, end.peer) == 0) {
      attached.push_back(end.peer);
    }
  }
  if (attached == attached_) return;
  order_ = attached_ = attached;
  std::fill(distance_.begin() + graph_.hosts(), distance_.end(), std::numeric_limits<int>::max());
  for (const NodeId node : order_) distance_[node] = 0;
  for (std::size_t done = 0; done < order_.size(); ++done) {
    const NodeId node = order_[done];
    for (const Graph::End& end : graph_.ports(node)) {
      if (!is_up(end) || graph_.is_host(end.peer) || distance_[end.peer] <= distance_[node] + 1) {
        continue;
      }
      distance_[end.peer] = distance_[node] + 1;
      order_.push_back(end.peer);
    }
  }
}

}  // namespace weft
