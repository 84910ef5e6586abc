// SHARP's aggregation node: the part of a switch that adds up packets and multicasts the sum.
//
// A host takes part by sending to itself. The switch holds each child's packet until all children
// have sent the same one, and passes one packet with their sum to its parent. When the total comes
// back, every held packet returns by its own port with the total in it. The hosts' transport thus
// acknowledges the whole round, and repairs whatever is lost in it.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "packet/context.hpp"
#include "topology/reduction_trees.hpp"

namespace weft {

class Aggregator {
 public:
  /// What it has the switch do with a packet.
  using Outlet = std::function<void(Packet& packet, PortId port)>;

  static bool is_reduced(const Packet& packet) {
    return packet.src == packet.dst && packet.kind == PacketKind::data;
  }

  /// `trees` is by job.
  Aggregator(NodeId node, std::vector<const ReductionTrees*> trees, Context& context, Outlet send,
             Outlet drop)
      : node_(node),
        trees_(std::move(trees)),
        context_(context),
        send_(std::move(send)),
        drop_(std::move(drop)) {}

  void take(Packet packet, bool is_from_host);
  /// The packets that it holds, and those that it has ended less those that it has made.
  std::int64_t balance() const { return balance_; }

 private:
  /// One sequence number of one tree.
  struct Round {
    std::vector<Packet> held;
    std::vector<std::byte> sum;
    bool is_complete = false;  ///< `sum` is the total
  };
  struct Tree {
    Psn first = 0;  ///< all rounds before it are complete, and carried no real bytes
    std::deque<Round> rounds;
  };

  void hold(const Packet& packet, Round& round);
  void send_up(const Round& round, std::uint32_t tree, PortId parent);
  void complete(Round& round);
  void send_back(Packet packet, const std::vector<std::byte>& total);

  NodeId node_;
  std::vector<const ReductionTrees*> trees_;
  Context& context_;
  Outlet send_;
  Outlet drop_;
  std::map<std::pair<JobId, std::uint32_t>, Tree> state_;
  std::int64_t balance_ = 0;
};

}  // namespace weft
