// The transport `go-back-n`, of RoCE and InfiniBand.
#include "packet/nic/algorithms.hpp"
#include "packet/nic/transport/rewinding_sender.hpp"

namespace weft {
namespace {

/// Accepts only the next packet in sequence. A gap draws one NAK, and no more until it is filled.
class InOrderReceiver final : public Receiver {
 public:
  Reception on_data(const Packet& packet, Packet& reply) override {
    const Psn psn = unwrap(packet.psn, expected_);
    Reception reception;
    if (psn == expected_) {
      ++expected_;
      nak_sent_ = false;
      reception = {.placed = true,
                   .replies = packet.has(Packet::kAckRequest),
                   .messages_completed = packet.has(Packet::kLast) ? 1 : 0};
    } else if (psn > expected_) {
      reception = {.replies = !std::exchange(nak_sent_, true), .distance = psn - expected_};
      if (reception.replies) reply.kind = PacketKind::nak;
    } else {
      reception.replies = true;
    }
    return reception;
  }

  void report(Packet& reply) override { reply.psn = static_cast<std::uint32_t>(expected_); }

 private:
  Psn expected_ = 0;
  bool nak_sent_ = false;
};

Transport configure_go_back_n(const Value& keys) {
  const auto make_sender = [first = keys["first_timeout"].if_is<Time>()](const RetryPolicy& policy,
                                                                         const RoundTrip& trip) {
    constexpr std::int64_t kHalfOfPsnSpace = 1 << 23;
    return std::make_unique<RewindingSender>(retry_schedule(policy, trip, first), policy.retries,
                                             kHalfOfPsnSpace, false);
  };
  return {.make_sender = make_sender,
          .make_receiver = [] { return std::make_unique<InOrderReceiver>(); },
          .default_timeout = kFirstTimeout};
}

}  // namespace

void add_go_back_n(Catalog& catalog) {
  catalog.transports.add(
      {"go-back-n",
       "RoCE's own: a packet out of order is dropped, and all is resent from the gap. Its timeout "
       "is NCCL's 4.3s",
       {first_timeout_param()}},
      configure_go_back_n);
}

}  // namespace weft
