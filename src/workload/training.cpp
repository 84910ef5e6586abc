// The kind of job that trains a transformer: builds each pipeline stage's task graph.
#include <algorithm>
#include <numeric>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "workload/job_kinds.hpp"
#include "workload/tasks/task_job.hpp"

namespace weft {
namespace {

/// Rank r is at place r mod tp of its tensor-parallel group, in replica r / tp mod dp, and in stage
/// r / (tp dp). Expert-parallel groups are runs of ep replicas.
struct Parallelism {
  Rank tp = 1;
  Rank dp = 1;
  Rank pp = 1;
  Rank ep = 1;

  Rank stage_size() const { return tp * dp; }
  Rank ranks() const { return stage_size() * pp; }
};

/// In the order of the plan's families.
enum TrainingFamily : std::uint32_t { kTensorGroups, kDataGroups, kExpertGroups };

/// One step of one pipeline stage, on the one-forward-one-backward schedule.
class StageBuilder {
 public:
  StageBuilder(const Value& job, const Parallelism& shape, Rank stage)
      : job_(job),
        shape_(shape),
        stage_(stage),
        layers_(job["layers"].integer()),
        microbatches_(static_cast<std::uint32_t>(job["microbatches"].integer())) {}

  TaskGraph build() && {
    const std::uint32_t warm_up = std::min(shape_.pp - 1 - stage_, microbatches_);
    for (std::uint32_t turn = 0; turn < microbatches_ + warm_up; ++turn) {
      if (turn < microbatches_) pass(turn, true);
      if (turn >= warm_up) pass(turn - warm_up, false);
    }
    if (!job_["overlap"].boolean()) reduce_gradients({0_B, job_["dp_size"].bytes()});
    for (const TaskId reduction : reductions_) then_wait_for(reduction);
    then(Task::computation(job_["optimizer"].time()));
    if (job_["sharded"].boolean()) then_collective(Operation::all_gather, kDataGroups, "dp_size");
    graph_.seal();
    return std::move(graph_);
  }

 private:
  void then(const Task& task) { last_ = graph_.add_after(last_, task); }
  void then_wait_for(TaskId other) {
    then({});
    graph_.add_edge({other, *last_});
  }
  void then_collective(Operation operation, TrainingFamily family, const char* size_key) {
    const Rank members = std::array{shape_.tp, shape_.dp, shape_.ep}.at(family);
    const Bytes size = job_[size_key].bytes();
    if (members > 1 && size > 0_B) then(Task::collective(operation, family, size));
  }

  /// A stage waits for what it receives, but not for what it sends.
  void pass(std::uint32_t microbatch, bool forwards) {
    const Rank onwards = forwards ? shape_.stage_size() : shape_.ranks() - shape_.stage_size();
    const bool is_first = stage_ == 0;
    const bool is_last = stage_ + 1 == shape_.pp;
    const Bytes size = job_["pp_size"].bytes();
    if (!(forwards ? is_first : is_last)) {
      Task receive = Task::message(Task::Kind::receive, shape_.ranks() - onwards, 0, size);
      receive.turn = microbatch;
      receive.turns = microbatches_;
      then(receive);
    }
    const bool reduces = !forwards && microbatch + 1 == microbatches_ && job_["overlap"].boolean();
    for (std::int64_t index = 0; index < layers_; ++index) {
      layer(forwards);
      if (reduces) reduce_gradients(Extent{0_B, job_["dp_size"].bytes()}.part(index, layers_));
    }
    if (!(forwards ? is_last : is_first)) {
      graph_.add_after(last_, Task::message(Task::Kind::send, onwards, 0, size));
    }
  }

