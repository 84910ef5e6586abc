// One end of a link, in a switch or a NIC.
#pragma once

#include <memory>

#include "core/random.hpp"
#include "packet/context.hpp"
#include "packet/engine/wide.hpp"
#include "packet/link/credits.hpp"
#include "packet/link/impairment.hpp"
#include "results/counters.hpp"

namespace weft {

/// What holds for one end of a cable, and for many others like it.
struct PortTerms {
  Rate rate;
  Time delay;
  Time pipeline_out;  ///< what packets that leave here spend in the two ends' pipelines
  Time pipeline_in;
  CreditTerms credits = {};
  std::uint8_t paused_by_pfc = 0;  ///< at a host: the lanes in which the switch obeys its pauses
  // Whether packets that leave here, and those that arrive, are forwarded once their header is in.
  bool cut_through_out = false;
  bool cut_through_in = false;

  // NOLINTNEXTLINE(readability-implicit-bool-conversion): the compiler compares the bools
  auto operator<=>(const PortTerms&) const = default;
};

struct PortSetup {
  NodeId peer = 0;
  PortId peer_port = 0;
  std::uint32_t peer_inbox = 0;      ///< in its node's Context
  const PortTerms* terms = nullptr;  ///< they must outlive the port
};

/// One end of a link: it serialises frames, obeys pauses or credits, and suffers faults.
///
/// PFC follows IEEE 802.1Qbb, but a pause holds until it is lifted. Refresh frames would add
/// events and change nothing unless one were lost.
class Port {
 public:
  explicit Port(const PortSetup& setup);

  Time free_at() const { return free_at_; }
  bool up() const { return (open_ & kUp) != 0; }
  Rate rate() const { return is_impaired_ ? history_->rate : terms_->rate; }
  const PortTerms& terms() const { return *terms_; }
  NodeId peer() const { return peer_; }
  PortId peer_port() const { return peer_port_; }
  Bytes sent() const { return sent_; }
  unsigned paused_lanes() const { return ~unsigned{open_} & kAllLanes; }
  /// `lanes` without the paused ones. Bits above the lanes' pass, but for the top one.
  unsigned not_paused(unsigned lanes) const { return lanes & open_; }
  /// Whether it is down, or has a lane paused.
  bool is_hindered() const { return open_ != kAllOpen; }

  /// The port must be free.
  void transmit(Context& context, Time now, const Packet& packet) {
    const Bytes size = packet.size();
    Time at = occupy(now, size) + transit_;
    if (cuts_through_) [[unlikely]] {
      at -= time_of(size - std::min(size, kCutThroughHeader));
    }
    sent_ += size;
    ++packets_sent_;
    Packet* const copy = context.inbox_ends().try_append(peer_inbox_, at);
    if (copy == nullptr) {
      [[unlikely]] return context.send(peer_, peer_port_, at, packet);
    }
    __builtin_prefetch(copy + 1, 1);
    copy_line(*copy, packet);
    copy->at = at;
    copy->port = peer_port_;
  }

  /// Tells the peer which lanes it must hold. The frame skips both pipelines.
  void transmit_pause(Context& context, Time now, unsigned lanes);
  void receive_pause(const Packet& frame);
  /// Sends a small frame beside the traffic, without taking the wire.
  void signal(Context& context, Time now, const Packet& frame) const;

  /// Under credits: pays for a packet that is about to leave.
  void spend_credit(Time now, const Packet& packet) { set_paused(now, credits_->spend(packet)); }
  /// `waiting` has a bit for each lane that has something to send.
  void receive_credit(const Packet& frame, unsigned waiting);
  /// A packet that arrived here has left the buffer.
  void return_credit(Context& context, Time now, Lane lane, Bytes size);
  /// Null without credits.
  const Credits* credits() const { return credits_.get(); }

  void set_condition(Context& context, Time now, const PortCondition& condition);
  /// Takes in an arrival. False if it never got here: its flight overlapped an outage, or the link
  /// lost it.
  bool admit(Context& context, const Packet& packet);

  /// For counting what is rare: marks, drops, pauses and the like.
  PortCounters& events() { return history().events; }
  void note_queue(Bytes queued) { peak_queue_ = std::max(peak_queue_, queued); }
  /// The counters, with a pause that still holds counted up to `now`.
  PortCounters read(Time now) const;
  FaultCounters fault_counters() const;
  /// Its host has kept it waiting, after a fault.
  void count_slowdown(Time wait) { impairment().counters.slowed += wait; }
  /// The longest queue since the last call. `queued` is the present one.
  Bytes take_watermark(Bytes queued) {
    if (peak_queue_ > 0_B) events().peak_queue = std::max(events().peak_queue, peak_queue_);
    return std::exchange(peak_queue_, queued);
  }

 private:
  /// What a port lacks until something other than plain traffic happens to it.
  struct History {
    PortCounters events;
    Time paused_since;
    std::unique_ptr<Impairment> impairment;
    Rate rate;  ///< once it is impaired
  };

  static constexpr int kFractionBits = 20;
  static constexpr std::uint16_t kAllLanes = (1U << kPriorities) - 1;
  static constexpr std::uint16_t kUp = 0x8000;
  static constexpr std::uint16_t kAllOpen = 0xffff;

  static constexpr Bytes kCutThroughHeader = 64_B;

  Time time_of(Bytes size) const {
    constexpr std::int64_t kRoundUp = (1 << kFractionBits) - 1;
    return Time((size.count() * byte_time_ + kRoundUp) >> kFractionBits);
  }
  Time occupy(Time now, Bytes size) { return free_at_ = now + time_of(size); }
  void send_credit(Context& context, Time now, Lane lane, std::int64_t blocks) const;
  bool missed_outage(const Packet& packet) const;
  void set_rate(Rate rate);
  void set_paused(Time now, unsigned lanes);
  History& history() { return history_ ? *history_ : begin_history(); }
  History& begin_history();
  Impairment& impairment() const { return *history_->impairment; }

  // With a switch's queue it fills two cache lines.
  Time free_at_;
  Time transit_;
  std::int64_t byte_time_ = 0;  // picoseconds a byte in fixed point, to save a division
  std::uint32_t peer_inbox_;
  PortId peer_port_;
  std::uint16_t open_ = kAllOpen;  // less the paused lanes, and kUp while it is down
  NodeId peer_;
  bool cuts_through_ = false;
  bool is_impaired_ = false;  // a fault has touched it
  Bytes sent_;
  std::int64_t packets_sent_ = 0;
  Bytes peak_queue_;  // since the last watermark
  const PortTerms* terms_;
  std::unique_ptr<History> history_;
  std::unique_ptr<Credits> credits_;
};

}  // namespace weft
