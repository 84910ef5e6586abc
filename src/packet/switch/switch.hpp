// A switch with output queues in one shared buffer.
#pragma once

#include <memory>
#include <set>
#include <vector>

#include "packet/link/packet_pool.hpp"
#include "packet/switch/aggregator.hpp"
#include "packet/switch/algorithm_slots.hpp"
#include "packet/switch/departures.hpp"
#include "packet/switch/forwarding_table.hpp"
#include "packet/switch/hop_limit.hpp"
#include "packet/switch/lane_arbiter.hpp"
#include "packet/switch/pause_watchdog.hpp"
#include "packet/switch/routing/oblivious_router.hpp"
#include "packet/switch/shared_buffer.hpp"

namespace weft {

struct SwitchSetup {
  NodeId id = 0;
  std::uint32_t hosts = 0;
  const SwitchConfig& config;
  std::vector<const ClassConfig*> lanes;
  Lane lanes_per_class = 1;
  std::vector<PortSetup> ports;
  std::shared_ptr<const Routes> routes;
  /// The congestion controls that have a part in switches, by `Packet::hook`.
  std::span<const CongestionScheme* const> hooks;
  FabricFacts fabric;
  Bytes largest_frame;
  Seed seed;
  bool routes_may_loop = false;
  std::vector<const ReductionTrees*> trees = {};  ///< by job, if any passes this switch
};

/// A packet gives up its buffer as it starts to leave. One that finds its port idle thus touches
/// neither a queue nor the buffer, and a port costs an event only while something waits for it.
class Switch final : public Node, private SwitchView {
 public:
  Switch(const SwitchSetup& setup, Context& context);

  Time run(std::span<Packet* const> arrivals, Time until) override;
  void set_condition(Time now, PortId port, const PortCondition& condition) override;
  /// It is about to run, and will likely be as busy as it was last time.
  void prefetch() const;
  /// At time 0, before the first run.
  void start() { slots_.start(*this); }
  void install(std::shared_ptr<const Routes> routes);

  const Port& port(PortId id) const { return ports_[id].link; }
  Bytes queued(PortId id) const { return ports_[id].queued; }
  Bytes take_watermark(PortId id) { return ports_[id].link.take_watermark(queued(id)); }
  /// Checks the buffer's books against its queues, and gives the number of packets in them.
  std::int64_t audit() const;

  /// A queue, whether its peer holds it back, and the ports by which its packets came in.
  struct QueueState {
    PortId port = 0;
    Lane lane = 0;
    bool blocked = false;
    std::set<PortId> fed_by = {};
  };
  /// Every queue that has packets.
  std::vector<QueueState> queues_in_use() const;
  bool has_blocked_queue() const;
  bool is_about_to_pause_or_resume(PortId port) const {
    return (ports_[port].waiting & kPauseWaits) != 0;
  }

 private:
  // Bits of `Egress::waiting` above the lanes'.
  static constexpr unsigned kControlWaits = 1U << kPriorities;
  static constexpr unsigned kPauseWaits = kControlWaits << 1;

  struct LaneQueue {
    PacketPool::Queue packets;
    Bytes bytes;
    Bytes gate = Bytes::max();  ///< past it packets are trimmed; 0 while the watchdog drops them
    EcnProfile ecn;
  };
  struct alignas(64) Egress {
    explicit Egress(const PortSetup& setup) : link(setup) {}

    Bytes queued;
    LaneQueue* lanes = nullptr;
    PacketPool::Queue control;
    std::uint16_t waiting = 0;
    PortId id = 0;
    std::uint8_t pausing = 0;  ///< the lanes that the peer is asked to hold
    bool scheduled = false;
    Port link;

    unsigned ready() const { return link.not_paused(waiting); }
  };
  static_assert(sizeof(Egress) <= 128, "a port should cost a packet two cache lines at most");

