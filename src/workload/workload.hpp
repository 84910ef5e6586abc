// What every kind of job provides: its programs, its traffic and its lower bound.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "workload/program.hpp"
#include "workload/triggers.hpp"

namespace weft {

/// Lower bounds on what the healthy, empty network needs.
class IdealNetwork {
 public:
  virtual ~IdealNetwork() = default;

  /// From posting a message until all of it has arrived.
  virtual Time one_way(HostId from, HostId to, Bytes size) const = 0;
  /// From then until the sender knows.
  virtual Time reply(HostId from, HostId to) const = 0;
  /// A message with the headers of its packets.
  virtual Bytes framed(Bytes size) const = 0;
  /// The host that has the links of this one's NIC.
  virtual HostId nic_of(HostId host) const { return host; }
  /// Of all the host's links together, as far as its bus allows.
  virtual Rate rate(HostId host) const = 0;
  /// The part of a host's occupancy that may overlap the way of its last packets.
  virtual Time overlap(HostId host) const = 0;

  /// False where a flow is complete once it has left, so that its receiver does not limit it.
  virtual bool confirms_arrival() const = 0;
  /// Whether messages between the two pass no NIC. What a host sends to itself, switches reduce.
  virtual bool over_nvlink(HostId from, HostId to) const = 0;
  /// How long the message occupies a GPU's NVLink.
  virtual Time nvlink_occupancy(Bytes size) const = 0;

  /// How long so many bytes, headers included, occupy the host's links. It rounds down.
  Time on_links(HostId host, Bytes wire_bytes) const {
    return std::max(wire_time(wire_bytes, rate(host)) - 1_ps, Time{});
  }
  Time occupancy(HostId host, Bytes size) const { return on_links(host, framed(size)); }
  Time completion(HostId from, HostId to, Bytes size) const {
    return one_way(from, to, size) + reply(from, to);
  }
};

/// One iteration of a job, in round figures. Doubles, as input past the limits can overflow
/// integers.
struct Volume {
  double bytes = 0;
  double messages = 0;  ///< only of a job that reports by message
  double connections = 0;
  double verify_memory = 0;
  double streams = 0;    ///< above every stream's number, where that may exceed the connections
  double tasks = 0;      ///< that it keeps in memory
  double tasks_run = 0;  ///< by all ranks together
};

/// Messages of one size, with the protocol's flags.
struct Messages {
  HostId from = 0;
  HostId to = 0;
  Bytes size;
  double count = 1;
};

/// What a host posts to another without waiting for anything.
struct Burst {
  HostId from = 0;
  HostId to = 0;
  Bytes size;
  std::uint32_t connections = 1;  ///< 0 if it uses that of an earlier burst
  Time start = {};
};

/// algbw is `size` over an iteration's time, and busbw is algbw times `factor`.
struct BandwidthBasis {
  Bytes size;
  double factor = 1;
};

/// A result that only some kinds of job have. Its name ends in its unit, like `step_time_us`.
struct Figure {
  std::string name;
  double value = 0;
};

/// What one rank has done by the end of a run.
struct RankOutcome {
  Time computing;
  std::vector<Time> flow_times;          ///< in the order of their starts; kNever where unfinished
  std::span<const Time> task_ends = {};  ///< as its program gave them
};

/// The traffic of one job.
class Workload {
 public:
  virtual ~Workload() = default;

  /// The hosts that take part, by rank.
  virtual const std::vector<HostId>& hosts() const = 0;
  virtual std::unique_ptr<Program> program(std::size_t rank) const = 0;
  /// A collective's ranks go on to their next iteration alone, and report by connection. Other
  /// jobs wait at a barrier, and report by message.
  virtual bool is_collective() const = 0;
  virtual bool waits_for_arrivals() const = 0;
  virtual const TriggerPlan* triggers() const { return nullptr; }
  /// Whether it uses the job's queue pairs in turn itself, as streams, so that none is split.
  virtual bool rotates_queue_pairs() const { return false; }
  /// Whether its messages hold real bytes even without `verify`.
  virtual bool carries_bytes() const { return false; }
  /// The file to which the bytes that it delivers are written. Empty for most jobs.
  virtual std::string destination() const { return ""; }
  /// The priorities that single messages ask for, as bits.
  virtual unsigned extra_priorities() const { return 0; }

  /// What the user should know before it runs, without the job's name.
  virtual std::vector<std::string> warnings() const { return {}; }
  /// Empty for one that has only its number.
  virtual std::string communicator_name(std::uint32_t /*communicator*/) const { return ""; }

  virtual Volume volume() const = 0;
  virtual BandwidthBasis bandwidth_basis() const = 0;
  virtual void for_each_pair(const std::function<void(HostId, HostId)>& visit) const = 0;
  /// One iteration's. Where they are many, a sample's counts stand for them all.
  virtual void for_each_message(const std::function<void(const Messages&)>& visit) const = 0;
  /// One for each flow, or for each connection of a collective.
  virtual void for_each_burst(const std::function<void(const Burst&)>& visit) const = 0;
  virtual void for_each_procedure(const std::function<void(const Procedure&)>& /*visit*/) const {}
  /// The GPUs whose NVLink it may use. Each of its communicators is a `user` of its own.
  using NvlinkVisitor = std::function<void(HostId host, const void* user)>;
  virtual void for_each_nvlink_user(const Servers& servers, const NvlinkVisitor& visit) const {
    for_each_pair([&](HostId from, HostId to) {
      if (!servers.share_nvlink(from, to)) return;
      visit(from, this);
      visit(to, this);
    });
  }
  /// A lower bound on the time of so many iterations.
  virtual Time ideal(const IdealNetwork& network, std::int64_t iterations) const = 0;
  /// From the times of the finished iterations, and each rank's outcome.
  virtual std::vector<Figure> figures(
      const std::vector<Time>& /*iterations*/,
      const std::function<RankOutcome(std::size_t rank)>& /*outcome*/) const {
    return {};
  }
};

}  // namespace weft
