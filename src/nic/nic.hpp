#pragma once

#include <tsl/robin_map.h>

#include <memory>
#include <queue>
#include <vector>

#include "core/histogram.hpp"
#include "link/packet_pool.hpp"
#include "link/port.hpp"
#include "nic/path.hpp"
#include "nic/responder.hpp"

namespace weft {

/// What a NIC tells its host. Connections are named by the numbers that `Nic::connect` gave.
class NicClient {
 public:
  virtual ~NicClient() = default;

  virtual void on_message_sent(std::uint32_t connection) = 0;
  virtual void on_message_received(const ConnectionId& id, std::vector<std::byte> payload) = 0;
  /// `why` continues a sentence that begins with the host's name.
  virtual void on_failure(std::uint32_t connection, const std::string& why) = 0;
  virtual Histogram& packet_latencies(JobId job) = 0;
};

/// Sends its queue pairs' packets, paced and in turn, and answers what arrives.
///
/// It holds no queue of data: when a port is free, it takes a packet from the next path that may
/// send. Replies go first, then the lanes in turn, then each lane's paths in turn.
class Nic {
 public:
  Nic(HostId host, std::span<const PortSetup> ports, std::size_t lanes, const Directory& directory,
      NicClient& client, Context& context);

  std::uint32_t connect(const ConnectionId& id, Lane lane);
  void post(std::uint32_t connection, Bytes size, std::vector<std::byte> payload);

  Time now() const { return now_; }
  /// Does all that is due up to and at `time`.
  void advance(Time time) {
    while (next_event_ <= time) step();
    now_ = time;
  }
  Time next_event() const { return next_event_; }
  /// At the time that it has been advanced to.
  void receive(const Packet& packet);

  const QueuePair& queue_pair(std::uint32_t connection) const {
    return outbound_[connection]->queue_pair;
  }
  const Port& port(PortId id) const { return ports_[id].link; }
  const NicCounters& counters() const { return counters_; }
  std::int64_t queued_packets() const;

 private:
  struct Outbound {
    QueuePair queue_pair;
    std::vector<Path> paths;
    Time timer = kNever;  ///< its earliest entry in `timers_`
    Time busy_since;
  };
  struct Inbound {
    Responder responder;
    Histogram& latencies;
  };
  struct Egress {
    Egress(const PortSetup& setup, std::size_t lane_count) : link(setup), lanes(lane_count) {}

    Time due = kNever;  ///< when it next sends
    unsigned waiting = 0;
    Lane last_lane = 0;
    PacketPool::Queue replies;
    Port link;
    std::vector<PathQueue> lanes;

    unsigned ready() const { return waiting & ~link.paused_lanes(); }
  };
  struct Timer {
    Time at;
    std::uint32_t connection = 0;
    std::uint32_t path = 0;  ///< kNoPath for the connection's own

    auto operator<=>(const Timer&) const = default;
  };
  static constexpr std::uint32_t kNoPath = ~0U;

  void step();
  void fire(const Timer& timer);
  void check_progress(Outbound& outbound);
  void add_timer(const Timer& timer);
  void watch(Outbound& outbound, Time deadline);

  void serve(Egress& egress);
  void send_data(Egress& egress, Path& path);
  void offer(Path& path);
  void offer_all(Outbound& outbound);
  void schedule(Egress& egress);

  void receive_data(const Packet& packet);
  void receive_reply(const Packet& reply);
  Inbound& inbound_for(const Packet& packet);
  void send_reply(PortId port, const Packet& reply);

  HostId host_;
  const Directory& directory_;
  NicClient& client_;
  Context& context_;
  Time now_;
  Time next_event_ = kNever;
  std::vector<Egress> ports_;
  PacketPool pool_;
  std::priority_queue<Timer, std::vector<Timer>, std::greater<>> timers_;
  std::vector<std::unique_ptr<Outbound>> outbound_;
  tsl::robin_map<std::uint64_t, std::unique_ptr<Inbound>> inbound_;
  std::uint64_t last_key_ = ~std::uint64_t{0};
  Inbound* last_inbound_ = nullptr;
  NicCounters counters_;
};

}  // namespace weft
