// The seam between what runs on the hosts and the engine that carries their messages.
//
// It works in whole messages, so that no packet pays for a call. Each host has an `Endpoint`, and
// the engine answers through that host's own methods. The run as a whole has one `Network`.
#pragma once

#include "control/control_state.hpp"
#include "results/results.hpp"
#include "runtime/host_stats.hpp"

namespace weft {

class Coordinator;
class JobRank;

/// Names a connection at both of its ends. Switches reduce what a host sends to itself.
struct ConnectionId {
  HostId src = 0;
  HostId dst = 0;
  JobId job = 0;
  std::uint32_t stream = 0;
};

struct ConnectionProgress {
  std::int64_t messages_done = 0;
  Bytes bytes_sent;  ///< without resends
  std::int64_t retransmits = 0;
};

/// The connection between two NICs that carries one between two GPUs, and the reverse.
inline ConnectionId between_nics(const ConnectionId& id, const Servers& servers) {
  return {servers.nic_of(id.src), servers.nic_of(id.dst), id.job,
          servers.nic_stream(id.src, id.dst, id.stream)};
}

inline ConnectionId between_gpus(const ConnectionId& id, const Servers& servers) {
  const std::uint32_t sharing = servers.gpus_per_nic;
  return {id.src + id.stream / sharing % sharing, id.dst + id.stream % sharing, id.job,
          id.stream / sharing / sharing};
}

/// What passes from one GPU of a server to another.
struct NvlinkMessage {
  enum class Kind : std::uint8_t {
    data,     ///< for the GPU that gets it or, by PXN, for that GPU's NIC to send on
    receipt,  ///< it has only the `stream` and `token` of the message that has arrived
    // Over the bus of a shared NIC, where `token` is the sending GPU's connection.
    to_nic,
    sent_by_nic,  ///< `size` counts the connection's resent packets so far
    from_nic,
  };

  JobId job = 0;
  HostId from = 0;
  Send message;
  Kind kind = Kind::data;
  Bytes on_wire = {};
  double pace = 1;
  Time length = {};  ///< for how long it occupies the link; of a rank that is ready, since when
};

/// One host's way into the network. It is called only while that host runs.
class Endpoint {
 public:
  virtual ~Endpoint() = default;

  virtual Time now() const = 0;
  /// Asks for one call of `Host::on_alarm`, in place of any that is pending.
  virtual void set_alarm(Time at) = 0;

  /// Gives the connection's number, which counts from 0.
  virtual std::uint32_t connect(const ConnectionId& id, int priority) = 0;
  /// `Host::on_sent` or `Host::on_failure` follows here, and `Host::on_received` at the other end.
  virtual void post(std::uint32_t connection, Bytes size, std::vector<std::byte> payload) = 0;
  virtual ConnectionProgress progress(std::uint32_t connection) const = 0;
  /// A rank begins a collective. True if the network carries that whole, and tells the rank when it
  /// moves and when it has been carried. Otherwise the rank posts its messages.
  virtual bool carry_collective(JobRank& /*rank*/, const CollectiveCall& /*call*/,
                                const Procedure& /*procedure*/) {
    return false;
  }
  /// The time that whole collectives have lost at the worst link of this connection.
  virtual Time held_up(const ConnectionId& /*id*/) { return {}; }
  /// Calls `Host::on_nvlink` at a neighbour. No two for the same time and peer share a `lane`.
  virtual void carry(HostId peer, PortId lane, Time at, NvlinkMessage message) = 0;
};

/// Tells a host to begin a job's iteration, or to start one of its flows.
struct Command {
  Time at;
  HostId host = 0;
  JobId job = 0;
  std::optional<std::uint32_t> flow = {};
};

/// What a network consults between two of its steps, when all before its `now()` has happened.
class Conductor {
 public:
  virtual ~Conductor() = default;

  /// With the notices of all hosts since the last call. False ends `Network::run`.
  virtual bool take(std::span<const Notice> notices, bool interrupted) = 0;
  /// Makes the changes that are due, and gives the time at which the next step must end at the
  /// latest.
  virtual Time act() = 0;
  virtual bool jobs_have_ended() const = 0;
};

/// A run that has stopped.
struct FinishedRun {
  const Scenario& scenario;
  const Coordinator& coordinator;
  ControlState& control;
  Time stopped_at;
  Stop cut_short = {};  ///< if set, it is the reason for every unfinished job
  bool interrupted = false;
};

class Network {
 public:
  virtual ~Network() = default;

  /// Its links and routes, which change between steps.
  virtual ControlledFabric& fabric() = 0;
  virtual Time now() const = 0;
  /// Nothing happens before this time. kNever if nothing is left to happen.
  virtual Time idle_until() const = 0;
  /// For a time that is not past.
  virtual void tell(const Command& command) = 0;
  /// Steps until the conductor says to stop, after which it may be called again. False if the
  /// network has stopped by itself, as in a deadlock.
  virtual bool run(Conductor& conductor) = 0;
  /// By all processes, roughly.
  virtual double packets_sent() const = 0;
  /// Whether anything has been held back by a full link, or marked or dropped at one.
  virtual bool has_met_congestion() const = 0;
  /// Once, at the end. In any process but the first, the results are empty.
  virtual Results finish(FinishedRun run) = 0;
};

}  // namespace weft
