// The transport `ddp`: direct data placement.
#include "packet/nic/algorithms.hpp"
#include "packet/nic/transport/reorder_window.hpp"
#include "packet/nic/transport/rewinding_sender.hpp"

namespace weft {
namespace {

/// Places packets in any order. A gap no longer proves a loss, so it never draws a NAK.
class PlacingReceiver final : public Receiver {
 public:
  explicit PlacingReceiver(std::int64_t window) : window_(window) {}

  Reception on_data(const Packet& packet, Packet& /*reply*/) override {
    return window_.add(packet);
  }
  void report(Packet& reply) override {
    reply.psn = static_cast<std::uint32_t>(window_.expected());
  }

 private:
  ReorderWindow window_;
};

Transport configure_ddp(const Value& keys) {
  constexpr std::int64_t kUsualWindow = 1024;
  const std::int64_t window = keys["window"].value_or(std::int64_t{0});
  const std::int64_t send_window = keys["send_window"].value_or(std::int64_t{0});
  const auto make_sender = [=, first = keys["first_timeout"].if_is<Time>()](
                               const RetryPolicy& policy, const RoundTrip& trip) {
    const std::int64_t span =
        send_window > 0 ? send_window : std::max({window, kUsualWindow, 2 * trip.packets});
    return std::make_unique<RewindingSender>(retry_schedule(policy, trip, first), policy.retries,
                                             span, true);
  };
  const std::int64_t tracked = window > 0 ? window : std::numeric_limits<std::int64_t>::max();
  return {.make_sender = make_sender,
          .make_receiver = [tracked] { return std::make_unique<PlacingReceiver>(tracked); },
          .takes_any_order = true,
          .default_timeout = kFirstTimeout};
}

}  // namespace

void add_ddp(Catalog& catalog) {
  catalog.transports.add(
      {"ddp",
       "Direct data placement: packets go to memory in any order, and only a timeout resends. Its "
       "timeout is NCCL's 4.3s",
       {param::integer("window", "auto",
                       "How many packets from the first gap on the receiver can track. It drops "
                       "later ones. `auto` is all that the sender may send")
            .range(1, 1 << 24)
            .or_word("auto"),
        param::integer("send_window", "auto",
                       "How many the sender has unacknowledged. `auto` is the largest of `window`, "
                       "1,024 and two base round trips' worth")
            .range(1, 1 << 24)
            .or_word("auto"),
        first_timeout_param()}},
      configure_ddp);
}

}  // namespace weft