  NodeId id() const override { return id_; }
  Time now() const override { return now_; }
  std::size_t ports() const override { return ports_.size(); }
  std::size_t lanes() const override { return lanes_; }
  Rate rate(PortId port) const override { return ports_[port].link.rate(); }
  Bytes queue(PortId port) const override { return ports_[port].queued; }
  Bytes lane_queue(PortId port, Lane lane) const override {
    return queues_[port * lanes_ + lane].bytes;
  }
  bool busy(PortId port) const override { return ports_[port].link.free_at() > now_; }
  bool blocked(PortId port) const override { return ports_[port].link.paused_lanes() != 0; }
  bool leads_to_host(PortId port) const override { return ports_[port].link.peer() < hosts_; }
  Bytes sent(PortId port) const override { return ports_[port].link.sent(); }
  std::uint32_t edge_of(HostId host) const override { return healthy_table().edge_of(host); }
  const NextHops& healthy_hops(HostId host) const override { return healthy_table().find(host); }
  std::vector<std::byte>* header(const Packet& packet) override;
  void tell(PortId port, Note note) override;
  void set_timer(Time at) override;
  void read_queues(std::span<const PortId> ports, std::span<Bytes> queues) const override;

  const ForwardingTable& healthy_table() const { return healthy_ ? *healthy_ : table_; }

  // The packet path, in switch.cpp.
  Time work(std::span<Packet* const> arrivals, Time until);
  [[WEFT_WIDE]] Time work_wide(std::span<Packet* const> arrivals, Time until);
  void advance(Time time);
  void forward(Packet& packet, ForwardingTable::Way way);
  void emit(Packet& packet, Egress& egress);
  void enqueue(Packet& packet, Egress& egress);
  void enqueue_in(Lane lane, Packet& packet, Egress& egress);
  void enqueue_control(const Packet& packet, Egress& egress);
  void schedule(Egress& egress);
  void serve(Egress& egress);
  void send_from(Egress& egress, Lane lane);
  void release(const Packet& packet, Egress& egress, Lane lane);
  void mark(Packet& packet, const LaneQueue& queue, Egress& egress);
  void transmit(Egress& egress, Packet& packet);

  // What is rare, in switch_events.cpp.
  /// True if the packet is to be forwarded.
  bool receive_rare(Packet& packet);
  /// True if that has settled where the packet goes.
  bool forward_rare(Packet& packet, Egress& egress);
  bool admit_rare(Packet& packet, Egress& egress);
  bool has_circled(const Packet& packet);
  void set_up_aggregator(std::vector<const ReductionTrees*> trees);
  void list_timer();
  void fire_timers();
  bool turns_away(Packet& packet, PortId out);
  void overflow(Packet& packet, PortId out);
  void assign_lane(Packet& packet);
  Lane arrival_lane(const Packet& packet) const;
  void watch_pauses(PortId port);
  void return_credit(const Packet& packet);
  void set_storm(PortId port, Lane lane, bool storming);
  /// Empties a queue into `lose`.
  void flush(Egress& egress, Lane lane, void (Switch::*lose)(const Packet&, PortId));
  void rewrite(Packet& packet, PortId port);
  void set_pause(PortId port, Lane lane, bool paused);
  void drop(const Packet& packet, PortId port);
  void lose_to_fault(const Packet& packet, PortId port);
  void lose_for_want_of_route(const Packet& packet);
  ForwardingTable make_table() const;
  void refresh_table();

  Context& context_;
  const SwitchConfig& config_;
  NodeId id_;
  std::uint32_t hosts_;
  Time now_;
  std::size_t lanes_;
  unsigned only_lane_;  // as a bit of `Egress::waiting`, if there is but one
  std::size_t last_arrivals_ = 0;
  PacketKind first_rare_kind_ = PacketKind::pause;  // every kind, under credits or after a fault
  std::vector<Egress> ports_;
  std::vector<LaneQueue> queues_;
  PacketPool& pool_ = context_.pool();
  Departures<Egress> departures_;  // where a null port stands for the algorithms' next timer
  AlgorithmSlots slots_;
  std::shared_ptr<const Routes> routes_;
  ForwardingTable table_;
  std::unique_ptr<Router> router_;
  const ObliviousRouter* oblivious_ = dynamic_cast<const ObliviousRouter*>(router_.get());
  SharedBuffer buffer_;
  LaneArbiter arbiter_;
  Random marking_;
  std::vector<std::unique_ptr<SwitchHook>> hooks_;
  std::unique_ptr<const ForwardingTable> healthy_;  // once `table_` has changed
  bool table_is_stale_ = false;
  Lane lanes_per_class_;
  Time listed_timer_ = kNever;
  std::unique_ptr<PauseWatchdog> watchdog_;
  std::unique_ptr<HopLimit> hop_limit_;     // only where routes may loop
  std::unique_ptr<Aggregator> aggregator_;  // only in a reduction tree
};

}  // namespace weft
