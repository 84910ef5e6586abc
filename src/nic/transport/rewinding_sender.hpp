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
  explicit RewindingSender(const RetryPolicy& policy) : policy_(policy) {}

  void on_send(Time now, Packet& packet) override;
  void on_reply(Time now, const Packet& reply) override;
  bool on_timeout(Time now) override;

 private:
  void rewind();

  RetryPolicy policy_;
  Psn requested_ = 0;  // an ACK is owed for the packets before this one
  std::int64_t timeouts_in_a_row_ = 0;
  bool rewound_ = false;
};

}  // namespace weft
