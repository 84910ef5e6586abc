// What the audit and the search for deadlocks read from a switch, while it does not run.
#include <algorithm>

#include "packet/switch/switch.hpp"

namespace weft {

std::int64_t Switch::audit() const {
  std::int64_t packets = aggregator_ ? aggregator_->balance() : 0;
  std::int64_t blocks = 0;
  Bytes bytes;
  for (const LaneQueue& queue : queues_) {
    queue.packets.for_each([&](const Packet& packet) {
      ++packets;
      bytes += packet.size();
      if (config_.credits && !Aggregator::is_reduced(packet)) blocks += blocks_of(packet.size());
    });
  }
  for (const Egress& egress : ports_) {
    egress.control.for_each([&](const Packet&) { ++packets; });
    if (config_.credits) blocks -= egress.link.credits()->held();
  }
  WEFT_CHECK(bytes == buffer_.held(), "audit: node {} queues {} bytes, but its buffer counts {}",
             id_, bytes.count(), buffer_.held().count());
  WEFT_CHECK(!buffer_.has_idle_pause(), "audit: node {} pauses a port that has nothing queued",
             id_);
  WEFT_CHECK(blocks == 0, "audit: the credits that node {} holds are off by {} blocks", id_,
             blocks);
  return packets;
}

bool Switch::has_blocked_queue() const {
  return std::ranges::any_of(ports_, [](const Egress& egress) {
    return (egress.waiting & egress.link.paused_lanes()) != 0;
  });
}

std::vector<Switch::QueueState> Switch::queues_in_use() const {
  std::vector<QueueState> states;
  for (std::size_t index = 0; index < queues_.size(); ++index) {
    if (queues_[index].packets.empty()) continue;
    QueueState state{static_cast<PortId>(index / lanes_), static_cast<Lane>(index % lanes_)};
    state.blocked = (ports_[state.port].link.paused_lanes() >> state.lane & 1U) != 0;
    queues_[index].packets.for_each(
        [&state](const Packet& packet) { state.fed_by.insert(packet.port); });
    states.push_back(std::move(state));
  }
  return states;
}

}  // namespace weft
