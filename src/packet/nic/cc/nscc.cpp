// The congestion control `nscc`, of MRC and Ultra Ethernet.
#include "packet/nic/algorithms.hpp"

namespace weft {
namespace {

struct NsccSettings {
  std::optional<Time> target_delay;
  double max_window = 0;
  double gamma = 0;
  bool quick_adapt = true;
};

/// Ultra Ethernet's network signal congestion control, as htsim has it. The mark and the delay of
/// each ACK choose among increasing, holding and decreasing. Its gains are set for 100 Gb/s and
/// 12 us, and scale from there. Windows are in bytes, and delays in picoseconds.
class Nscc final : public CongestionControl {
 public:
  Nscc(const PathFacts& path, const NsccSettings& settings)
      : CongestionControl(path),
        settings_(settings),
        base_(path.fabric.longest_rtt),
        target_(settings.target_delay.value_or(base_.scaled(0.75))),
        scale_(bytes_in(base_, path.line_rate) / bytes_in(kReferenceRtt, 100_Gbps)),
        calm_delay_(std::max(1_us, base_ / 16)),
        most_(largest_window()),
        window_(most_) {
    publish();
  }

  void on_ack(const Ack& ack) override {
    bool marked = ack.packet.has(Packet::kMarked);
    if (marked) {
      last_mark_ = ack.now;
      unmarked_trims_until_ = {};
    } else if (ack.now < unmarked_trims_until_) {
      marked = ack.rtt - base_ >= target_;
    }
    const Time delay = ack.packet.has(Packet::kEmpty) ? Time(static_cast<std::int64_t>(mean_delay_))
                                                      : measure(ack.rtt, marked);
    const double bytes = ack.delivered.real();
    achieved_ += bytes;
    unadjusted_ += bytes;
    if (!adapts_quickly(ack.now, marked, bytes, delay, ack.in_flight)) {
      react(ack.now, marked, delay, bytes);
      adjust(ack.now);
    }
    publish();
  }

  void on_loss(Time now, Loss how, Bytes size, Bytes in_flight) override {
    if (how == Loss::trimmed) {
      average_in(path().fabric.longest_rtt);
      trimmed_ = true;
      // A port that trims and never marks, as MRC's last hop, would draw the fair increase. For a
      // while a long delay stands in for its marks.
      const Time memory = path().fabric.longest_rtt * kRttsOfTrimMemory;
      if (last_mark_ == Time{} || now - last_mark_ > memory) unmarked_trims_until_ = now + memory;
    }
    if (how != Loss::trimmed || !adapts_quickly(now, true, size.real(), Time{}, in_flight)) {
      window_ -= size.real();
    }
    publish();
  }

 private:
  static constexpr Time kReferenceRtt = 12_us;
  static constexpr std::int64_t kRttsOfTrimMemory = 16;

  double mtu() const { return path().mtu.real(); }
  /// Where a round trip is only a few frames long, ACKs that wait behind the peer's own frames
  /// lengthen it by much.
  double largest_window() const {
    constexpr double kFewFrames = 10;
    const double frame = path().frame.real();
    const double product = bytes_in(base_, path().line_rate).real();
    const double lengthened = std::max(product, std::min(product * 2, kFewFrames * frame));
    return std::max(settings_.max_window * lengthened, frame);
  }
  void average_in(Time delay) { mean_delay_ += 0.0125 * (delay.real() - mean_delay_); }

  Time measure(Time rtt, bool marked) {
    // On a slow link a short packet comes back long before a full one could.
    if (rtt < base_ && base_ > path().base_rtt) {
      base_ = std::max(rtt, path().base_rtt);
      most_ = largest_window();
    }
    const Time delay = std::max(rtt - base_, Time{});
    average_in(!marked && delay > target_ ? base_ / 4 : delay);
    return delay;
  }

