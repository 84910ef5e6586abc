// A congestion control plug-in in three parts. Switches add their queueing delay to a header in
// each data packet. The receiver sums it, and answers at once if it is over the target. The sender
// then cuts its window by the excess, and a timer raises it again.
#include "wire/header_bytes.hpp"
#include "wire/plugin.hpp"

namespace {

using namespace weft;

struct Settings {
  Time target;
  Bytes step;
  Time period;
};

/// What one switch adds to the header.
struct Hop {
  Time delay;
};

class DelayStamper final : public SwitchHook {
 public:
  void on_depart(Packet& packet, PortId port, SwitchView& view) override {
    if (std::vector<std::byte>* header = view.header(packet)) {
      append_record(*header, Hop{wire_time(view.queue(port), view.rate(port))});
    }
  }
};

class DelayJudge final : public ReceiverHook {
 public:
  explicit DelayJudge(Time target) : target_(target) {}

  bool on_data(const Packet& /*packet*/, std::vector<std::byte>* header, Packet& reply) override {
    Time total;
    for (std::size_t hop = 0; hop < count_records<Hop>(*header); ++hop) {
      total += read_record<Hop>(*header, hop).delay;
    }
    if (total <= target_) return false;
    reply.signal = static_cast<std::uint32_t>(std::min(total - target_, 1_s) / 1_ns);
    return true;
  }

 private:
  Time target_;
};

class DelayControl final : public CongestionControl {
 public:
  DelayControl(const PathFacts& facts, const Settings& settings)
      : CongestionControl(facts),
        settings_(settings),
        full_(bytes_in(facts.base_rtt + settings.target, facts.line_rate)) {
    set_window(full_);
  }

  void on_send(Time /*now*/, Packet& packet, Extension* /*extension*/) override {
    packet.set(Packet::kHooked);
  }

  void on_ack(const Ack& ack) override {
    // A packet that left before the last cut says nothing about the window since.
    if (ack.packet.signal == 0 || ack.packet.sent_at < cut_at_) return;
    cut_at_ = ack.now;
    const Time excess = 1_ns * ack.packet.signal;
    set_window(std::max(window().scaled(1 - excess / ack.rtt), path().frame));
    set_timer(ack.now + settings_.period);
  }

  void on_timer(Time now) override {
    set_window(std::min(window() + settings_.step, full_));
    if (window() < full_) set_timer(now + settings_.period);
  }

 private:
  const Settings& settings_;
  Bytes full_;
  Time cut_at_;
};

CongestionScheme configure(const Value& keys) {
  const Settings settings{keys["target"].time(), keys["step"].bytes(), keys["period"].time()};
  return {.make = make_with<DelayControl>(settings),
          .reads_acks = true,
          .header = keys["header"].bytes(),
          .make_switch_hook = [](const FabricFacts&) { return std::make_unique<DelayStamper>(); },
          .make_receiver_hook = [=] { return std::make_unique<DelayJudge>(settings.target); }};
}

}  // namespace

WEFT_PLUGIN(catalog) {
  catalog.controls.add(
      {"path-delay",
       "Cuts the window when the queues on the path add up to more than a target",
       {param::time("target", "3us", "The queueing delay that it allows").range(10_ns, 1_s),
        param::size("step", "4KB", "What each period adds to the window").range(1_B, 1_MB),
        param::time("period", "10us", "The time between increases").range(1_us, 1_s),
        param::size("header", "16B", "What the records cost on the wire").range(0_B, 1_KB)}},
      configure);
}
