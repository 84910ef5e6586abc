// The interfaces of a congestion control's parts in the sender, the switches and the receiver.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "wire/catalog.hpp"
#include "wire/switch_view.hpp"

namespace weft {

/// What an operator would configure once for the whole fabric.
struct FabricFacts {
  Time longest_rtt;  ///< the largest base RTT between two hosts
  Rate fastest_host_link;
  Bytes lane_buffer = 128_KiB;  ///< of one port, under credits
};

/// What a sender knows of a path before it has sent anything.
struct PathFacts {
  Rate line_rate;
  Time base_rtt;  ///< of a full packet and its ACK, through empty queues
  Bytes frame;    ///< a full packet on the wire
  FabricFacts fabric = {};
  Bytes mtu = frame;
};

/// An ACK or a NAK, as the congestion control sees it. Bytes are on the wire, and on this path.
struct Ack {
  Time now;
  /// It echoes `signal` and the flags kMarked, kProbe and kResent of the packet that drew it.
  const Packet& packet;
  Time rtt;
  Bytes delivered;  ///< since the last Ack
  Bytes in_flight;
  /// The first Ack for something sent after the last round ended, so about one each round trip.
  bool ends_round = false;
  std::span<const std::byte> header = {};  ///< as the receiver got it
};

enum class Loss { gap, trimmed, timeout };

/// The sender's half of a congestion control, for one path of one connection. It acts only by
/// setting its rate, its window and its timer, and by what it writes into packets.
class CongestionControl {
 public:
  explicit CongestionControl(const PathFacts& path) : rate_(path.line_rate), path_(path) {}
  virtual ~CongestionControl() = default;

  /// A packet is about to leave. Setting kHooked shows it to the scheme's SwitchHook in every
  /// switch. `extension` is null unless the scheme has a header or the run carries real bytes.
  virtual void on_send(Time /*now*/, Packet& /*packet*/, Extension* /*extension*/) {}
  virtual void on_ack(const Ack& /*ack*/) {}
  virtual void on_cnp(Time /*now*/) {}
  virtual void on_loss(Time /*now*/, Loss /*how*/, Bytes /*size*/, Bytes /*in_flight*/) {}
  /// `now` is the time that was asked for. The call itself may come later, but always before
  /// the next event and before the rate or the window is next used.
  virtual void on_timer(Time /*now*/) {}

  Rate rate() const { return rate_; }
  /// It sends while less than this is in flight.
  Bytes window() const { return window_; }
  Time timer() const { return timer_; }
  Time probe_gap() const { return probe_gap_; }

  void catch_up(Time now) {
    while (timer_ <= now) {
      const Time due = std::exchange(timer_, kNever);
      on_timer(due);
      timer_ = std::max(timer_, due + 1_ps);
    }
  }

 protected:
  const PathFacts& path() const { return path_; }
  /// Kept between 1 Mb/s, or the line rate if that is less, and the line rate.
  void set_rate(Rate rate) { rate_ = std::min(std::max(rate, 1_Mbps), path_.line_rate); }
  void set_window(Bytes window) { window_ = std::max(window, 1_B); }
  void set_timer(Time at) { timer_ = at; }
  /// Has the NIC flag a packet as kProbe this often at most, one at a time. It draws an ACK.
  void set_probe_gap(Time gap) { probe_gap_ = gap; }

 private:
  Rate rate_;
  Bytes window_ = Bytes::max();
  Time timer_ = kNever;
  Time probe_gap_ = kNever;
  PathFacts path_;
};

/// A congestion control's part in one switch.
class SwitchHook : public SwitchAlgorithm {
 public:
  /// A kHooked packet starts to leave by `port`, whose queue no longer counts it. `packet.port`
  /// is where it came in. The hook may change `signal` and the header, and set kMarked.
  virtual void on_depart(Packet& packet, PortId port, SwitchView& view) = 0;
};

/// A congestion control's part in the receiver of one connection.
class ReceiverHook {
 public:
  virtual ~ReceiverHook() = default;

  /// It may change the reply's `signal`, and the header, which the reply takes back. True sends
  /// the reply even if none is due.
  virtual bool on_data(const Packet& packet, std::vector<std::byte>* header, Packet& reply) = 0;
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
