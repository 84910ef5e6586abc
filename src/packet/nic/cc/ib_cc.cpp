// InfiniBand's congestion control `ib-cc`, in the NIC and in the switches.
#include "packet/nic/algorithms.hpp"

namespace weft {
namespace {

struct IbSettings {
  std::int64_t threshold = 0;
  std::int64_t marking_rate = 0;
  Bytes packet_size;
  std::int64_t increase = 0;
  std::optional<Time> timer;  ///< follows the path where absent
  std::int64_t least = 0;
  std::int64_t most = 0;
};

/// Sets FECN at the root of a congestion. A port that is out of credits is only its victim.
///
/// Spraying alone bunches a few packets in a queue that is not overloaded, so even the most
/// aggressive threshold lies at half of a lane's buffer.
class FecnMarker final : public SwitchHook {
 public:
  FecnMarker(const IbSettings& settings, const FabricFacts& fabric)
      : settings_(settings),
        depth_(settings.threshold == 0 ? Bytes::max()
                                       : fabric.lane_buffer * (23 - settings.threshold) / 16) {}

  void on_depart(Packet& packet, PortId port, SwitchView& view) override {
    if (view.lane_queue(port, packet.lane) <= depth_ || packet.size() < settings_.packet_size) {
      return;
    }
    if (view.blocked(port) && !view.leads_to_host(port)) return;
    const std::uint64_t draw = mix(static_cast<std::uint64_t>(view.now().count()), packet.entropy);
    if (pick(draw, static_cast<std::size_t>(settings_.marking_rate) + 1) == 0) {
      packet.set(Packet::kMarked);
    }
  }

 private:
  IbSettings settings_;
  Bytes depth_;
};

/// Each BECN moves an index up a table of gaps between packets, and a timer moves it down.
class InjectionDelay final : public CongestionControl {
 public:
  InjectionDelay(const PathFacts& path, const IbSettings& settings)
      : CongestionControl(path),
        settings_(settings),
        period_(settings.timer.value_or(std::max(
            wire_time(path.frame * kFramesPerPeriod, path.line_rate), path.base_rtt * 2))) {
    move_to(settings.least);
  }

  void on_send(Time /*now*/, Packet& packet, Extension* /*extension*/) override {
    packet.set(Packet::kHooked);
  }

  /// A fast or long path has many BECNs on their way before the first can help.
  void on_cnp(Time now) override {
    if (now < deaf_until_) return;
    deaf_until_ = now + path().base_rtt / 2;
    move_to(index_ + settings_.increase);
    if (timer() == kNever) set_timer(now + period_);
  }

  void on_timer(Time now) override {
    move_to(index_ - 1);
    if (index_ > settings_.least) set_timer(now + period_);
  }

 private:
  /// Marks come by the packet, so the timer that undoes them is counted in packets too.
  static constexpr std::int64_t kFramesPerPeriod = 384;

  void move_to(std::int64_t index) {
    index_ = std::max(std::min(index, settings_.most), settings_.least);
    const double step = static_cast<double>(index_) / 16;
    set_rate(path().line_rate.scaled(1 / (1 + step * step)));
  }

  const IbSettings& settings_;
  Time period_;
  Time deaf_until_;
  std::int64_t index_ = 0;
};

CongestionScheme configure_ib(const Value& keys) {
  const IbSettings settings{keys["threshold"].integer(),      keys["marking_rate"].integer(),
                            keys["packet_size"].bytes(),      keys["ccti_increase"].integer(),
                            keys["ccti_timer"].if_is<Time>(), keys["ccti_min"].integer(),
                            keys["ccti_limit"].integer()};
  return {.make = make_with<InjectionDelay>(settings),
          .cnp_gap = Time{},
          .make_switch_hook = [settings](const FabricFacts& fabric) {
            return std::make_unique<FecnMarker>(settings, fabric);
          }};
}

}  // namespace

void add_ib_control(Catalog& catalog) {
  constexpr const char* kMellanox = "Mellanox's congestion control manager";
  catalog.controls.add(
      {"ib-cc",
       "InfiniBand's FECN and BECN",
       {param::integer(
            "threshold", "15",
            "At 15, marking starts at half of a lane's buffer, or at 64KiB where that is auto. "
            "Each step below adds an eighth of this, and 0 never marks")
            .range(0, 15)
            .source(kMellanox),
        param::integer("marking_rate", "10", "The mean number of packets between marks")
            .range(0, 65535)
            .source(kMellanox),
        param::size("packet_size", "512", "Smaller packets are not marked").source(kMellanox),
        param::integer("ccti_increase", "1", "What a BECN adds to the sender's index")
            .range(0, 255)
            .source(kMellanox),
        param::time("ccti_timer", "auto",
                    "The index falls by one this often. `auto` is the time of 384 packets, and at "
                    "least two round trips")
            .range(10_ns, 10_s)
            .or_word("auto"),
        param::integer("ccti_min", "0", "The lowest index").range(0, 4096),
        param::integer("ccti_limit", "127", "The highest index").range(0, 4096)}},
      configure_ib);
}

}  // namespace weft
