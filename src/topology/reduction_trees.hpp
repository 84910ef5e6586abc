// The trees of switches that add up what some connections send, as SHARP's aggregation manager
// sets them up when a communicator starts. They stay as they are when a link fails.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "topology/routes.hpp"

namespace weft {

class ReductionTrees {
 public:
  /// A connection from a host to itself.
  using Member = std::pair<HostId, std::uint32_t>;
  /// One end of a link.
  using Hop = std::pair<NodeId, PortId>;

  struct Place {
    std::uint32_t tree = 0;
    /// The links between switches that joined it to the tree. Each link has one such member.
    std::vector<Hop> links = {};
  };
  /// A switch's part in one tree.
  struct Junction {
    std::uint32_t children = 0;
    std::optional<PortId> parent = {};
  };

  /// Each member has one link. The tree takes the links that the fewest trees use so far, as
  /// `load` counts them by link.
  void add(const Graph& graph, const Routes& routes, std::span<const Member> members,
           std::vector<std::uint32_t>& load);

  bool has(const Member& member) const { return places_.contains(member); }
  const Place& place(const Member& member) const { return places_.at(member); }
  const Junction& junction(NodeId node, std::uint32_t tree) const {
    return junctions_[tree].at(node);
  }
  bool passes(NodeId node) const { return node < is_passed_.size() && is_passed_[node]; }

 private:
  std::map<Member, Place> places_;
  std::vector<std::map<NodeId, Junction>> junctions_;  // by tree
  std::vector<bool> is_passed_;
};

}  // namespace weft
