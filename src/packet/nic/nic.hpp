// A NIC, which turns messages into packets and back.
#pragma once

#include <tsl/robin_map.h>

#include <map>
#include <memory>
#include <queue>
#include <vector>

#include "core/histogram.hpp"
#include "packet/link/packet_pool.hpp"
#include "packet/link/port.hpp"
#include "packet/nic/host_bus.hpp"
#include "packet/nic/outbound.hpp"
#include "packet/nic/responder.hpp"
#include "packet/nic/sack_tally.hpp"

namespace weft {

/// What a NIC tells its host. Connections are named by the numbers that `Nic::connect` gave.
class NicClient {
 public:
  virtual ~NicClient() = default;

  virtual void on_message_sent(std::uint32_t connection) = 0;
  virtual void on_message_received(const ConnectionId& id, std::vector<std::byte> payload) = 0;
  virtual void on_failure(std::uint32_t connection, const std::string& why) = 0;
  virtual ArrivalStatistics& statistics(JobId job) = 0;
};

/// Sends its connections' packets, paced and in turn, and answers what arrives.
///
/// It holds no queue of data: when a port is free, it takes a packet from the next path that may
/// send. Replies go first, then the lanes in turn, then each lane's paths in turn. With several
/// ports a packet thus takes the plane that is free first, among those with room in their window.
class Nic {
 public:
  using Arrivals = std::span<Packet* const>;

  /// The host's bus carries `bus_share` of the ports' rate.
  Nic(HostId host, std::span<const PortSetup> ports, double bus_share, std::size_t lanes,
      const Directory& directory, NicClient& client, Context& context);

  std::uint32_t connect(const ConnectionId& id, Lane lane);
  void post(std::uint32_t connection, Bytes size, std::vector<std::byte> payload);

  Time now() const { return now_; }
  /// Does all that is due up to and at `time`, or `alarm`, which its client may bring forward
  /// meanwhile.
  void advance(Time time, const Time& alarm) {
    if (next_event_ <= time) work_until(time, alarm);
    now_ = std::min(time, alarm);
  }
  Time next_event() const { return next_event_; }
  /// It runs in one or two turns. Each call fetches what the last has made reachable, guessing that
  /// the connections in use are those that it used last.
  void prefetch(int turns) const {
    if (ports_.empty()) return;
    if (turns == 2) {
      prefetch_bytes(ports_.data(), 128);
      prefetch_bytes(last_path_, sizeof(Path));
      prefetch_bytes(last_outbound_, sizeof(Outbound));
      prefetch_bytes(last_inbound_, sizeof(Inbound));
      prefetch_line(outbound_.data());
      return;
    }
    prefetch_line(ports_[0].lanes.data());
    if (last_inbound_ != nullptr) last_inbound_->responder.prefetch();
    if (last_path_ == nullptr) return;
    last_path_->owner->queue_pair().prefetch();
    prefetch_bytes(last_path_->control.get(), 128);
    prefetch_line(last_path_->spray.get());
  }
  /// At the time that it has been advanced to.
  void receive(const Packet& packet);
  /// Advances to each arrival and receives it, until one is not the NIC's or `alarm` is due. Gives
  /// the rest.
  Arrivals receive_before(const Time& alarm, Arrivals arrivals);
  void set_condition(Time now, PortId port, const PortCondition& condition);
  /// Between runs. From now on its connections keep off the planes that `avoidance` names.
  void steer(Time now, const Avoidance* avoidance);

  const QueuePair& queue_pair(std::uint32_t connection) const {
    return outbound_[connection]->queue_pair();
  }
  std::span<const Path> paths(std::uint32_t connection) const {
    return outbound_[connection]->paths();
  }
  std::uint32_t connections() const { return static_cast<std::uint32_t>(outbound_.size()); }
  void append_repairs(std::vector<Repair>& repairs) const;
  const Port& port(PortId id) const { return ports_[id].link; }
  const NicCounters& counters() const { return counters_; }
  std::int64_t queued_packets() const;

 private:
  struct Inbound {
    Responder responder;
    ArrivalStatistics& statistics;
    SackTally tally;
  };
  struct SlowHost {
    HostBus bus;
    unsigned pausing = 0;  ///< as the peer was last told
    Time timer = kNever;
  };
  struct Egress {
    Egress(const PortSetup& setup, std::size_t lane_count) : lanes(lane_count), link(setup) {}

