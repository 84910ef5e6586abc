#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "wire/packet.hpp"

namespace weft {

/// What a sender knows of a path before it has sent anything.
struct PathFacts {
  Rate line_rate;
  Time base_rtt;  ///< of a full packet and its ACK, through empty queues
  Bytes frame;    ///< a full packet on the wire
};

/// The sender's half of a congestion control, for one path of one connection. It acts only by
/// setting its rate, its window and its timer.
class CongestionControl {
 public:
  explicit CongestionControl(const PathFacts& path) : path_(path), rate_(path.line_rate) {}
  virtual ~CongestionControl() = default;

  /// A packet is about to leave. `extension` is null for most packets.
  virtual void on_send(Time /*now*/, Packet& /*packet*/, Extension* /*extension*/) {}
  virtual void on_cnp(Time /*now*/) {}
  /// `now` is the time that was asked for. The call itself may come later, but always before
  /// the next event and before the rate or the window is next used.
  virtual void on_timer(Time /*now*/) {}

  Rate rate() const { return rate_; }
  Time timer() const { return timer_; }

  void catch_up(Time now) {
    while (timer_ <= now) on_timer(std::exchange(timer_, kNever));
  }

 protected:
  const PathFacts& path() const { return path_; }
  /// Kept between 1 Mb/s, or the line rate if that is less, and the line rate.
  void set_rate(Rate rate) { rate_ = std::min(std::max(rate, 1_Mbps), path_.line_rate); }
  void set_timer(Time at) { timer_ = at; }

 private:
  PathFacts path_;
  Rate rate_;
  Time timer_ = kNever;
};

struct CongestionScheme {
  std::function<std::unique_ptr<CongestionControl>(const PathFacts&)> make;
  /// The receiver answers marked packets with CNPs, at least this far apart. kNever for no CNPs.
  Time cnp_gap = kNever;
};

/// Makes each `Control` from the path and a reference to one shared copy of `settings`, which
/// lives as long as the scheme.
template <class Control, class Settings>
auto make_with(Settings settings) {
  return [shared = std::make_shared<const Settings>(std::move(settings))](const PathFacts& path) {
    return std::make_unique<Control>(path, *shared);
  };
}

}  // namespace weft
