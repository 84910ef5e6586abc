// The congestion control `spectrum-x`, in the NIC and in the switches.
#include <cmath>

#include "packet/nic/algorithms.hpp"

namespace weft {
namespace {

struct LoadSettings {
  Time target_delay;
  double max_increase = 1;
  Bytes additive_step;
};

/// A stamp is a load in these units, plus one: 0 means that no switch stamped.
constexpr double kLoadUnit = 1 << 12;

/// Stamps each probe with the load of the busiest port on its way. A port that is always sending,
/// with a queue of the target delay, has a load of 1.
class LoadStamper final : public SwitchHook {
 public:
  LoadStamper(Time rtt, Time target_delay) : rtt_(rtt), target_delay_(target_delay) {}

  void on_start(SwitchView& view) override { ports_.resize(view.ports()); }

  void on_depart(Packet& packet, PortId port, SwitchView& view) override {
    const Reading now{view.now(), view.sent(port)};
    Meter& meter = ports_[port];
    if (now.at - meter.newer.at >= rtt_ / 2) meter.older = std::exchange(meter.newer, now);
    const double per_byte = 8 * (1_s).real() / view.rate(port).real();
    const double busy = (now.sent - meter.older.sent).real() * per_byte /
                        std::max(now.at - meter.older.at, 1_ps).real();
    const double load =
        (std::min(busy, 1.0) * rtt_.real() + view.lane_queue(port, packet.lane).real() * per_byte) /
        (rtt_ + target_delay_).real();
    packet.signal =
        std::max(packet.signal, 1 + static_cast<std::uint32_t>(std::min(load, 1e5) * kLoadUnit));
  }

 private:
  struct Reading {
    Time at;
    Bytes sent;
  };
  /// Readings are taken as probes pass, so other packets cost nothing.
  struct Meter {
    Reading older;
    Reading newer;
  };

  Time rtt_;
  Time target_delay_;
  std::vector<Meter> ports_;
};

/// Once a round trip, divides the window by the load and adds a step. The step grows with the root
/// of the window, which evens out senders quickly without a large queue when they are many.
class LoadControl final : public CongestionControl {
 public:
  LoadControl(const PathFacts& path, const LoadSettings& settings)
      : CongestionControl(path),
        settings_(settings),
        rtt_(path.fabric.longest_rtt),
        full_(bytes_in(rtt_ + settings.target_delay, path.line_rate)) {
    set_window(full_);
    // On a slow link, the packets that wait for one ACK take longer than the target delay.
    constexpr std::int64_t kFramesAwaitingAnAck = 20;
    full_ = std::max(full_, bytes_in(rtt_, path.line_rate) + path.frame * kFramesAwaitingAnAck);
    set_probe_gap(rtt_);
  }

  void on_send(Time /*now*/, Packet& packet, Extension* /*extension*/) override {
    if (packet.has(Packet::kProbe)) packet.set(Packet::kHooked);
  }
  void on_cnp(Time /*now*/) override { notified_ = true; }

  void on_ack(const Ack& ack) override {
    if (!ack.packet.has(Packet::kProbe)) return;
    const double old = window().real();
    const double next = old * std::min(1 / load_of(ack), settings_.max_increase) +
                        std::sqrt(settings_.additive_step.real() * old);
    set_window(std::clamp(Bytes(std::llround(next)), std::min(64_B, full_), full_));
    set_rate(rate_of(window(), rtt_));
    notified_ = false;
  }

 private:
  double load_of(const Ack& ack) const {
    constexpr double kLoadAfterCnp = 1.25;
    const double by_delay = (ack.rtt - path().base_rtt + rtt_) / (rtt_ + settings_.target_delay);
    if (ack.packet.signal == 0) return notified_ ? std::max(by_delay, kLoadAfterCnp) : by_delay;
    const double stamped = std::max((ack.packet.signal - 1) / kLoadUnit, 1 / kLoadUnit);
    // Marks and a long delay that no stamp explains come from a switch without telemetry.
    return notified_ && stamped < 1 && by_delay > kLoadAfterCnp ? by_delay : stamped;
  }

  const LoadSettings& settings_;
  Time rtt_;
  Bytes full_;
  bool notified_ = false;
};

CongestionScheme configure_spectrum_x(const Value& keys) {
  const LoadSettings settings{keys["target_delay"].time(), keys["max_increase"].number(),
                              keys["additive_step"].bytes()};
  return {.make = make_with<LoadControl>(settings),
          .cnp_gap = keys["cnp_gap"].time(),
          .reads_acks = true,
          .make_switch_hook = [settings](const FabricFacts& fabric) {
            return std::make_unique<LoadStamper>(fabric.longest_rtt, settings.target_delay);
          }};
}

}  // namespace

void add_spectrum_x_control(Catalog& catalog) {
  catalog.controls.add(
      {"spectrum-x",
       "A window for each plane, set by the load that switches stamp on probes, or else by RTT and "
       "ECN",
       {param::time("target_delay", "4us", "The queue that it aims for").range(10_ns, 1_s),
        param::number("max_increase", "1.25", "The most by which a reply multiplies the window")
            .range(1, 10),
        param::size("additive_step", "1KiB", "A reply adds the root of this times the window")
            .range(0_B, 1_MB),
        param::time("cnp_gap", "4us",
                    "The least time between a receiver's CNPs on one connection")}},
      configure_spectrum_x);
}

}  // namespace weft
