#pragma once

#include <functional>
#include <map>
#include <optional>

#include "host/ledger.hpp"
#include "scenario/scenario.hpp"

namespace weft {

struct JobProgress {
  Time start = kNever;
  std::vector<Time> iteration_ends;
  Time settled = kNever;  ///< when it completed or failed
  std::string failure;

  bool completed() const { return settled != kNever && failure.empty(); }
};

/// Starts jobs, iterations and triggered flows, one barrier delay after what they wait for. That
/// delay is at least a window, so all of it can be decided between windows.
class Coordinator {
 public:
  using Command = std::function<void(HostId, const Packet&)>;

  /// Starts the jobs that wait for no other.
  Coordinator(const Scenario& scenario, Command command);

  /// In the order of their times.
  void take(const Notice& notice);

  /// When the last job that is not in the background completed or failed. kNever until then.
  Time end() const { return end_; }
  /// The run goes on for one barrier delay after its jobs, as it cannot learn of their end sooner.
  Time stop_time() const;
  const JobProgress& progress(JobId job) const { return jobs_[job].progress; }

 private:
  struct JobState {
    JobProgress progress;
    std::map<std::int64_t, std::size_t> ranks_done;  ///< by iteration
    std::optional<TriggerState> triggers;
    std::vector<JobId> successors;
  };

  void begin_iteration(JobId job, Time at);
  void finish_rank(const Notice& notice);
  void settle(JobId job, Time at, const std::string& failure);
  void tell(HostId host, JobId job, PacketKind kind, Time at, std::uint32_t flow = 0);

  const Scenario& scenario_;
  Command command_;
  std::vector<JobState> jobs_;
  std::size_t unsettled_ = 0;
  Time end_ = kNever;
};

}  // namespace weft
