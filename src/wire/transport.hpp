// The interfaces of a transport's sender, receiver and spraying.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "wire/catalog.hpp"
#include "wire/congestion_control.hpp"

namespace weft {

/// What full queues can add to a round trip. Known only to multipath transports.
struct QueueBounds {
  Time longest;  ///< of one port
  Time skew;     ///< by how much one packet of a connection can fall behind another
};

struct RoundTrip {
  Time time;                 ///< through empty queues
  std::int64_t packets = 0;  ///< that the connection can send meanwhile
  QueueBounds queues = {};
};

/// `timeout`, doubled so many times but not past `most`.
constexpr Time doubled(Time timeout, std::int64_t times, Time most) {
  for (; times > 0 && timeout < most; --times) timeout = std::min(timeout * 2, most);
  return timeout;
}

/// One transmission of one packet.
struct Transmission {
  Time sent_at;
  std::uint32_t entropy = 0;
  std::uint16_t wire_bytes = 0;
  std::uint8_t path = 0;
};

/// Hears from a selective transport what became of each transmission.
class Settlement {
 public:
  virtual ~Settlement() = default;

  virtual void on_delivered(const Transmission& transmission) = 0;
  virtual void on_lost(const Transmission& transmission, Loss how) = 0;
  /// The connection is to send no data before this.
  virtual void pause_until(Time /*time*/) {}
};

/// Decides which packet of a connection goes next, and when all before some point have arrived.
class Sender {
 public:
  /// Some transports answer a timeout with probes, and resend only when the replies prove a loss.
  enum class Doubt : std::uint8_t { none, probing, proven };

  explicit Sender(const RetryPolicy& policy) : policy_(policy) {}
  virtual ~Sender() = default;

  /// The packet `next()` is leaving.
  virtual void on_send(Time now, Packet& packet) = 0;
  virtual void on_reply(Time now, const Packet& reply, Settlement& settlement) = 0;
  /// The deadline has passed. False when the connection gives up.
  virtual bool on_timeout(Time now, Settlement& settlement) = 0;
  /// While it is probing, every path in use has answered, the slowest after `rtt`.
  virtual void on_probes_answered(Time /*now*/, Time /*rtt*/) {}

  /// False where the deadline only ends a wait, or asks for an early probe.
  virtual bool deadline_is_timeout() const { return doubt_ != Doubt::proven; }
  /// Once it has given up.
  virtual std::int64_t retries_spent() const { return policy_.retries; }

  /// Starts the timer though nothing has left, as when the link is down.
  void expect_progress(Time now) { deadline_ = std::min(deadline_, now + policy_.timeout); }

  /// It may be past the packets posted so far.
  Psn next() const { return next_; }
  /// It may not send this packet or a later one yet.
  Psn limit() const { return limit_; }
  /// Every packet before this one has arrived.
  Psn acknowledged() const { return acknowledged_; }
  Time deadline() const { return deadline_; }
  Doubt doubt() const { return doubt_; }

 protected:
  Psn next_ = 0;
  Psn limit_ = std::numeric_limits<Psn>::max();
  Psn acknowledged_ = 0;
  Time deadline_ = kNever;
  RetryPolicy policy_;
  Doubt doubt_ = Doubt::none;
};

/// A receiver's decision on one packet.
struct Reception {
  bool placed = false;
  bool replies = false;
  int messages_completed = 0;
  std::int64_t distance = 0;  ///< how far beyond the first gap it arrived
};

/// Decides which packets of a connection to keep, and what to tell the sender.
class Receiver {
 public:
  virtual ~Receiver() = default;

  /// `reply` comes as an ACK that echoes the packet, and may be turned into a NAK.
  virtual Reception on_data(const Packet& packet, Packet& reply) = 0;
  /// Writes what has arrived into a reply that is about to be sent.
  virtual void report(Packet& reply) = 0;
};

/// Spreads one path's packets over the fabric, by giving each an entropy value.
class Spray {
 public:
  enum class Echo { clear, marked, trimmed };

  virtual ~Spray() = default;

  virtual std::uint32_t next() = 0;
  virtual void on_echo(std::uint32_t /*entropy*/, Echo /*echo*/) {}
  virtual void on_lost(Time /*now*/, std::uint32_t /*entropy*/) {}
  /// The whole plane has come back.
  virtual void forget() {}
  /// The value to test, once `next_test()` has come.
  virtual std::uint32_t take_test(Time /*now*/) { return next(); }

  Time next_test() const { return next_test_; }

 protected:
  Time next_test_ = kNever;
};

}  // namespace weft
