// The sender of the transports that have cumulative ACKs, and its timer.
#pragma once

#include <optional>

#include "core/param.hpp"
#include "settings/value.hpp"
#include "wire/transport.hpp"

namespace weft {

/// When a connection's timer runs out, and when it gives up.
struct RetrySchedule {
  Time first;
  Time longest;
  /// As mlx5's adaptive retransmission: the timeout doubles from `first` to `longest`, and the
  /// connection gives up after `retries` times `longest` without progress.
  bool is_adaptive() const { return first < longest; }
};

/// The least first timeout that `auto` gives.
inline constexpr Time kFirstTimeout = 1_ms;

Param first_timeout_param();
RetrySchedule retry_schedule(const RetryPolicy& policy, const RoundTrip& trip,
                             std::optional<Time> first);

/// Sends in order, and on a NAK or a timeout starts again from the first packet that is not
/// acknowledged.
///
/// The timer runs only while an ACK is owed. Otherwise a slowly paced sender would time out on
/// packets that never asked for one. An adaptive timeout is shorter than a lossless fabric may hold
/// a packet, so it first sends probes, which wait in the same queues.
class RewindingSender final : public Sender {
 public:
  /// It keeps within `span` packets of the first that is not acknowledged.
  RewindingSender(const RetrySchedule& schedule, std::int64_t retries, std::int64_t span,
                  bool may_reorder)
      : Sender({schedule.first, retries}),
        span_(span),
        schedule_(schedule),
        may_reorder_(may_reorder) {
    limit_ = span;
  }

  void on_send(Time now, Packet& packet) override;
  void on_reply(Time now, const Packet& reply, Settlement& settlement) override;
  bool on_timeout(Time now, Settlement& settlement) override;
  void on_probes_answered(Time now, Time rtt) override;

 private:
  void rewind();
  Time gives_up_at() const;

  std::int64_t span_;
  Psn requested_ = 0;  // an ACK is owed for the packets before this one
  std::int64_t timeouts_in_a_row_ = 0;
  RetrySchedule schedule_;
  Time stalled_since_;
  Time probed_at_;
  Psn doubted_ = 0;  // `requested_` at that time
  bool may_reorder_;
  bool rewound_ = false;
};

}  // namespace weft
