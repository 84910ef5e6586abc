// What hosts write down for the run as a whole.
#pragma once

#include <string>
#include <vector>

#include "core/histogram.hpp"
#include "runtime/collective_log.hpp"

namespace weft {

/// Something that other hosts wait for without a message. It is acted on between the network's
/// steps.
struct Notice {
  enum class What : std::uint8_t { trigger, iteration, failure };

  Time at;
  What what = What::iteration;
  JobId job = 0;
  HostId host = 0;
  std::int64_t number = 0;  ///< of the trigger or the iteration; for a failure, the peer
  std::string reason = {};

  auto operator<=>(const Notice&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(at, what, job, host, number, reason);
  }
};

/// What the receivers of one job's packets measure.
struct ArrivalStatistics {
  Histogram latency;
  Histogram reorder_distance;  ///< of the packets that were out of order
};

/// What the hosts of one thread add up for one job.
struct JobTally {
  ArrivalStatistics arrivals;
  Bytes checked;
  Bytes corrupt;
  Bytes unlisted;  ///< sent on connections that have no record
  std::vector<std::byte> delivered;

  void add(const JobTally& more) {
    arrivals.latency.merge(more.arrivals.latency);
    arrivals.reorder_distance.merge(more.arrivals.reorder_distance);
    checked += more.checked;
    corrupt += more.corrupt;
    unlisted += more.unlisted;
    if (!more.delivered.empty()) delivered = more.delivered;
  }
};

/// The hosts of one thread share one.
struct alignas(64) HostStats {
  explicit HostStats(std::size_t job_count) : jobs(job_count) {}

  std::vector<Notice> notices;
  std::vector<JobTally> jobs;
  CollectiveLog collectives;
};

/// The iterations that a rank has finished, of those in which it computed.
struct StepLog {
  std::int64_t steps = 0;
  Time computing;
};

}  // namespace weft
