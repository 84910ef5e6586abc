#include "packet/live/node_process.hpp"

#include "control/event_log.hpp"
#include "core/limits.hpp"
#include "packet/frames/framing.hpp"
#include "packet/live/deadlock_search.hpp"
#include "packet/live/live_node.hpp"
#include "packet/partitioning.hpp"

namespace weft {
namespace {

using namespace std::chrono_literals;

class NodeProcess {
 public:
  NodeProcess(NodeSetup setup, Channel& supervisor)
      : setup_(std::move(setup)), supervisor_(supervisor) {
    for (const LinkSocket& socket : setup_.sockets) {
      polled_.push_back(socket.descriptor().readable());
    }
    polled_.push_back(time_.bell(node_).readable());
    polled_.push_back(supervisor_.events());
    // A successor works out what the faults have done so far. Its counters start from nothing.
    live_node_.advance(setup_.life.begins);
    is_on_line_ = true;
  }

  void run() {
    while (true) {
      ++meter_.beats;
      // In this order: whatever is due within a lookahead of the floor has been posted by now.
      const Time floor = time_.floor();
      if (time_.unread(node_) > 0) listen(0s);
      if (floor >= end() && time_.unread(node_) == 0) break;
      const Time next = live_node_.next_event();
      const Time allowed = std::min(end(), safe_until(floor));
      const Time now = time_.now();
      if (next < allowed && next <= now) {
        meter_.worst_lag = std::max(meter_.worst_lag.load(), now - next);
        step(std::min({allowed, now + 1_ps, next + lookahead_}));
      } else {
        rest(next, now);
      }
      if (!graph_.is_host(node_)) keep_checkpoint();
    }
    is_on_line_ = false;
    live_node_.advance(end());
    supervisor_.send(Channel::Subject::report, report(live_node_.read(), end() == setup_.stop));
  }

 private:
  Time end() const { return std::min(setup_.stop, setup_.life.ends); }
  Time next_work() const { return std::min(live_node_.next_event(), end()); }

  /// Nothing can still come that is due before this.
  Time safe_until(Time floor) const {
    if (setup_.free_running) return kNever;
    return std::min(std::min(floor, end()) + lookahead_, time_.earliest_mail(node_));
  }

  void step(Time until) {
    const std::int64_t handled = live_node_.handled();
    live_node_.advance(until);
    meter_.activity += live_node_.handled() - handled;
    post_.notices = live_node_.take_notices();
    // Until a delivery is in its own host's mail, only the floor keeps that host from passing it.
    if (const Time due = post_.earliest(lookahead_); due != kNever) {
      time_.post(graph_.nodes(), due);
      supervisor_.send(Channel::Subject::post, to_bytes(std::exchange(post_, {})));
    }
    time_.set_next(node_, next_work());
  }

  /// Sleeps until the clock reaches `next`, the others have caught up, or something arrives.
  void rest(Time next, Time now) {
    time_.set_next(node_, next_work());
    const bool is_early = next < end() && next > now;
    const Time floor_needed = next < end() ? next - lookahead_ + 1_ps : end();
    const bool awaits_mail = time_.unread(node_) > 0;
    if (!time_.await(node_, is_early || awaits_mail ? kNever : floor_needed)) return;
    listen(is_early ? time_.wall_until(next, kHeartbeat) : kHeartbeat);
  }

  void listen(WallTime most) {
    polled_.back() = supervisor_.events();
    wait_for(polled_, most);
    bool has_heard = read_sockets();
    if (polled_[setup_.sockets.size()].revents != 0) time_.silence(node_);
    if (polled_.back().revents != 0) {
      has_heard = true;
      for (Channel::Message& message : supervisor_.exchange()) obey(message);
      WEFT_CHECK(!supervisor_.has_ended(), "the supervisor is gone");
    }
    if (!has_heard) write_off_overdue_mail();
  }

  /// The system may drop a datagram, and a sender may be killed just as it announces one. Such mail
  /// would hold the floor down for ever.
  void write_off_overdue_mail() {
    const Time earliest = time_.earliest_mail(node_);
    if (std::exchange(awaited_mail_, earliest) != earliest || earliest == kNever) {
      awaited_since_ = WallClock::now();
    } else if (WallClock::now() - awaited_since_ > 3s) {
      const std::int64_t lost = time_.unread(node_);
      meter_.lost += lost;
      time_.settle(node_, lost, next_work());
    }
  }

  /// Those that the last poll found ready. True if there was any datagram.
  bool read_sockets() {
    std::int64_t count = 0;
    for (std::size_t port = 0; port < setup_.sockets.size(); ++port) {
      if (polled_[port].revents == 0) continue;
      const Graph::End& end = graph_.ports(node_)[port];
      const Hop hop{end.peer, end.peer_port, node_, static_cast<PortId>(port)};
      for (; const auto datagram = setup_.sockets[port].receive(buffer_); ++count) {
        std::optional<Arrival> arrival = codec_.decode(*datagram, hop);
        if (!arrival || !live_node_.expects(arrival->packet)) {
          ++meter_.rejected;
          continue;
        }
        if (arrival->packet.kind != PacketKind::note) ++meter_.activity;
        live_node_.accept(std::move(*arrival));
      }
    }
    time_.settle(node_, count, next_work());
    return count > 0;
  }