  /// After a heavy overload the window drops to what got through in one period, and the marks of
  /// the packets that are still out are ignored. True when nothing else is to be done.
  bool adapts_quickly(Time now, bool congested, double bytes, Time delay, Bytes in_flight) {
    const bool ignoring = to_ignore_ > 0 && congested;
    to_ignore_ -= bytes;
    bool fires = false;
    if (!ignoring && now > period_ends_) {
      fires = settings_.quick_adapt && period_ends_ > Time{} && achieved_ < most_ / 8 &&
              (trimmed_ || delay > target_ * 4);
      if (fires) {
        window_ = achieved_;
        to_ignore_ = in_flight.real();
        trimmed_ = false;
      }
      achieved_ = 0;
      period_ends_ = now + base_ + target_;
    }
    if (ignoring || fires) pending_ = unadjusted_ = 0;
    return ignoring || fires;
  }

  void react(Time now, bool marked, Time delay, double bytes) {
    if (!marked && delay < target_) {
      calm_bytes_ = delay < calm_delay_ ? calm_bytes_ + bytes : 0;
      in_fast_increase_ = delay < calm_delay_ && (in_fast_increase_ || calm_bytes_ > window_);
      if (in_fast_increase_) {
        window_ += 0.25 * scale_ * bytes;
      } else {
        // `scale_` grows with the round trip already, so a long target must not add to the gain.
        pending_ +=
            4 * mtu() * scale_ * bytes * ((target_ - delay) / std::max(target_, kReferenceRtt));
      }
    } else if (!marked) {
      pending_ += 5 * mtu() * scale_ * bytes;
    } else if (delay >= target_) {
      calm_bytes_ = 0;
      in_fast_increase_ = false;
      if (mean_delay_ <= target_.real() || now - last_decrease_ <= base_) return;
      window_ *= std::max(0.5, 1 - settings_.gamma * (mean_delay_ - target_.real()) / mean_delay_);
      last_decrease_ = now;
    }
  }

  void adjust(Time now) {
    const bool period_passed = now - last_step_ > path().fabric.longest_rtt;
    if (unadjusted_ <= 8 * path().frame.real() && !period_passed) return;
    window_ = std::clamp(window_, path().frame.real(), most_);
    window_ += std::exchange(pending_, 0) / window_;
    unadjusted_ = 0;
    if (!period_passed) return;
    window_ += 0.15 * mtu() * scale_;
    last_step_ = now;
  }

  /// A whole packet must fit into the window.
  void publish() {
    window_ = std::clamp(window_, path().frame.real(), most_);
    set_window(Bytes(static_cast<std::int64_t>(window_)) - path().frame + 1_B);
  }

  const NsccSettings& settings_;
  Time base_;
  Time target_;
  double scale_;
  Time calm_delay_;
  double most_;
  double window_;
  double mean_delay_ = 0;
  double pending_ = 0;
  double unadjusted_ = 0;
  double calm_bytes_ = 0;
  double achieved_ = 0;
  double to_ignore_ = 0;
  Time period_ends_;
  Time last_decrease_;
  Time last_step_;
  Time last_mark_;
  Time unmarked_trims_until_;
  bool in_fast_increase_ = false;
  bool trimmed_ = false;
};

CongestionScheme configure_nscc(const Value& keys) {
  const Value& target = keys["target_delay"];
  return {
      .make = make_with<Nscc>(NsccSettings{target.if_is<Time>(), keys["max_window"].number(),
                                           keys["gamma"].number(), keys["quick_adapt"].boolean()}),
      .reads_acks = true};
}

}  // namespace

void add_nscc(Catalog& catalog) {
  Params params = {
      param::time("target_delay", "auto",
                  "The queuing delay that it aims for. `auto` is 0.75 of the fabric's longest RTT")
          .range(10_ns, 1_s)
          .or_word("auto"),
      param::number("max_window", "1.5",
                    "The first and largest window, in bandwidth-delay products")
          .range(0.01, 100),
      param::number("gamma", "0.8", "The strength of a decrease").range(0, 1),
      param::boolean("quick_adapt", "true",
                     "After a heavy overload the window drops to what got through")};
  for (Param& param : params) param.origin = "htsim";
  catalog.controls.add({"nscc", "Ultra Ethernet's window, by ECN, delay and trims", params},
                       configure_nscc);
}

}  // namespace weft
