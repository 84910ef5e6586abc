// The places of a communicator's ranks in servers, and its rings and trees.
#pragma once

#include "core/servers.hpp"
#include "workload/schedule.hpp"

namespace weft {

/// Where the ranks of one communicator sit. As NCCL does, it takes all that share NVLink for one
/// server. Its servers are counted in the order in which its
/// ranks first name them, and each server's ranks by their rails.
///
/// Channel c enters a server at its c-th rank, wrapping round, and so uses that rank's NIC.
class Layout {
 public:
  Layout(std::vector<HostId> hosts, const Servers& servers);

  Rank ranks() const { return static_cast<Rank>(hosts_.size()); }
  HostId host(Rank rank) const { return hosts_[rank]; }
  std::uint32_t servers() const { return static_cast<std::uint32_t>(first_.size() - 1); }
  std::uint32_t server_of(Rank rank) const { return server_of_[rank]; }
  bool share_server(Rank a, Rank b) const { return server_of_[a] == server_of_[b]; }
  std::uint32_t gpus_in(std::uint32_t server) const { return first_[server + 1] - first_[server]; }
  /// In its emptiest server.
  std::uint32_t least_gpus() const { return least_gpus_; }

  std::uint32_t most_gpus() const { return most_gpus_; }
  /// That the ranks of one server use, where they use the fewest.
  std::uint32_t least_nics() const { return least_nics_; }

  /// How many of its server's ranks the channel visits before this one.
  std::uint32_t depth(Rank rank, std::uint32_t channel) const;
  Rank at_depth(std::uint32_t server, std::uint32_t depth, std::uint32_t channel) const;
  /// Along the channel's ring, which visits all of a server before it leaves. It wraps round.
  Rank at_position(std::int64_t position, std::uint32_t channel) const;
  std::int64_t position(Rank rank, std::uint32_t channel) const {
    return first_[server_of_[rank]] + depth(rank, channel);
  }
  /// A node of the channel's tree of servers.
  const TreeNode& tree_node(std::uint32_t server, std::uint32_t channel) const {
    return trees_[channel / least_gpus_ % 2][server];
  }

  /// The rank in the server of `from` that is on the rail of `to`, or else `from` itself.
  Rank on_rail_of(Rank from, Rank to) const;

 private:
  std::vector<HostId> hosts_;
  Servers hardware_;
  std::vector<Rank> order_;           ///< server by server
  std::vector<std::uint32_t> first_;  ///< each server's place in that order, and then its end
  std::vector<std::uint32_t> server_of_;
  std::vector<std::uint32_t> place_;  ///< within its server
  std::uint32_t least_gpus_ = 0;
  std::uint32_t most_gpus_ = 0;
  std::uint32_t least_nics_ = 0;
  std::array<Tree, 2> trees_;
};

}  // namespace weft
