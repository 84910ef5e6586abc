// The congestion control `cubic`.
#include <cmath>

#include "packet/nic/algorithms.hpp"

namespace weft {
namespace {

struct CubicSettings {
  double initial_packets = 0;
  Bytes max_window;
  double beta = 0;
  double c = 0;
};

/// RFC 9438, with its window counted in packets. At a data centre's round trips the Reno-friendly
/// estimate nearly always leads the cubic curve.
class Cubic final : public CongestionControl {
 public:
  Cubic(const PathFacts& path, const CubicSettings& settings)
      : CongestionControl(path), settings_(settings) {
    resize(settings.initial_packets);
  }

  void on_ack(const Ack& ack) override {
    // A flow that its window limits hears an ACK every round trip, so a longer silence was idle.
    const Time active = std::min(ack.now - std::exchange(last_ack_, ack.now), ack.rtt);
    if (ack.packet.sent_at < last_cut_) return;
    recovering_ = false;
    if (ack.packet.has(Packet::kMarked)) return cut(ack.now, 1);
    if (ack.ends_round) most_out_ = 0_B;
    most_out_ = std::max(most_out_, ack.in_flight + ack.delivered);
    if (most_out_ * 2 < window()) return;  // the window is not what limits it
    const double acked = ack.delivered / path().frame;
    if (packets_ < threshold_) return resize(std::min(packets_ + acked, threshold_));

    avoiding_for_ += active;
    const double friendly_gain =
        reno_ >= before_cut_ ? 1 : 3 * (1 - settings_.beta) / (1 + settings_.beta);
    reno_ += friendly_gain * acked / packets_;
    const double to_plateau = std::cbrt((plateau_ - threshold_) / settings_.c);
    const double curve =
        plateau_ + settings_.c * std::pow((avoiding_for_ + ack.rtt) / 1_s - to_plateau, 3);
    const double target = std::clamp(curve, packets_, 1.5 * packets_);
    resize(std::max(reno_, packets_ + (target - packets_) * std::min(acked / packets_, 1.0)));
  }

  void on_loss(Time now, Loss how, Bytes /*size*/, Bytes /*in_flight*/) override {
    if (!recovering_) cut(now, kLeastThreshold);
    if (how != Loss::timeout) return;
    plateau_ = threshold_;  // the curve is flat where slow start will end
    resize(1);
  }

 private:
  static constexpr double kLeastThreshold = 2;

  void cut(Time now, double least_packets) {
    // A flow that did not regain its last plateau makes room for newcomers.
    plateau_ = packets_ < plateau_ ? packets_ * (1 + settings_.beta) / 2 : packets_;
    before_cut_ = packets_;
    threshold_ = reno_ = std::max(packets_ * settings_.beta, kLeastThreshold);
    resize(std::max(packets_ * settings_.beta, least_packets));
    last_cut_ = now;
    avoiding_for_ = {};
    recovering_ = true;
  }

  void resize(double packets) {
    packets_ = std::min(packets, settings_.max_window / path().frame);
    set_window(path().frame.scaled(packets_));
  }

  const CubicSettings& settings_;
  double packets_ = 0;
  double threshold_ = std::numeric_limits<double>::infinity();
  double plateau_ = 0;
  double before_cut_ = 0;
  double reno_ = 0;
  Bytes most_out_;  // in this round
  Time last_cut_;
  Time last_ack_;
  Time avoiding_for_;  // the curve's time: since the last cut, without slow start or idling
  bool recovering_ = false;
};

}  // namespace

void add_cubic(Catalog& catalog) {
  catalog.controls.add(
      {"cubic",
       "TCP Cubic: slow start, then a window that grows until a packet is lost or marked",
       {param::number("initial_window", "10", "In packets").range(1, 1e6).source("RFC 6928"),
        param::size("max_window", "6MiB", "The socket buffer")
            .range(64_KB, 10_GB)
            .source("Linux's tcp_rmem"),
        param::number("beta", "0.7", "The share of the window that a loss leaves")
            .range(0.01, 0.99)
            .source("RFC 9438"),
        param::number("c", "0.4", "The steepness of the curve")
            .range(1e-6, 1e12)
            .source("RFC 9438")}},
      [](const Value& keys) {
        return CongestionScheme{.make = make_with<Cubic>(CubicSettings{
                                    keys["initial_window"].number(), keys["max_window"].bytes(),
                                    keys["beta"].number(), keys["c"].number()}),
                                .reads_acks = true};
      });
}

}  // namespace weft
