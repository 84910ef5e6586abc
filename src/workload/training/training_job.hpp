// A job of training steps, which can say where a step's time went.
#pragma once

#include "workload/tasks/task_job.hpp"
#include "workload/training/step_record.hpp"

namespace weft {

/// What is known of a job's step before it runs, where it has a model.
struct ModelFacts {
  double parameters = 0;
  double tokens = 0;
  double seconds_at_peak = 0;  ///< of the model's own operations, on all of the job's GPUs
  double efficiency = 0;
  double memory_bytes = 0;
};

class TrainingJob final : public TaskJob {
 public:
  using Outcomes = std::function<RankOutcome(std::size_t rank)>;

  /// `plan` has a graph for each stage, and `labels` are those of their tasks.
  TrainingJob(TaskPlan plan, std::vector<std::vector<TaskLabel>> labels, std::vector<HostId> hosts,
              const CollectiveSettings& settings, const Repetition& repetition,
              std::optional<ModelFacts> model, std::vector<std::string> warnings);

  std::vector<std::string> warnings() const override { return warnings_; }
  std::string communicator_name(std::uint32_t communicator) const override;
  bool keeps_task_ends(Rank rank) const override {
    return rank % stage_size_ / replica_size_ % recorded_every_ == 0;
  }
  /// A step is the slowest rank's computing, the pipeline's bubble and the exposed communication.
  std::vector<Figure> figures(const std::vector<Time>& iterations,
                              const Outcomes& outcome) const override;

  /// The first stage that has as much to compute as this host's.
  Rank first_stage_like(HostId host) const { return first_alike_[rank_of(host) / stage_size_]; }
  /// Forwards and backwards, in each stage and step.
  std::uint32_t passes() const { return labels_[0].back().pass; }
  /// The mean step, in which a task ends when the last of its stage's ranks ends it. Waiting for a
  /// peer so counts for what held up that peer. Nothing if the job did not finish.
  std::optional<StepRecord> step_record(const Outcomes& outcome) const;

 private:
  void add_parts(Time step, std::int64_t steps, const Outcomes& outcome,
                 std::vector<Figure>& figures) const;

  std::vector<std::vector<TaskLabel>> labels_;
  std::optional<ModelFacts> model_;
  std::vector<std::string> warnings_;
  std::vector<Rank> first_alike_;  // by stage
  Rank stage_size_;
  Rank replica_size_ = 1;    // within a stage
  Rank recorded_every_ = 1;  // of the replicas
};

}  // namespace weft
