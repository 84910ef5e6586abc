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
  using Sender::Sender;
  static std::unique_ptr<Sender> make(const RetryPolicy& policy, Time /*base_rtt*/) {
    return std::make_unique<RewindingSender>(policy);
  }

  void on_send(Time now, Packet& packet) override;
  void on_reply(Time now, const Packet& reply, Settlement& settlement) override;
  bool on_timeout(Time now, Settlement& settlement) override;

 private:
  void rewind();

  Psn requested_ = 0;  // an ACK is owed for the packets before this one
  std::int64_t timeouts_in_a_row_ = 0;
  bool rewound_ = false;
};

}  // namespace weft
