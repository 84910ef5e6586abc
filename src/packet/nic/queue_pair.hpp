// The sending end of a connection: it cuts messages into the packets that its transport asks for.
#pragma once

#include <memory>
#include <vector>

#include "core/fifo.hpp"
#include "packet/context.hpp"
#include "packet/engine/prefetch.hpp"
#include "packet/nic/connection.hpp"

namespace weft {

class QueuePair {
 public:
  /// `number` is the NIC's name for it.
  QueuePair(const ConnectionId& id, std::uint32_t number, Lane lane, const Directory& directory);
  /// Before anything is posted.
  void open(std::span<const PathPlan> paths);

  /// `payload` is empty unless real bytes are carried.
  void post(Bytes size, std::vector<std::byte> payload);

  bool has_packet() const { return sender_->next() < std::min(posted_, sender_->limit()); }
  bool has_work() const { return !messages_.empty() && !failed_; }
  bool has_failed() const { return failed_; }
  /// Fills in the next packet, which the sender must then be told of.
  void take_packet(Time now, Packet& packet, Context& context);

  /// Retires the oldest message if all of it has arrived.
  bool retire_message();
  void fail() {
    failed_ = true;
    posted_ = 0;
  }

  void prefetch() const {
    prefetch_bytes(sender_.get(), 192);
    if (!messages_.empty()) prefetch_line(&messages_[0]);
  }

  Sender& sender() { return *sender_; }
  const Sender& sender() const { return *sender_; }
  const Agreement& agreement() const { return agreement_; }
  const Packet& header() const { return header_; }
  std::int64_t messages_done() const { return messages_done_; }
  Bytes bytes_sent() const { return bytes_sent_; }
  std::int64_t retransmits() const { return retransmits_; }

 private:
  struct Message {
    Psn first = 0;
    Psn end = 0;
    Bytes size;
    std::vector<std::byte> payload;
  };

  const Message& seek(Psn psn);
  void attach_address(const Message& message, Bytes offset, Bytes length,
                      Extension& extension) const;

  Packet header_;  // what all of its data packets share
  Agreement agreement_;
  std::unique_ptr<Sender> sender_;
  Fifo<Message> messages_;
  std::size_t cursor_ = 0;  // the message that was sent from last
  Psn posted_ = 0;
  Psn first_unsent_ = 0;
  std::int64_t unrequested_ = 0;  // packets since an ACK was last asked for
  bool failed_ = false;
  std::int64_t messages_done_ = 0;
  Bytes bytes_sent_;
  std::int64_t retransmits_ = 0;
};

}  // namespace weft
