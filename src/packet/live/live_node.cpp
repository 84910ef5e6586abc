#include "packet/live/live_node.hpp"

#include "core/limits.hpp"
#include "packet/observers/port_counters.hpp"

namespace weft {
namespace {

/// A live node has a recorder of its own, so that it can be read more than once.
RunOptions without_telemetry(RunOptions options) {
  options.telemetry = false;
  return options;
}

}  // namespace

void LiveNode::LinkContext::send(NodeId node, PortId port, Time at, const Packet& packet) {
  Packet addressed = packet;
  addressed.at = at;
  addressed.port = port;
  if (send_) send_(node, addressed, extension_of(packet));
  discard(packet);
}

LiveNode::LiveNode(const Scenario& scenario, const RunOptions& options, std::optional<NodeId> node,
                   Send send)
    : scenario_(scenario),
      node_(node),
      control_(scenario.control_plan()),
      context_(scenario, control_.links, std::move(send)),
      local_(
          scenario, without_telemetry(options), control_.health,
          [this](NodeId id) {
            return id == node_ ? NodeBinding{&context_, &context_.stats} : NodeBinding{};
          },
          {&context_}, [](NodeId, Time) {}),
      ties_(scenario.seeds()),
      received_(node ? scenario.graph.ports(*node).size() : 0) {
  if (!options.telemetry) return;
  recorder_.emplace(scenario, control_.health, [this](NodeId id) { return fabric_.has(id); });
  context_.stats.collectives = CollectiveLog(limits::kLoggedCollectives);
}

Time LiveNode::next_event() const {
  return std::min(
      {timer_, inbox_.empty() ? kNever : inbox_.begin()->second.at, faults_.next_change()});
}

/// The node runs after every change, so the faults need not wake it.
void LiveNode::advance(Time until) {
  while (now_ < until) {
    if (now_ == next_sample()) sample();
    faults_.advance(now_);
    run_node(std::min({until, faults_.next_change(), next_sample()}));
  }
}

void LiveNode::run_node(Time until) {
  now_ = until;  // first, as more may be accepted while the node sends
  std::vector<Packet> due;
  for (; !inbox_.empty() && inbox_.begin()->second.at < until; inbox_.erase(inbox_.begin())) {
    due.push_back(inbox_.begin()->second);
  }
  std::vector<Packet*> arrivals;
  for (Packet& packet : due) {
    arrivals.push_back(&packet);
    if (packet.kind != PacketKind::note) ++handled_;
    if (!packet.end_to_end()) continue;
    ++received_[packet.port].packets;
    received_[packet.port].bytes += packet.size().count();
  }
  timer_ = node_ ? fabric_.node(*node_).run(arrivals, until) : kNever;
}

bool LiveNode::expects(const Packet& packet) const {
  if (!scenario_.graph.is_host(*node_)) return true;
  if (!packet.end_to_end()) return packet.kind == PacketKind::pause;
  if (packet.dst != *node_) return false;
  if (packet.is_request()) {
    return std::ranges::count(scenario_.jobs[packet.job].workload->hosts(), *node_) > 0;
  }
  const Nic& nic = fabric_.host(*node_).nic();
  return packet.connection < nic.connections() && packet.path < nic.paths(packet.connection).size();
}

void LiveNode::accept(Arrival arrival) {
  Packet& packet = arrival.packet;
  packet.at = std::max(packet.at, now_);
  packet.extension = arrival.extension ? context_.extensions().acquire() : 0;
  if (arrival.extension) *context_.extension_of(packet) = std::move(*arrival.extension);
  inbox_.emplace(Turn(packet.at, ties_.rank(packet)), packet);
}

std::vector<Packet> LiveNode::on_links() const {
  std::vector<Packet> packets;
  for (const auto& [turn, packet] : inbox_) {
    if (packet.kind < PacketKind::nvlink) packets.push_back(packet);
  }
  return packets;
}

void LiveNode::sample() {
  recorder_->sample(now_, [this] {
    record_counters(
        scenario_, fabric_, now_, [](const InFlightVisitor&) {}, *recorder_);
  });
  received_by_[now_] = received_;
}

/// A process cannot know what its peer has put on the link by some time, only what has arrived. So
/// it leaves what is missing short by all that the peer has sent, for `join_recordings` to add.
Recording LiveNode::with_receipts(Recording recording) const {
  for (std::size_t index = 0; index < recording.times.size(); ++index) {
    const std::vector<Received>& ports = received_by_.at(recording.times[index]);
    auto& columns = recording.samples[index].columns;
    columns[Sample::kMissingPackets].resize(ports.size());
    columns[Sample::kMissingBytes].resize(ports.size());
    for (std::size_t port = 0; port < ports.size(); ++port) {
      columns[Sample::kMissingPackets][port] -= ports[port].packets;
      columns[Sample::kMissingBytes][port] -= ports[port].bytes;
    }
  }
  return recording;
}

Readings LiveNode::checkpoint() {
  Readings readings;
  for (std::size_t index = 0; index < received_.size(); ++index) {
    const auto id = static_cast<PortId>(index);
    const Port& port = fabric_.port(*node_, id);
    readings.ports.push_back({*node_, id, port.read(now_), port.fault_counters()});
  }
  readings.losses = context_.losses;
  if (recorder_) readings.recordings.push_back(with_receipts(Recorder(*recorder_).take()));
  return readings;
}

Readings LiveNode::read() {
  const InTransit in_transit = local_.read_links(now_, [this](const InFlightVisitor& visit) {
    for (const Packet& packet : on_links()) visit(*node_, packet);
  });
  Readings readings = local_.read(now_, in_transit);
  if (!recorder_) return readings;
  sample();
  readings.recordings.push_back(with_receipts(recorder_->take()));
  return readings;
}

}  // namespace weft