    Time due = kNever;  ///< when it next sends
    unsigned waiting = 0;
    unsigned starved = 0;  ///< all lanes, while a slow host has no packet ready
    Lane last_lane = 0;
    PacketPool::Queue replies;
    std::vector<PathQueue> lanes;
    Port link;
    std::unique_ptr<SlowHost> slow_host;

    unsigned ready() const { return link.not_paused(waiting & ~starved); }
  };
  struct Timer {
    enum class For : std::uint8_t { kernel, progress, silence, pacing, feed, intake };

    Time at;
    For purpose = For::progress;
    std::uint8_t path = 0;  ///< or the port
    std::uint32_t connection = 0;

    auto operator<=>(const Timer&) const = default;
  };

  // Timers and sending, in nic.cpp.
  void work_until(Time time, const Time& alarm);
  void fire_timers();
  void serve_in_turn();
  void add_timer(const Timer& timer);
  /// Deadlines mostly move later, which needs no new entry: the old one looks again when it fires.
  void arm(Time& listed, const Timer& timer) {
    if (timer.at >= listed) return;
    listed = timer.at;
    add_timer(timer);
  }
  void watch(Outbound& outbound, Time deadline) {
    if (deadline >= outbound.timer) {
      [[likely]] return;
    }
    arm(outbound.timer, {deadline, Timer::For::progress, 0, outbound.number()});
  }
  void watch_silence(Path& path) {
    arm(path.silence_timer,
        {path.silent_at, Timer::For::silence, path.index, path.owner->number()});
  }
  void fire(const Timer& timer);
  void check_progress(Outbound& outbound);
  void retire_messages(Outbound& outbound);
  void offer_all(Outbound& outbound);
  void offer(Path& path) {
    if (!path.listed && is_ready(path)) list(path);
  }
  bool is_ready(Path& path);
  bool await_reply(Path& path);
  void list(Path& path);
  void schedule(Egress& egress);
  bool serve(Egress& egress);
  bool send_from(Egress& egress, Path& path);
  bool send_probe(Egress& egress, Path& path);
  void transmit(Egress& egress, Path& path, const Packet& packet);

  // Receiving, in nic_receive.cpp.
  Arrivals take_arrivals(const Time& alarm, Arrivals arrivals);
  Arrivals take_arrivals_wide(const Time& alarm, Arrivals arrivals);
  bool receive_rare(const Packet& packet);
  bool accept(const Packet& packet);
  void process(const Packet& packet);
  void receive_request(const Packet& packet);
  void receive_reply(const Packet& reply);
  Inbound& inbound_for(const Packet& packet);
  Inbound& find_inbound(const Packet& packet);
  void answer_mark(const Packet& packet, Responder& responder);
  void deliver_message(const Packet& last, Responder& responder);
  void send_reply(PortId port, const Packet& reply);

  // Faults, in nic_faults.cpp.
  void lose_to_fault(const Packet& packet, PortId port);
  void review_paths();
  void open_paths(Outbound& outbound);
  void await_feed(Egress& egress, PortId port);
  void hold_back(const Packet& packet);
  void take_in(PortId port);
  void mind_intake(PortId port);

  HostId host_;
  bool has_planes_;
  bool impaired_ = false;  // a fault has touched one of its ports, or its bus is slow
  std::uint8_t first_port_ = 0;
  const Directory& directory_;
  NicClient& client_;
  Context& context_;
  Time now_;
  Time next_event_ = kNever;
  Time next_timer_ = kNever;
  std::vector<Egress> ports_;
  std::priority_queue<Timer, std::vector<Timer>, std::greater<>> timers_;
  std::vector<std::unique_ptr<Outbound>> outbound_;
  std::uint64_t last_key_ = ~std::uint64_t{0};
  Inbound* last_inbound_ = nullptr;
  const Path* last_path_ = nullptr;
  const Outbound* last_outbound_ = nullptr;
  NicCounters counters_;
  tsl::robin_map<std::uint64_t, std::unique_ptr<Inbound>> inbound_;
  PacketPool& pool_ = context_.pool();
  std::multimap<Time, Packet> in_kernel_;
  const Avoidance* avoidance_ = nullptr;
};

}  // namespace weft
