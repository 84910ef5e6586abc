// Starts jobs, iterations and triggered flows, and follows each job to its end.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <queue>

#include "runtime/network.hpp"
#include "scenario/scenario.hpp"

namespace weft {

struct JobProgress {
  Time start = kNever;
  std::vector<Time> iteration_ends;
  std::int64_t furthest = 0;  ///< the most iterations that any one rank has finished
  Time settled = kNever;      ///< when it completed or failed
  Stop failure;

  bool completed() const { return settled != kNever && !failure; }
};

/// Each start comes one barrier delay after what it waits for. No step of the network is longer
/// than that, so all of it can be decided between steps.
class Coordinator {
 public:
  using Tell = std::function<void(const Command&)>;

  /// A job whose `start` is later than `through` is held back for `start_jobs`, and until then its
  /// `start` may change, as long as the jobs keep their order.
  Coordinator(const Scenario& scenario, Tell tell, Time through = kNever);

  /// Starts the jobs that were held back and are due by `through`. Gives when the next one is.
  Time start_jobs(Time through);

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

  struct StartsLater {
    const std::vector<Job>& jobs;
    bool operator()(JobId a, JobId b) const { return jobs[a].start > jobs[b].start; }
  };

  void start_job(JobId job, Time earliest);
  void begin_iteration(JobId job, Time at);
  void finish_rank(const Notice& notice);
  void settle(JobId job, Time at, const Stop& failure);

  const Scenario& scenario_;
  Tell tell_;
  std::vector<JobState> jobs_;
  Time started_through_;
  std::priority_queue<JobId, std::vector<JobId>, StartsLater> held_back_{
      StartsLater{scenario_.jobs}};
  std::size_t unsettled_ = 0;
  Time end_ = kNever;
};

}  // namespace weft
