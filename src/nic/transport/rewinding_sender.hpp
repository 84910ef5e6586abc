#pragma once

#include "wire/transport.hpp"

namespace weft {

/// Sends in order, and on a NAK or a timeout starts again from the first packet that is not
/// acknowledged.
///
/// The timer runs only while an ACK is owed. Otherwise a slowly paced sender would time out on
/// packets that never asked for one.
class RewindingSender final : public Sender {
 public:
  /// It keeps within `span` packets of the first that is not acknowledged.
  RewindingSender(const RetryPolicy& policy, std::int64_t span, bool backs_off)
      : Sender(policy), span_(span), backs_off_(backs_off) {
    limit_ = span;
  }

  void on_send(Time now, Packet& packet) override;
  void on_reply(Time now, const Packet& reply, Settlement& settlement) override;
  bool on_timeout(Time now, Settlement& settlement) override;

 private:
  void rewind();

  std::int64_t span_;
  bool backs_off_;
  Psn requested_ = 0;  // an ACK is owed for the packets before this one
  std::int64_t timeouts_in_a_row_ = 0;
  bool rewound_ = false;
};

}  // namespace weft
