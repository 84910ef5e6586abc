#pragma once

#include <memory>
#include <vector>

#include "link/packet_pool.hpp"
#include "switch/departures.hpp"
#include "switch/forwarding_table.hpp"
#include "switch/lane_arbiter.hpp"
#include "switch/shared_buffer.hpp"

namespace weft {

struct SwitchSetup {
  NodeId id = 0;
  const SwitchConfig& config;
  std::vector<const ClassConfig*> lanes;
  std::vector<PortSetup> ports;
  const Routes& routes;
  Bytes largest_frame;
  Seed seed;
};

/// A store-and-forward switch with output queues in one shared buffer.
///
/// A packet gives up its buffer as it starts to leave. One that finds its port idle thus touches
/// neither a queue nor the buffer, and a port costs an event only while something waits for it.
class Switch final : public Node, private SwitchView {
 public:
  Switch(const SwitchSetup& setup, Context& context);

  Time run(std::span<Packet* const> arrivals, Time until) override;

  const Port& port(PortId id) const { return ports_[id].link; }
  /// Checks the buffer's books against its queues, and gives the number of packets in them.
  std::int64_t audit() const;

 private:
  // Bits of `Egress::waiting` above the lanes'.
  static constexpr unsigned kControlWaits = 1U << kPriorities;
  static constexpr unsigned kPauseWaits = kControlWaits << 1;

  struct alignas(64) Egress {
    explicit Egress(const PortSetup& setup) : link(setup) {}

    Bytes queued;
    std::uint16_t waiting = 0;
    std::uint8_t pausing = 0;  ///< the lanes that the peer is asked to hold
    bool scheduled = false;
    Port link;
    PacketPool::Queue control;

    unsigned ready() const { return waiting & ~link.paused_lanes(); }
  };
  struct LaneQueue {
    PacketPool::Queue packets;
    Bytes bytes;
    const EcnProfile* ecn = nullptr;
  };

  Time now() const override { return now_; }
  std::size_t ports() const override { return ports_.size(); }
  Rate rate(PortId port) const override { return ports_[port].link.rate(); }
  Bytes queue(PortId port) const override { return ports_[port].queued; }
  bool busy(PortId port) const override { return ports_[port].link.free_at() > now_; }

  LaneQueue& lane_queue(PortId port, Lane lane) { return queues_[port * lanes_ + lane]; }

  void advance(Time time);
  void forward(Packet& packet);
  void enqueue(const Packet& packet, PortId out);
  void serve(PortId port);
  void serve_lane(PortId port, Lane lane);
  void schedule(PortId port);
  void mark(Packet& packet, const LaneQueue& queue, PortId port);
  void set_pause(PortId port, Lane lane, bool paused);
  void handle_link_frame(const Packet& frame);
  void drop(const Packet& packet, PortId port);

  Context& context_;
  NodeId id_;
  Time now_;
  std::size_t lanes_;
  std::vector<Egress> ports_;
  std::vector<LaneQueue> queues_;
  PacketPool pool_;
  Departures departures_;
  ForwardingTable table_;
  std::unique_ptr<Router> router_;
  SharedBuffer buffer_;
  LaneArbiter arbiter_;
  Random marking_;
};

}  // namespace weft
