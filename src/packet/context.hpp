// What a switch or a host is to the engine, and all that it sees of the world outside it.
#pragma once

#include <span>

#include "control/controlled_fabric.hpp"
#include "core/random.hpp"
#include "packet/engine/inbox_ends.hpp"
#include "packet/engine/store.hpp"
#include "packet/link/packet_pool.hpp"
#include "results/trace.hpp"
#include "wire/packet.hpp"

namespace weft {

/// All that a node sees of the world outside it.
class Context {
 public:
  virtual ~Context() = default;

  /// Hands over a copy of the packet, and its extension.
  virtual void send(NodeId node, PortId port, Time at, const Packet& packet) = 0;
  virtual Store<Extension>& extensions() = 0;
  virtual void trace(const Packet& packet, const TraceEvent& event) = 0;
  /// A packet is lost to a fault, or to the want of a route, at this port.
  virtual void count_loss(const Packet& packet, Time at, NodeId node, PortId port) = 0;

  /// A node's place among `inbox_ends()`.
  virtual std::uint32_t inbox_of(NodeId /*node*/) const { return 0; }
  /// Where it has room, writing a packet there is the same as `send`.
  const InboxEnds<Packet>& inbox_ends() const { return *inbox_ends_; }

  /// The memory behind the queues of its nodes.
  PacketPool& pool() { return pool_; }

  /// Null if the packet has none.
  Extension* extension_of(const Packet& packet) {
    return packet.extension == 0 ? nullptr : &extensions()[packet.extension];
  }

  /// Ends the life of a packet that is not sent on.
  void discard(const Packet& packet) {
    if (packet.extension != 0) extensions().release(packet.extension);
  }

 protected:
  static constexpr InboxEnds<Packet> kNoInboxes{};
  const InboxEnds<Packet>* inbox_ends_ = &kNoInboxes;

 private:
  PacketPool pool_;
};

/// A switch or a host.
class Node {
 public:
  virtual ~Node() = default;

  /// Handles `arrivals`, which are in order, and its own timers before `until`. Timers go before
  /// arrivals of the same time. Gives the time of its next timer.
  virtual Time run(std::span<Packet* const> arrivals, Time until) = 0;
  /// Between runs, when all before `now` has happened. It sends nothing, and must run at `now`.
  virtual void set_condition(Time now, PortId port, const PortCondition& condition) = 0;
};

}  // namespace weft
