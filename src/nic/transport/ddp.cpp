#include "nic/algorithms.hpp"
#include "nic/transport/reorder_window.hpp"
#include "nic/transport/rewinding_sender.hpp"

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

}  // namespace

void add_ddp(Catalog& catalog) {
  catalog.transports.add(
      {"ddp",
       "Direct data placement: packets go to memory in any order, and only a timeout resends. Its "
       "timeout is 1ms",
       {param::integer(
            "window", "1024",
            "How many packets from the first gap on the receiver can track. It drops later ones")
            .range(1, 1 << 24)}},
      [](const Value& keys) {
        return Transport{.make_sender = RewindingSender::make,
                         .make_receiver =
                             [window = keys["window"].integer()] {
                               return std::make_unique<PlacingReceiver>(window);
                             },
                         .takes_any_order = true,
                         .default_timeout = 1_ms};
      });
}

}  // namespace weft
