// The interface between the program of one rank and the host that runs it.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "core/ids.hpp"
#include "core/random.hpp"
#include "core/servers.hpp"
#include "core/units.hpp"

namespace weft {

/// Whether hosts are GPUs in servers, even of one GPU each. Collectives then follow NCCL.
constexpr bool has_servers(const Servers& servers) { return servers.nvlink_delay != kNever; }

/// Messages on one stream to one host arrive in the order in which they were sent.
struct Send {
  HostId to = 0;
  std::uint32_t stream = 0;
  Bytes size;
  std::vector<std::byte> payload = {};  ///< empty unless real bytes are carried
  std::uint32_t token = 0;              ///< comes back in `on_sent`
  std::optional<int> priority = {};     ///< the job's where absent
};

/// How NCCL hands a message over, where hosts share servers.
struct Handover {
  Time delay;       ///< the protocol's share of the hop's latency
  Bytes on_wire;    ///< the message with the protocol's flags
  HostId nic = 0;   ///< whose NIC sends it: the sender's own or, by PXN, a neighbour's
  double pace = 1;  ///< the share of that NIC's rate at which it is fed
};

enum class Operation : std::uint8_t {
  all_reduce,
  all_gather,
  reduce_scatter,
  all_to_all,
  broadcast,
  reduce,
  gather,
  scatter,
  send_receive  ///< each rank to the next, wrapping round
};

/// As NCCL spells them.
inline constexpr std::array kNcclNames = {"AllReduce", "AllGather", "ReduceScatter",
                                          "AlltoAll",  "Broadcast", "Reduce",
                                          "Gather",    "Scatter",   "SendRecv"};
constexpr const char* nccl_name(Operation operation) {
  return kNcclNames.at(static_cast<std::size_t>(operation));
}

/// One rank's part in one collective.
struct CollectiveCall {
  Operation operation = Operation::all_reduce;
  std::uint32_t communicator = 0;  ///< counted within the job
  std::int64_t sequence = 0;       ///< counted within the communicator
  std::uint32_t rank = 0;
  std::uint32_t ranks = 0;
  Bytes size;
  Time start;
  /// So many alike follow each other. Only a group that shares NVLink has more than one.
  std::uint32_t repeats = 1;
};

class Procedure;

/// What a rank's program can do.
class RankContext {
 public:
  virtual ~RankContext() = default;

  virtual Time now() const = 0;
  virtual void send(Send message) = 0;
  /// Only where hosts share servers. A stream keeps to one `nic`.
  virtual void hand_over(Send message, const Handover& how) = 0;
  virtual void wake_at(Time at) = 0;
  /// `on_computed` follows after `duration`, or later on a host that is slow.
  virtual void compute(Time duration, std::uint32_t token) = 0;
  /// True if it will be carried whole, with all its repeats. The rank then sends nothing for it,
  /// and `on_carried` follows.
  virtual bool begin_collective(const CollectiveCall& call, const Procedure& procedure) = 0;
  virtual void finish_collective(const CollectiveCall& call) = 0;
  /// The bytes that the job was to carry have all arrived.
  virtual void deliver(std::vector<std::byte> bytes) = 0;
  /// True if the job has further iterations.
  virtual bool finish_iteration() = 0;
  virtual void fire_trigger(std::uint32_t trigger) = 0;
  virtual void count_checked(Bytes checked, Bytes corrupt) = 0;
};

/// One host's part in one job.
class Program {
 public:
  virtual ~Program() = default;

  /// The job starts or, where iterations wait for each other, its next iteration does.
  virtual void begin(RankContext& rank) = 0;
  virtual void on_wake(RankContext& /*rank*/) {}
  virtual void on_computed(RankContext& rank, std::uint32_t token) = 0;
  /// The sender knows that all of a message has arrived.
  virtual void on_sent(RankContext& rank, std::uint32_t token) = 0;
  virtual void on_received(RankContext& rank, HostId from, std::uint32_t stream,
                           std::vector<std::byte> payload) = 0;
  virtual void on_carried(RankContext& /*rank*/, const Procedure& /*procedure*/) {}
  /// A trigger lets this flow start.
  virtual void on_release(RankContext& /*rank*/, std::uint32_t /*flow*/) {}
  /// When each of its tasks ended, as a mean over the iterations. Few programs keep that.
  virtual std::vector<Time> task_ends() const { return {}; }
};

/// What every kind of job has.
struct Repetition {
  std::int64_t iterations = 1;
  Time compute = {};  ///< before each iteration
  Time barrier;
  bool verify = false;
  Seed seed;
};

}  // namespace weft