  /// Attention and the feed-forward block each take half of the time, and end in an all-reduce.
  /// Tokens go to their experts before the latter, and come back after it.
  void layer(bool forwards) {
    const Time forward = job_["forward"].time();
    const Time time = forwards ? forward : job_["backward"].value_or(forward * 2);
    for (const bool is_attention : {forwards, !forwards}) {
      if (!is_attention) then_collective(Operation::all_to_all, kExpertGroups, "ep_size");
      then(Task::computation(is_attention ? time / 2 : time - time / 2));
      if (!is_attention) then_collective(Operation::all_to_all, kExpertGroups, "ep_size");
      then_collective(Operation::all_reduce, kTensorGroups, "tp_size");
    }
  }

  void reduce_gradients(const Extent& bucket) {
    if (shape_.dp == 1 || bucket.size == 0_B) return;
    const Operation operation =
        job_["sharded"].boolean() ? Operation::reduce_scatter : Operation::all_reduce;
    reductions_.push_back(
        graph_.add_after(last_, Task::collective(operation, kDataGroups, bucket.size)));
  }

  const Value& job_;
  Parallelism shape_;
  Rank stage_;
  std::int64_t layers_;
  std::uint32_t microbatches_;
  TaskGraph graph_;
  std::optional<TaskId> last_;
  std::vector<TaskId> reductions_;
};

class Training final : public TaskJob {
 public:
  using TaskJob::TaskJob;

