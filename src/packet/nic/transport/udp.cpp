// The transport `udp`.
#include "packet/nic/algorithms.hpp"

namespace weft {
namespace {

/// Sends each packet once, and takes that for done.
class DatagramSender final : public Sender {
 public:
  using Sender::Sender;

  void on_send(Time /*now*/, Packet& /*packet*/) override { acknowledged_ = ++next_; }
  void on_reply(Time /*now*/, const Packet& /*reply*/, Settlement& /*settlement*/) override {}
  bool on_timeout(Time /*now*/, Settlement& /*settlement*/) override { return true; }
};

class DatagramReceiver final : public Receiver {
 public:
  Reception on_data(const Packet& /*packet*/, Packet& /*reply*/) override {
    return {.placed = true};
  }
  void report(Packet& /*reply*/) override {}
};

}  // namespace

void add_udp(Catalog& catalog) {
  catalog.transports.add(
      {"udp",
       "Datagrams that nobody acknowledges or resends. A flow is complete when its last one has "
       "left",
       {param::rate("rate", "",
                    "The most that a flow sends, on the wire; the line rate by default")}},
      [](const Value& keys) {
        return Transport{.make_sender =
                             [](const RetryPolicy& policy, const RoundTrip&) {
                               return std::make_unique<DatagramSender>(policy);
                             },
                         .make_receiver = [] { return std::make_unique<DatagramReceiver>(); },
                         .feedback = Transport::Feedback::none,
                         .default_timeout = 1_s,
                         .default_control = "none",
                         .max_rate = keys["rate"].value_or(Rate::max())};
      });
}

}  // namespace weft
