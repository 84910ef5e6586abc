// What an algorithm inside a switch can see and do.
#pragma once

#include <span>
#include <vector>

#include "core/random.hpp"
#include "wire/packet.hpp"

namespace weft {

/// The ports of one switch that are up and lie on shortest paths to some destinations.
struct NextHops {
  std::uint32_t id = 0;  ///< small and dense, for state that a router keeps per set
  std::vector<PortId> ports;
  /// The capacity behind each port, relative to the others. Empty where they are all alike.
  std::vector<float> weights = {};
};

/// A few bytes for the same algorithm in a neighbouring switch. Their meaning is its own.
struct Note {
  std::uint32_t subject = 0;
  std::uint32_t value = 0;
};

/// What an algorithm in a switch may know about that switch, and do there.
class SwitchView {
 public:
  virtual ~SwitchView() = default;

  virtual NodeId id() const = 0;
  virtual Time now() const = 0;
  virtual std::size_t ports() const = 0;
  virtual std::size_t lanes() const = 0;
  /// At the moment: a fault may lower it.
  virtual Rate rate(PortId port) const = 0;
  /// The bytes that wait to leave by this port, over all lanes.
  virtual Bytes queue(PortId port) const = 0;
  /// The same for one lane. Another lane's backlog says little of how this one is served.
  virtual Bytes lane_queue(PortId port, Lane lane) const = 0;
  /// Whether a frame is leaving by this port now.
  virtual bool busy(PortId port) const = 0;
  /// Whether the peer holds back one of its lanes, by a pause or for want of credits.
  virtual bool blocked(PortId port) const = 0;
  virtual bool leads_to_host(PortId port) const = 0;
  /// All that has left by this port.
  virtual Bytes sent(PortId port) const = 0;
  /// The same for all hosts that hang off the same switches.
  virtual std::uint32_t edge_of(HostId host) const = 0;
  /// The next hops to a host as they were before any fault.
  virtual const NextHops& healthy_hops(HostId host) const = 0;
  /// The bytes that a packet carries for its congestion control. Null if it has none.
  virtual std::vector<std::byte>* header(const Packet& packet) = 0;

  /// The note arrives after the link's delay, and takes none of its capacity. One for a host, or
  /// for a switch that runs another algorithm, is ignored.
  virtual void tell(PortId port, Note note) = 0;
  /// Asks for one call of `on_timer`, in place of any that is pending.
  virtual void set_timer(Time at) = 0;

  /// `queue` for several ports in one call. `queues` has a place for each.
  virtual void read_queues(std::span<const PortId> ports, std::span<Bytes> queues) const {
    for (std::size_t i = 0; i < ports.size(); ++i) queues[i] = queue(ports[i]);
  }
};

/// What every algorithm in a switch has. A scenario's run makes one for each switch.
class SwitchAlgorithm {
 public:
  virtual ~SwitchAlgorithm() = default;

  /// At time 0.
  virtual void on_start(SwitchView& /*view*/) {}
  virtual void on_timer(SwitchView& /*view*/) {}
  virtual void on_note(PortId /*port*/, Note /*note*/, SwitchView& /*view*/) {}
};

}  // namespace weft
