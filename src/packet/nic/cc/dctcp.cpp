// The congestion control `dctcp`.
#include "packet/nic/algorithms.hpp"
#include "packet/nic/cc/path_scaling.hpp"

namespace weft {
namespace {

constexpr PublishedRate kDctcpStep{"additive_step", 615_Mbps, 100_Gbps};
constexpr PublishedRate kDctcpMinRate{"min_rate", 1_Gbps, 100_Gbps};

struct DctcpSettings {
  double gain = 0;
  ScaledRate additive_step;
  ScaledRate min_rate;
};

/// Alizadeh et al., SIGCOMM 2010, as RDMA simulators run it: a rate with a window that follows it,
/// and no slow start. It cuts once a round trip, by half the smoothed share of marked bytes.
class Dctcp final : public CongestionControl {
 public:
  Dctcp(const PathFacts& path, const DctcpSettings& settings)
      : CongestionControl(path), settings_(settings) {
    change_rate(rate());
  }

  void on_send(Time /*now*/, Packet& packet, Extension* /*extension*/) override {
    keep_acks_coming(packet, window(), path().frame);
  }

  void on_ack(const Ack& ack) override {
    const bool marked = ack.packet.has(Packet::kMarked);
    delivered_ += ack.delivered;
    if (marked) marked_ += ack.delivered;
    if (ack.ends_round && delivered_ > 0_B) {
      alpha_ +=
          settings_.gain * (std::exchange(marked_, 0_B) / std::exchange(delivered_, 0_B) - alpha_);
    }
    if (ack.packet.sent_at < last_cut_) return;  // it left before the last cut could help
    if (marked) {
      cut(ack.now, alpha_ / 2);
    } else if (ack.ends_round) {
      change_rate(rate() + settings_.additive_step.on(path()));
    }
  }

  void on_loss(Time now, Loss /*how*/, Bytes /*size*/, Bytes /*in_flight*/) override {
    if (now - last_cut_ >= path().base_rtt) cut(now, 0.5);
  }

 private:
  void cut(Time now, double share) {
    change_rate(rate().scaled(1 - share));
    last_cut_ = now;
  }

  void change_rate(Rate rate) {
    set_rate(std::max(rate, settings_.min_rate.on(path())));
    set_window(bytes_in(std::max(path().fabric.longest_rtt, path().base_rtt), this->rate()));
  }

  const DctcpSettings& settings_;
  double alpha_ = 1;
  Bytes delivered_;
  Bytes marked_;
  Time last_cut_;
};

}  // namespace

void add_dctcp(Catalog& catalog) {
  constexpr const char* kPresets = "the HPCC simulator's presets for 100G";
  catalog.controls.add(
      {"dctcp",
       "DCTCP: cuts in proportion to the share of marked packets",
       {param::number("g", "0.0625", "The gain of alpha").range(0, 1).source(kPresets),
        kDctcpStep.param("Added each round trip without a mark")
            .range(0_Mbps, 100'000_Gbps)
            .source(kPresets),
        kDctcpMinRate.param("The lowest rate").source(kPresets)}},
      [](const Value& keys) {
        return CongestionScheme{
            .make = make_with<Dctcp>(DctcpSettings{keys["g"].number(), ScaledRate(kDctcpStep, keys),
                                                   ScaledRate(kDctcpMinRate, keys)}),
            .reads_acks = true};
      });
}

}  // namespace weft
