#include "packet/nic/queue_pair.hpp"

#include "packet/engine/wide.hpp"

namespace weft {

namespace {

RoundTrip round_trip_of(std::span<const PathPlan> paths) {
  RoundTrip trip;
  for (const PathPlan& path : paths) trip.time = std::max(trip.time, path.facts.base_rtt);
  for (const PathPlan& path : paths) {
    trip.queues = path.queues;
    trip.packets +=
        divide_up(bytes_in(trip.time, path.facts.line_rate).count(), path.facts.frame.count());
  }
  return trip;
}

}  // namespace

QueuePair::QueuePair(const ConnectionId& id, std::uint32_t number, Lane lane,
                     const Directory& directory)
    : agreement_(directory.agree(id)) {
  header_.src = id.src;
  header_.dst = id.dst;
  header_.job = id.job;
  header_.stream = id.stream;
  header_.connection = number;
  header_.entropy = directory.entropy(id);
  header_.lane = lane;
  header_.flags = agreement_.flags;
  header_.hook = agreement_.hook;
}

void QueuePair::open(std::span<const PathPlan> paths) {
  const RoundTrip trip = round_trip_of(paths);
  sender_ = agreement_.transport->make_sender(agreement_.retry, trip);
  PlanePolicy& planes = agreement_.planes;
  if (planes.follows_path) planes.probe_timeout = std::max(planes.probe_timeout, trip.time * 4);
}

void QueuePair::post(Bytes size, std::vector<std::byte> payload) {
  if (failed_) return;
  const Psn first = posted_;
  posted_ += agreement_.framing.packets(size);
  messages_.push_back({first, posted_, size, std::move(payload)});
}

const QueuePair::Message& QueuePair::seek(Psn psn) {
  while (psn < messages_[cursor_].first) --cursor_;
  while (psn >= messages_[cursor_].end) ++cursor_;
  return messages_[cursor_];
}

void QueuePair::take_packet(Time now, Packet& packet, Context& context) {
  const Psn psn = sender_->next();
  const Message& message = seek(psn);
  const Framing& framing = agreement_.framing;
  const Bytes offset = framing.mtu * (psn - message.first);
  const Bytes length = std::min(framing.mtu, message.size - offset);

  copy_line(packet, header_);
  packet.psn = static_cast<std::uint32_t>(psn);
  packet.sent_at = now;
  packet.resize(std::max(length + framing.header, 1_B));
  if (psn + 1 == message.end) packet.set(Packet::kLast);
  if (++unrequested_ >= agreement_.ack_every || packet.has(Packet::kLast)) {
    packet.set(Packet::kAckRequest);
    unrequested_ = 0;
  }
  if (psn < first_unsent_) {
    packet.set(Packet::kResent);
    ++retransmits_;
  } else {
    first_unsent_ = psn + 1;
    bytes_sent_ += length;
  }
  if (agreement_.addressed) [[unlikely]] {
    packet.extension = context.extensions().acquire();
    attach_address(message, offset, length, context.extensions()[packet.extension]);
  }
}

void QueuePair::attach_address(const Message& message, Bytes offset, Bytes length,
                               Extension& extension) const {
  extension.address = {messages_done_ + static_cast<std::int64_t>(cursor_), offset, message.size};
  if (message.payload.empty()) return;
  const auto first = message.payload.begin() + offset.count();
  extension.payload.assign(first, first + length.count());
}

bool QueuePair::retire_message() {
  if (messages_.empty() || messages_.front().end > sender_->acknowledged()) return false;
  messages_.pop_front();
  if (cursor_ > 0) --cursor_;
  ++messages_done_;
  return true;
}

}  // namespace weft