  void obey(Channel::Message& message) {
    if (message.subject == Channel::Subject::stop) {
      from_bytes(std::move(message.body), setup_.stop);
    } else if (message.subject == Channel::Subject::switch_killed) {
      std::size_t fault = 0;
      Time at;
      from_bytes(std::move(message.body), fault, at);
      setup_.scenario.faults[fault].at = std::max(at, live_node_.now());
      live_node_.plan(fault);
    } else {
      std::vector<DirectArrival> deliveries;
      from_bytes(std::move(message.body), deliveries);
      for (DirectArrival& delivery : deliveries) live_node_.accept(std::move(delivery.arrival));
    }
    time_.settle(node_, 1, next_work());
  }

  void send(NodeId to, Packet packet, const Extension* extension) {
    if (!is_on_line_) return;
    if (packet.kind == PacketKind::nvlink) {
      DirectArrival& delivery = post_.deliveries.emplace_back(DirectArrival{to, {packet, {}}});
      if (extension != nullptr) delivery.arrival.extension = *extension;
      return;
    }
    const Hop hop{node_, graph_.ports(to)[packet.port].peer_port, to, packet.port};
    count_sent(packet, hop.from_port);
    wait_for_room(to);
    if (time_.is_vacant(to)) return;
    if (const Time now = time_.now(); now > packet.at) {
      ++meter_.late;
      if (setup_.free_running) packet.at = std::min(now, limits::kHorizon);
    }
    const Bytes payload = payload_size(setup_.scenario, packet, extension, node_, to);
    const std::span<const std::byte> datagram = codec_.encode({packet, extension, payload}, hop);
    time_.post(to, packet.at);
    ++meter_.datagrams;
    if (!setup_.sockets[hop.from_port].send(datagram)) {
      ++meter_.lost;
      time_.settle(to, 1, kNever);
    }
  }

  void count_sent(const Packet& packet, PortId port) {
    if (packet.kind != PacketKind::note) ++meter_.activity;
    setup_.meters.port_bytes[port_index(graph_, node_, port)] += packet.size().count();
    if (graph_.is_host(node_) && packet.kind == PacketKind::data && !packet.has(Packet::kResent)) {
      ++setup_.meters.job_packets[packet.job];
    }
  }

  /// A socket that overflowed would lose packets in a lossless fabric. The peer may be waiting for
  /// room here too, so this end goes on reading.
  void wait_for_room(NodeId peer) {
    while (time_.unread(peer) >= socket_capacity_ && !time_.is_vacant(peer)) {
      ++meter_.beats;
      wait_for(std::span(polled_).first(setup_.sockets.size()), 500us);
      read_sockets();
    }
  }

  void keep_checkpoint() {
    if (meter_.activity == checkpointed_ || WallClock::now() < next_checkpoint_) return;
    checkpointed_ = meter_.activity;
    next_checkpoint_ = WallClock::now() + kHeartbeat;
    supervisor_.send(Channel::Subject::checkpoint, report(live_node_.checkpoint(), false));
  }

  std::string report(const Readings& readings, bool is_final) {
    return to_bytes(Report{live_node_.now(), readings_to_bytes(readings), meter_.activity,
                           describe_blocked_queues(setup_.scenario, live_node_.local().nodes()),
                           live_node_.on_links(), is_final});
  }

  NodeSetup setup_;
  Channel& supervisor_;
  const Graph& graph_ = setup_.scenario.graph;
  const NodeId node_ = setup_.node;
  Timekeeper& time_ = setup_.time;
  Meters::Process& meter_ = setup_.meters.processes[node_];
  /// The supervisor holds the floor a picosecond past a notice, to learn when all are past it.
  const Time lookahead_ = std::max(lookahead(setup_.scenario) - 1_ps, 1_ps);
  const std::int64_t socket_capacity_ =
      setup_.sockets.empty() ? 1
                             : setup_.sockets.front().capacity(
                                   static_cast<std::size_t>(setup_.scenario.largest_frame.count()) +
                                   DatagramCodec::kOverhead);
  DatagramCodec codec_{{setup_.scenario.priorities, is_segment_routed(setup_.scenario)},
                       graph_.hosts(),
                       setup_.scenario.jobs.size()};
  ByteString buffer_ = ByteString(LinkSocket::kLargestDatagram);
  std::vector<pollfd> polled_;  // the sockets, the bell and the supervisor
  Post post_;
  Time awaited_mail_ = kNever;
  WallClock::time_point awaited_since_;
  std::int64_t checkpointed_ = -1;
  WallClock::time_point next_checkpoint_;
  bool is_on_line_ = setup_.life.begins == Time{};
  LiveNode live_node_{setup_.scenario, setup_.options, node_,
                      std::bind_front(&NodeProcess::send, this)};
};

}  // namespace

void run_node_process(NodeSetup setup, Channel& supervisor) {
  NodeProcess(std::move(setup), supervisor).run();
}

}  // namespace weft
