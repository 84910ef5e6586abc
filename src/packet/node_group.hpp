// Nodes that very short links join.
#pragma once

#include <queue>
#include <vector>

#include "packet/context.hpp"
#include "packet/mail_exchange.hpp"

namespace weft {

/// Within the engine's window they take turns in small steps of their own, so that such a link does
/// not set the window for the whole fabric.
class NodeGroup final : public Context {
 public:
  /// `members` rise. `lookahead` is the least time in which one can affect another.
  NodeGroup(std::vector<NodeId> members, Time lookahead, Seed seed, Context& outside,
            PacketEngine::Partition& partition);

  /// Keeps a member's arrivals of this window. True for the first member of a window.
  bool take(NodeId id, Node& node, std::span<Packet* const> arrivals, Time from);
  /// Once all have been taken. It asks the engine for the members' next wake-ups.
  void run(const std::function<Node&(NodeId)>& node_of, Time until);

  void send(NodeId node, PortId port, Time at, const Packet& packet) override;
  std::uint32_t inbox_of(NodeId node) const override;
  Store<Extension>& extensions() override { return outside_.extensions(); }
  void trace(const Packet& packet, const TraceEvent& event) override {
    outside_.trace(packet, event);
  }
  void count_loss(const Packet& packet, Time at, NodeId node, PortId port) override {
    outside_.count_loss(packet, at, node, port);
  }

 private:
  /// In order, and read from the front.
  struct Arrivals {
    std::vector<Packet> packets;
    std::size_t read = 0;

    Time next() const { return read == packets.size() ? kNever : packets[read].at; }
  };
  struct Member {
    Arrivals from_outside;
    Arrivals from_inside;
    Time timer = kNever;
    Time listed = kNever;  ///< its entry among the turns
    bool is_active = false;
  };
  using Turn = std::pair<Time, std::size_t>;

  /// The number of members, for a node that is none.
  std::size_t index_of(NodeId node) const;
  bool comes_before(const Packet& a, const Packet& b) const {
    return a.at != b.at ? a.at < b.at : ties_.rank(a) < ties_.rank(b);
  }
  void list(std::size_t index);
  void take_turn(Member& member, Node& node, Time until);

  std::vector<NodeId> ids_;
  std::vector<Member> members_;
  Time lookahead_;
  TieBreaker ties_;
  Context& outside_;
  PacketEngine::Partition& partition_;
  Time until_;
  std::vector<std::size_t> active_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns_;
  std::vector<Packet*> due_;
};

}  // namespace weft
