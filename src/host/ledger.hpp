#pragma once

#include <string>
#include <vector>

#include "host/collective_log.hpp"
#include "nic/nic.hpp"

namespace weft {

/// Something that other hosts wait for without a packet. It is acted on between windows.
struct Notice {
  enum class What : std::uint8_t { trigger, iteration, failure };

  Time at;
  What what = What::iteration;
  JobId job = 0;
  HostId host = 0;
  std::int64_t number = 0;  ///< of the trigger or the iteration; for a failure, the peer
  std::string reason = {};

  auto operator<=>(const Notice&) const = default;
};

/// What the hosts of one thread add up for one job.
struct JobTally {
  ArrivalStatistics arrivals;
  Bytes checked;
  Bytes corrupt;
  std::vector<std::byte> delivered;
};

/// Where the hosts of one thread write down what the run as a whole needs.
struct alignas(64) Ledger {
  explicit Ledger(std::size_t job_count) : jobs(job_count) {}

  std::vector<Notice> notices;
  std::vector<JobTally> jobs;
  CollectiveLog collectives;
};

/// The iterations that a rank has finished, of those in which it computed.
struct StepLog {
  std::int64_t steps = 0;
  Time computing;
};

/// How one rank spent its time in one job.
struct RankRecord {
  Time computing;
  Time held_back;  ///< the part of that which a healthy host would not have needed
  Time occupied;   ///< computing, or with a message that has not been acknowledged
};

/// A flow or, for a collective, a connection.
struct FlowRecord {
  HostId src = 0;
  HostId dst = 0;
  Bytes bytes = {};  ///< of first transmissions
  Time start;
  Time end = kNever;
  Time active = {};  ///< with data outstanding: less than end - start where a connection pauses
  double message_picos = 0;  ///< from post to ACK, summed over messages that may overlap
  std::int64_t messages = 0;
  std::int64_t bursts = 0;
  std::int64_t retransmits = 0;
  Time slowest_message = {};  ///< from post to ACK
};

}  // namespace weft
