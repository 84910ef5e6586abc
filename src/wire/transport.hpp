#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "wire/packet.hpp"

namespace weft {

struct RetryPolicy {
  Time timeout;
  std::int64_t retries = 0;
};

/// Decides which packet of a connection goes next, and when all before some point have arrived.
class Sender {
 public:
  virtual ~Sender() = default;

  /// The packet `next()` is leaving.
  virtual void on_send(Time now, Packet& packet) = 0;
  virtual void on_reply(Time now, const Packet& reply) = 0;
  /// The deadline has passed. False when the connection gives up.
  virtual bool on_timeout(Time now) = 0;

  /// It may be past the packets posted so far.
  Psn next() const { return next_; }
  /// Every packet before this one has arrived.
  Psn acknowledged() const { return acknowledged_; }
  Time deadline() const { return deadline_; }

 protected:
  Psn next_ = 0;
  Psn acknowledged_ = 0;
  Time deadline_ = kNever;
};

/// A receiver's decision on one packet.
struct Reception {
  bool placed = false;
  bool out_of_order = false;
  bool replies = false;
  int messages_completed = 0;
};

/// Decides which packets of a connection to keep, and what to tell the sender.
class Receiver {
 public:
  virtual ~Receiver() = default;

  /// `reply` comes as an ACK that echoes the packet. It is sent if the reception says so.
  virtual Reception on_data(const Packet& packet, Packet& reply) = 0;
};

struct Transport {
  std::function<std::unique_ptr<Sender>(const RetryPolicy&)> make_sender;
  std::function<std::unique_ptr<Receiver>()> make_receiver;
  bool takes_any_order = false;
  Time default_timeout;
};

}  // namespace weft
