// One switch's view of the routes: from a destination to the ports that lead there.
#pragma once

#include <span>
#include <vector>

#include "packet/engine/prefetch.hpp"
#include "topology/routes.hpp"
#include "wire/switch_view.hpp"

namespace weft {

class ForwardingTable {
 public:
  struct PortState {
    NodeId peer = 0;
    bool up = true;
  };
  /// A port; or `kOpen` plus the number of a set, where there is a choice to make or no route.
  using Way = std::uint32_t;
  static constexpr Way kOpen = 0x10000;

  /// `routes` must outlive it. `always_choose` leaves even a single port to the router.
  ForwardingTable(const Routes& routes, NodeId node, std::span<const PortState> ports,
                  bool always_choose = false);

  std::uint32_t edge_of(HostId host) const { return edge_of_host_[host]; }

  std::uint32_t set_of(HostId host) const {
    const std::uint32_t id = table_[edge_of_host_[host]];
    const std::uint32_t if_attached = attached_[host & attached_mask_];
    return id == Routes::kAttached ? if_attached : id;
  }
  /// Fills in the way of each packet.
  void look_up(std::span<Packet* const> packets, Way* ways) const {
    each_way(packets, ways, [](const Packet&, const Fan& fan) { return fan.way; });
  }
  /// The same, where `choose(packet, count)` picks among a set's ports.
  template <class Choose>
  void look_up(std::span<Packet* const> packets, Way* ways, Choose choose) const {
    if (choices_.size() == fans_.size()) return look_up(packets, ways);  // no set has two ports
    each_way(packets, ways, [this, choose](const Packet& packet, const Fan& fan) {
      return choices_[fan.first + choose(packet, fan.count)];
    });
  }

  /// With no ports where there is no route.
  const NextHops& hops(std::uint32_t set) const { return hops_[set]; }
  const NextHops& find(HostId host) const { return hops_[set_of(host)]; }

  /// If that takes fewer fetches than there are lookups to come.
  void prefetch(std::size_t lookups) const {
    if (table_.size_bytes() < lookups * 32) prefetch_all(table_);
    prefetch_all(fans_);
    prefetch_all(choices_);
    prefetch_line(attached_.data());
  }

 private:
  struct Fan {
    Way way;
    std::uint32_t first;  ///< among `choices_`
    std::uint32_t count;  ///< one at least, which is the open way if there is no route
  };

  template <class WayOf>
  void each_way(std::span<Packet* const> packets, Way* __restrict ways, WayOf way_of) const {
    if (has_hosts_) {
      for (const Packet* packet : packets) *ways++ = way_of(*packet, fans_[set_of(packet->dst)]);
      return;
    }
    for (const Packet* packet : packets) {
      *ways++ = way_of(*packet, fans_[table_[edge_of(packet->dst)]]);
    }
  }

  std::span<const std::uint32_t> edge_of_host_;
  std::span<const Routes::SetId> table_;
  std::vector<std::uint32_t>
      attached_;  // by as many low bits of a host as tell its own hosts apart
  std::uint32_t attached_mask_ = 0;
  bool has_hosts_ = false;
  std::vector<Fan> fans_;
  std::vector<Way> choices_;
  std::vector<NextHops> hops_;
};

}  // namespace weft
