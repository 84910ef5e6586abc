// The congestion control `switch-rate`, in which switches compute a fair rate.
#include <tsl/robin_map.h>

#include "packet/nic/algorithms.hpp"

namespace weft {
namespace {

struct FairRateSettings {
  Time target_queue;
  double rate_gain = 0;
  double queue_gain = 0;
  bool neighbours = false;
};

/// Probes ride on paced data, so a rate lower than this share would hardly ever be corrected.
constexpr std::int64_t kMostFlows = 4096;

std::uint32_t to_signal(Rate rate) {
  return static_cast<std::uint32_t>(std::max(rate / 1_Mbps, 1.0));
}

/// Keeps one fair rate for each port and lane, as RCP does, and stamps each probe with the least on
/// its way.
///
/// A sprayed probe sees one path. So a switch also tells the one before it the least rate that it
/// knows towards the probe's host, and caps its own stamps by what its next hops told it.
class FairRateStamper final : public SwitchHook {
 public:
  FairRateStamper(const FairRateSettings& settings, const FabricFacts& fabric)
      : settings_(settings), fabric_(fabric) {}

  void on_start(SwitchView& view) override {
    ports_.assign(view.ports() * view.lanes(), {fabric_.fastest_host_link, {}, {}});
  }

  void on_depart(Packet& packet, PortId port, SwitchView& view) override {
    std::uint32_t least = to_signal(fair_rate(port, packet.lane, view));
    if (settings_.neighbours) {
      const std::uint32_t subject = packet.dst * kPriorities + packet.lane;
      const auto advert = adverts_.find(mix(subject));
      if (advert != adverts_.end() && view.now() < advert->second.expires) {
        least = std::min(least, advert->second.rate);
      }
      if (least < to_signal(fabric_.fastest_host_link)) view.tell(packet.port, {subject, least});
    }
    packet.signal = packet.signal == 0 ? least : std::min(packet.signal, least);
  }

  void on_note(PortId port, Note note, SwitchView& view) override {
    Advert& advert = adverts_[mix(note.subject)];
    if (port == advert.port || note.value <= advert.rate || view.now() >= advert.expires) {
      advert = {note.value, port, view.now() + fabric_.longest_rtt};
    }
  }

 private:
  struct PortRate {
    Rate fair;
    Time updated_at;
    Bytes arrived;
  };
  struct Advert {
    std::uint32_t rate = 0;
    PortId port = 0;
    Time expires;
  };

  Rate fair_rate(PortId port, Lane lane, const SwitchView& view) {
    PortRate& state = ports_[port * view.lanes() + lane];
    const Time period = fabric_.longest_rtt;
    const Time elapsed = view.now() - state.updated_at;
    if (elapsed < period) return state.fair;
    const Bytes arrived = view.sent(port) + view.lane_queue(port, lane);
    const double spare = 1 - rate_of(arrived - state.arrived, elapsed) / view.rate(port);
    const double excess =
        (wire_time(view.lane_queue(port, lane), view.rate(port)) - settings_.target_queue) / period;
    const double step =
        std::clamp(1 + settings_.rate_gain * spare - settings_.queue_gain * excess, 0.5, 2.0);
    // A step is for one round trip, queue included, or a long queue would go on cutting the rate
    // before any sender had heard of the first cut. A port with room makes up the steps it missed.
    const double steps =
        elapsed / (period + wire_time(view.lane_queue(port, lane), view.rate(port)));
    const double factor = std::min(std::pow(step, step > 1 ? steps : std::min(steps, 1.0)), 1e4);
    state = {std::clamp(state.fair.scaled(factor),
                        std::min(view.rate(port) / kMostFlows, fabric_.fastest_host_link),
                        fabric_.fastest_host_link),
             view.now(), arrived};
    return state.fair;
  }

  FairRateSettings settings_;
  FabricFacts fabric_;
  std::vector<PortRate> ports_;
  tsl::robin_map<std::uint64_t, Advert> adverts_;
};

/// Sends at the rate that its last probe brought back.
class RateFollower final : public CongestionControl {
 public:
  RateFollower(const PathFacts& path, const FairRateSettings& settings)
      : CongestionControl(path), horizon_(path.fabric.longest_rtt + settings.target_queue * 2) {
    set_window(bytes_in(horizon_, rate()));
    set_probe_gap(path.fabric.longest_rtt);
  }

  void on_send(Time /*now*/, Packet& packet, Extension* /*extension*/) override {
    if (packet.has(Packet::kProbe)) packet.set(Packet::kHooked);
  }

  void on_ack(const Ack& ack) override {
    if (!ack.packet.has(Packet::kProbe) || ack.packet.signal == 0) return;
    set_rate(1_Mbps * ack.packet.signal);
    set_window(bytes_in(horizon_, rate()));
  }

 private:
  Time horizon_;
};

CongestionScheme configure_switch_rate(const Value& keys) {
  const FairRateSettings settings{keys["target_queue"].time(), keys["rate_gain"].number(),
                                  keys["queue_gain"].number(), keys["neighbours"].boolean()};
  return {.make = make_with<RateFollower>(settings),
          .reads_acks = true,
          .make_switch_hook = [settings](const FabricFacts& fabric) {
            return std::make_unique<FairRateStamper>(settings, fabric);
          }};
}

}  // namespace

void add_switch_rate_control(Catalog& catalog) {
  catalog.controls.add(
      {"switch-rate",
       "Switches compute a fair rate for each port, and probes bring back the least",
       {param::time("target_queue", "2us", "The queue that a port aims for").range(0_ns, 1_s),
        param::number("rate_gain", "0.4", "How strongly spare capacity raises the rate")
            .range(0, 2),
        param::number("queue_gain", "0.2", "How strongly a queue past the target lowers it")
            .range(0, 2),
        param::boolean("neighbours", "true",
                       "A switch caps its rates by those that its next hops advertise")
            .alias("neighbors")}},
      configure_switch_rate);
}

}  // namespace weft