  /// A step is the slowest rank's computing, the pipeline's bubble and the exposed communication.
  std::vector<Figure> figures(
      const std::vector<Time>& iterations,
      const std::function<RankOutcome(std::size_t)>& outcome) const override {
    if (iterations.empty()) return {};
    const std::int64_t steps = std::ssize(iterations);
    const Time step = std::accumulate(iterations.begin(), iterations.end(), Time{}) / steps;
    // In a job that did not finish, the ranks' own counts include a part of a further step.
    if (steps < repetition().iterations) return {{"step_time_us", in_us(step)}};
    Time computing;
    for (Rank rank = 0; rank < plan().ranks(); ++rank) {
      computing = std::max(computing, outcome(rank).computing / steps);
    }
    Time healthy = repetition().compute;
    for (const Task& task : plan().graphs[0].tasks()) healthy += task.duration;
    const Time bubble = std::clamp(time_without_network(*this, 1) - healthy, Time{},
                                   std::max(step - computing, Time{}));
    return {{"step_time_us", in_us(step)},
            {"compute_us", in_us(computing)},
            {"pipeline_bubble_us", in_us(bubble)},
            {"exposed_communication_us", in_us(std::max(step - computing - bubble, Time{}))}};
  }
};

Parallelism read_parallelism(const Value& job, std::size_t hosts) {
  const std::int64_t tp = job["tp"].integer();
  const std::int64_t pp = job["pp"].integer();
  const auto available = static_cast<std::int64_t>(hosts);
  const std::int64_t dp = job["dp"].value_or(std::max<std::int64_t>(available / (tp * pp), 1));
  const std::int64_t ranks = tp * pp * dp;
  if (ranks > available || (!job["dp"].given() && ranks < available)) {
    refuse(job.where(),
           "tp {} x pp {} x dp {} is {} ranks, but the job has {} hosts; change them, or its hosts",
           tp, pp, dp, ranks, hosts);
  }
  if (dp % job["ep"].integer() != 0) {
    refuse(job["ep"].where(), "ep must divide dp ({}), as experts are spread over the replicas",
           dp);
  }
  return {static_cast<Rank>(tp), static_cast<Rank>(dp), static_cast<Rank>(pp),
          static_cast<Rank>(job["ep"].integer())};
}

void check_length(const Value& job, const Parallelism& shape, const Repetition& repetition) {
  constexpr double kMostLayerPasses = 1e6;
  const auto passes =
      static_cast<double>(job["layers"].integer() * job["microbatches"].integer()) * shape.pp;
  if (passes > kMostLayerPasses) {
    refuse(job.where(), "layers x microbatches x pp is past the limit of {}; use fewer",
           with_commas(static_cast<std::int64_t>(kMostLayerPasses)));
  }
  const Time forward = job["forward"].time();
  const double step = passes * (forward + job["backward"].value_or(forward * 2)).real() +
                      job["optimizer"].time().real();
  if (step * static_cast<double>(repetition.iterations) > limits::kHorizon.real()) {
    refuse(job.where(), "it could compute past weft's clock, which ends at 30 days; shorten it");
  }
}

/// A scheduler hands out whole servers, so those stay together.
void scatter_servers(std::vector<HostId>& hosts, const JobSite& site) {
  const Seed seed = site.repetition.seed.of("placement");
  std::ranges::stable_sort(
      hosts, {}, [&](HostId host) { return seed.of(site.servers.domain_of(host)).value(); });
}

std::unique_ptr<Workload> build_training(const Value& job, const JobSite& site) {
  std::vector<HostId> hosts = site.hosts(job["hosts"], "hosts");
  const Parallelism shape = read_parallelism(job, hosts.size());
  check_length(job, shape, site.repetition);
  if (job["placement"].text() == "random") scatter_servers(hosts, site);
  hosts.resize(shape.ranks());

  TaskPlan plan;
  plan.families = {GroupFamily::strided("tensor-parallel", shape.ranks(), shape.tp, 1),
                   GroupFamily::strided("data-parallel", shape.ranks(), shape.dp, shape.tp),
                   GroupFamily::strided("expert-parallel", shape.ranks(), shape.ep, shape.tp)};
  for (Rank stage = 0; stage < shape.pp; ++stage) {
    plan.graphs.push_back(StageBuilder(job, shape, stage).build());
    plan.graph_of.insert(plan.graph_of.end(), shape.stage_size(), stage);
  }
  const CollectiveSettings settings = site.collective_settings(job, hosts[0]);
  return std::make_unique<Training>(std::move(plan), std::move(hosts), settings, site.repetition);
}

}  // namespace

void add_training(JobKinds& kinds) {
  const auto degree = [](const char* key, const char* fallback, const char* help) {
    return param::integer(key, fallback, help).range(1, limits::kHosts);
  };
  const auto size = [](const char* key, const char* fallback, const char* help) {
    return param::size(key, fallback, help).range(0_B, limits::kMessageSize);
  };
  const Params own = {
      param::members("hosts", "The hosts that it may use; all by default"),
      degree("tp", "1", "Tensor parallelism: ranks that share each layer"),
      degree("pp", "1", "Pipeline parallelism: stages"),
      degree("dp", "", "Data parallelism: replicas. By default as many as fill the hosts"),
      degree("ep", "1", "Expert parallelism: replicas that share the experts; it divides `dp`"),
      degree("layers", "2", "Layers in each stage"),
      degree("microbatches", "1", "Microbatches in each step"),
      param::time("forward", "200us", "One layer's forward pass on one microbatch")
          .range(1_ns, limits::kDuration),
      param::time("backward", "", "Its backward pass; twice `forward` by default"),
      param::time("optimizer", "0", "The update at the end of a step"),
      size("tp_size", "4MiB", "Each of the two all-reduces in a layer's pass"),
      size("pp_size", "4MiB", "What a rank sends to the next stage for a microbatch, and back"),
      size("dp_size", "32MiB", "One rank's gradients"),
      size("ep_size", "4MiB", "A rank's buffer in each of the two all-to-alls in a layer's pass"),
      param::boolean("overlap", "true",
                     "Each layer's gradients are reduced while the backward pass goes on"),
      param::boolean("sharded", "false",
                     "The optimizer is sharded: a reduce-scatter before it, an all-gather after"),
      param::word("placement", "packed", {"packed", "random"},
                  "`packed` takes the hosts in order; `random` shuffles whole servers"),
      algorithm_param()};
  kinds.add(
      {"training", "Steps of a transformer under tensor, pipeline, data and expert parallelism",
       own + collective_params()},
      build_training);
}

}  // namespace weft
