#include "workload/training/training_job.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weft {
namespace {

constexpr auto kExposedFigures = std::to_array<std::pair<StepPart, const char*>>({
    {StepPart::tp, "exposed_tp_us"},
    {StepPart::cp, "exposed_cp_us"},
    {StepPart::ep, "exposed_ep_us"},
    {StepPart::pp, "exposed_pp_us"},
    {StepPart::dp, "exposed_dp_us"},
});

Time computing_in(const TaskGraph& graph) {
  Time sum;
  for (const Task& task : graph.tasks()) sum += task.duration;
  return sum;
}

}  // namespace

TrainingJob::TrainingJob(TaskPlan plan, std::vector<std::vector<TaskLabel>> labels,
                         std::vector<HostId> hosts, const CollectiveSettings& settings,
                         const Repetition& repetition, std::optional<ModelFacts> model,
                         std::vector<std::string> warnings)
    : TaskJob(std::move(plan), std::move(hosts), settings, repetition),
      labels_(std::move(labels)),
      model_(model),
      warnings_(std::move(warnings)),
      stage_size_(static_cast<Rank>(this->hosts().size() / labels_.size())) {
  constexpr double kMostRecordedTasks = 250'000;
  for (const Groups groups : {Groups::tensor, Groups::context}) {
    const auto family = static_cast<std::size_t>(groups);
    if (family >= this->plan().families.size()) continue;
    const auto& members = this->plan().families[family].groups;
    if (!members.empty()) replica_size_ *= static_cast<Rank>(members[0].size());
  }
  // An odd number meets every place in a server.
  const double every = std::ceil(volume().tasks_run / kMostRecordedTasks);
  recorded_every_ = static_cast<Rank>(std::min<double>(every, stage_size_)) | 1U;
  std::map<Time, Rank> firsts;
  for (const TaskGraph& graph : this->plan().graphs) {
    const auto stage = static_cast<Rank>(first_alike_.size());
    first_alike_.push_back(firsts.try_emplace(computing_in(graph), stage).first->second);
  }
}

std::string TrainingJob::communicator_name(std::uint32_t communicator) const {
  for (const GroupFamily& family : plan().families) {
    if (communicator < family.groups.size()) return fmt::format("{}-{}", family.name, communicator);
    communicator -= static_cast<std::uint32_t>(family.groups.size());
  }
  return "";
}

std::optional<StepRecord> TrainingJob::step_record(const Outcomes& outcome) const {
  std::vector<std::vector<Time>> latest(labels_.size());
  for (Rank rank = 0; rank < plan().ranks(); ++rank) {
    if (!keeps_task_ends(rank)) continue;
    const std::span<const Time> own = outcome(rank).task_ends;
    if (own.empty()) return std::nullopt;
    std::vector<Time>& ends = latest[rank / stage_size_];
    ends.resize(own.size());
    std::ranges::transform(ends, own, ends.begin(), std::ranges::max);
  }
  return StepRecord(plan(), labels_, std::move(latest));
}

void TrainingJob::add_parts(Time step, std::int64_t steps, const Outcomes& outcome,
                            std::vector<Figure>& figures) const {
  Time computing;
  for (Rank rank = 0; rank < plan().ranks(); ++rank) {
    computing = std::max(computing, outcome(rank).computing / steps);
  }
  Time healthy;
  for (const TaskGraph& graph : plan().graphs) healthy = std::max(healthy, computing_in(graph));
  const Time bubble = std::clamp(time_without_network(*this, 1) - healthy - repetition().compute,
                                 Time{}, std::max(step - computing, Time{}));
  const Time exposed = std::max(step - computing - bubble, Time{});
  figures.insert(figures.end(), {{"compute_us", in_us(computing)},
                                 {"pipeline_bubble_us", in_us(bubble)},
                                 {"exposed_communication_us", in_us(exposed)}});

  const std::optional<StepRecord> record = step_record(outcome);
  StepTimes path = record ? record->critical_path() : StepTimes{};
  Time on_path;
  for (const auto& figure : kExposedFigures) on_path += time_in(path, figure.first);
  // The pipeline that communication held up may not be among those that were recorded.
  if (on_path == Time{}) {
    on_path = time_in(path, labels_.size() > 1 ? StepPart::pp : StepPart::dp) = 1_ps;
  }
  for (const auto& [part, name] : kExposedFigures) {
    figures.push_back({name, in_us(exposed.scaled(time_in(path, part) / on_path))});
  }
}

std::vector<Figure> TrainingJob::figures(const std::vector<Time>& iterations,
                                         const Outcomes& outcome) const {
  std::vector<Figure> figures;
  const std::int64_t steps = std::ssize(iterations);
  if (steps > 0) {
    const Time step = std::accumulate(iterations.begin(), iterations.end(), Time{}) / steps;
    figures.push_back({"step_time_us", in_us(step)});
    // In a job that did not finish, the ranks' own counts include a part of a further step.
    if (steps == repetition().iterations) add_parts(step, steps, outcome, figures);
    if (model_) {
      figures.insert(figures.end(), {{"tokens_per_s", model_->tokens / (step / 1_s)},
                                     {"mfu", model_->seconds_at_peak / (step / 1_s)}});
    }
  }
  if (model_) {
    figures.insert(figures.end(), {{"efficiency", model_->efficiency},
                                   {"parameters", std::round(model_->parameters)},
                                   {"memory_per_gpu_bytes", std::round(model_->memory_bytes)}});
  }
  return figures;
}

}  // namespace weft
