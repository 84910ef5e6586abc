// The kind of job that trains a transformer: its keys, and the way from them to a graph of tasks.
#include <algorithm>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "workload/job_kinds.hpp"
#include "workload/training/gpu_memory.hpp"
#include "workload/training/model_recipe.hpp"
#include "workload/training/training_job.hpp"

namespace weft {
namespace {

Parallelism read_parallelism(const Value& job, std::size_t hosts) {
  const std::int64_t tp = job["tp"].integer();
  const std::int64_t cp = job["cp"].value_or<std::int64_t>(1);
  const std::int64_t pp = job["pp"].integer();
  const auto available = static_cast<std::int64_t>(hosts);
  const std::int64_t replica = tp * cp * pp;
  const std::int64_t dp = job["dp"].value_or(std::max<std::int64_t>(available / replica, 1));
  const double ranks = static_cast<double>(replica) * static_cast<double>(dp);
  if (dp > available / replica || (!job["dp"].given() && replica * dp < available)) {
    refuse(job.where(),
           "tp {} x {}pp {} x dp {} is {:.0f} ranks, but the job has {} hosts; change them, or its "
           "hosts",
           tp, cp > 1 ? fmt::format("cp {} x ", cp) : "", pp, dp, ranks, hosts);
  }
  return {.tp = static_cast<Rank>(tp),
          .cp = static_cast<Rank>(cp),
          .dp = static_cast<Rank>(dp),
          .pp = static_cast<Rank>(pp),
          .vp = static_cast<Rank>(pp == 1 ? 1 : job["vp"].integer()),
          .ep = static_cast<Rank>(job["ep"].integer())};
}

void check_passes(const Value& job, std::int64_t layers, std::int64_t microbatches) {
  constexpr std::int64_t kMostLayerPasses = 1'000'000;
  if (layers <= kMostLayerPasses / microbatches) return;
  refuse(job.where(), "{} layers x {} microbatches is past the limit of {}; use fewer",
         with_commas(layers), with_commas(microbatches), with_commas(kMostLayerPasses));
}

/// Attention and the feed-forward block each take half of the time, and end in an all-reduce.
/// Tokens go to their experts before the latter, and come back after it.
Phases sized_layer(const Value& job, bool forwards) {
  const Time forward = job["forward"].time();
  const Time time = forwards ? forward : job["backward"].value_or(forward * 2);
  const Phase reduce{{}, {{Groups::tensor, Operation::all_reduce, job["tp_size"].bytes()}}};
  const Phase exchange{{}, {{Groups::expert, Operation::all_to_all, job["ep_size"].bytes()}}};
  const Phase attention{time / 2};
  const Phase feed_forward{time - time / 2};
  if (forwards) return {attention, reduce, exchange, feed_forward, exchange, reduce};
  return {exchange, feed_forward, exchange, reduce, attention, reduce};
}

/// Of a job that gives its times and sizes itself.
Recipe sized_recipe(const Value& job, Parallelism shape) {
  const std::int64_t layers = job["layers"].integer();
  if (shape.dp % shape.ep != 0) {
    refuse(job["ep"].where(), "ep must divide dp ({}), as experts are spread over the replicas",
           shape.dp);
  }
  if (shape.vp > layers) {
    refuse(job["vp"].where(), "vp cannot be more than the {} layers of a stage", layers);
  }
  check_passes(job, layers * shape.pp, job["microbatches"].integer());
  shape.etp = shape.tp;
  Recipe recipe{.shape = shape,
                .microbatches = static_cast<std::uint32_t>(job["microbatches"].integer()),
                .passes = {{sized_layer(job, true), sized_layer(job, false)}},
                .optimizer = std::vector(shape.pp, job["optimizer"].time()),
                .boundary = job["pp_size"].bytes(),
                .sharding = job["sharded"].boolean() ? Sharding::zero1 : Sharding::none,
                .overlaps_gradients = job["overlap"].boolean()};
  std::vector<std::int64_t> layers_left(shape.pp, layers);
  for (std::int64_t count : spread_layers(layers * shape.pp, shape)) {
    std::int64_t& left = layers_left[recipe.chunks.size() % shape.pp];
    for (auto& chunk = recipe.chunks.emplace_back(); count > 0; --count) {
      const Bytes part = Extent{0_B, job["dp_size"].bytes()}.part(--left, layers).size;
      chunk.push_back({0, {{{part, part}, {}}}});
    }
  }
  return recipe;
}

void check_length(const Value& job, const Recipe& recipe, const Repetition& repetition) {
  constexpr double kMostCalls = 2e7;
  double step = std::ranges::max(recipe.optimizer).real();
  double calls = 0;
  const auto add = [&](const Phases& phases) {
    for (const Phase& phase : phases) {
      step += phase.compute.real() * recipe.microbatches;
      for (const GroupCall& call : phase.calls) calls += 1.0 * call.count * recipe.microbatches;
    }
  };
  for (const std::vector<Recipe::Block>& chunk : recipe.chunks) {
    for (const Recipe::Block& block : chunk) {
      add(recipe.passes[block.passes].forward);
      add(recipe.passes[block.passes].backward);
    }
  }
  if (step * static_cast<double>(repetition.iterations) >= limits::kHorizon.real()) {
    refuse(job.where(), "it could compute past weft's clock, which ends at 30 days; shorten it");
  }
  if (calls > kMostCalls) {
    refuse(job.where(),
           "a step has {:.0f} collectives, past the limit of {:.0f}; use fewer "
           "microbatches, or a smaller cp",
           calls, kMostCalls);
  }
}

/// A scheduler hands out whole servers, so those stay together.
void scatter_servers(std::vector<HostId>& hosts, const JobSite& site) {
  const Seed seed = site.repetition.seed.of("placement");
  std::ranges::stable_sort(
      hosts, {}, [&](HostId host) { return seed.of(site.servers.domain_of(host)).value(); });
}

ModelFacts facts_about(const ModelSetup& setup) {
  const auto tokens = static_cast<double>(setup.global_batch * setup.sequence);
  return {.parameters = setup.model.parameters(),
          .tokens = tokens,
          .seconds_at_peak = tokens *
                             setup.model.training_flops(static_cast<double>(setup.sequence)) /
                             (setup.kernels.peak() * setup.shape.ranks()),
          .efficiency = product_efficiency(setup),
          .memory_bytes = gpu_memory(setup).total()};
}

std::vector<std::string> warnings_about(const Value& job, const std::optional<ModelSetup>& setup) {
  std::vector<std::string> warnings;
  if (job["pp"].integer() == 1 && job["vp"].integer() > 1) {
    warnings.emplace_back("has one stage, so vp has nothing to interleave; set pp, or remove vp");
  }
  if (auto warning = setup ? memory_warning(*setup) : std::nullopt) {
    warnings.push_back(std::move(*warning));
  }
  return warnings;
}

std::unique_ptr<Workload> build_training(const Value& job, const JobSite& site) {
  std::vector<HostId> hosts = site.hosts(job["hosts"], "hosts");
  const Parallelism shape = read_parallelism(job, hosts.size());
  if (job["placement"].text() == "random") scatter_servers(hosts, site);
  hosts.resize(shape.ranks());

  std::optional<ModelSetup> setup;
  if (job["model"].given()) {
    setup = read_model_setup(job, shape, hosts, site.servers);
    check_passes(job, std::ssize(setup->model.has_experts), setup->microbatches());
  }
  Recipe recipe = setup ? model_recipe(*setup, job) : sized_recipe(job, shape);
  recipe.overlaps_sends = job["pp_overlap"].boolean();
  check_length(job, recipe, site.repetition);

  TaskPlan plan{{}, {}, recipe.shape.families()};
  if (setup) {
    for (const GroupFamily& family : plan.families) {
      recipe.may_repeat.push_back(shares_nvlink(family, hosts, site.servers));
    }
  }
  std::vector<std::vector<TaskLabel>> labels;
  for (Rank stage = 0; stage < shape.pp; ++stage) {
    StageTasks tasks = stage_tasks(recipe, stage);
    plan.graphs.push_back(std::move(tasks.graph));
    labels.push_back(std::move(tasks.labels));
    plan.graph_of.insert(plan.graph_of.end(), shape.stage_size(), stage);
  }
  const CollectiveSettings settings = site.collective_settings(job, hosts[0]);
  return std::make_unique<TrainingJob>(
      std::move(plan), std::move(labels), std::move(hosts), settings, site.repetition,
      setup ? std::optional(facts_about(*setup)) : std::nullopt, warnings_about(job, setup));
}

Param degree_param(const char* key, const char* fallback, const char* help) {
  return param::integer(key, fallback, help).range(1, limits::kHosts);
}

Params sized_params() {
  const auto size = [](const char* key, const char* fallback, const char* help) {
    return param::size(key, fallback, help).range(0_B, limits::kMessageSize);
  };
  Params params = {
      degree_param("layers", "2", "Layers in each stage"),
      degree_param("microbatches", "1", "Microbatches in each step"),
      param::time("forward", "200us", "One layer's forward pass on one microbatch")
          .range(1_ns, limits::kDuration),
      param::time("backward", "", "Its backward pass; twice `forward` by default"),
      param::time("optimizer", "0", "The update at the end of a step"),
      size("tp_size", "4MiB", "Each of the two all-reduces in a layer's pass"),
      size("pp_size", "4MiB", "What a rank sends to the next stage for a microbatch, and back"),
      size("dp_size", "32MiB", "One rank's gradients"),
      size("ep_size", "4MiB", "A rank's buffer in each of the two all-to-alls in a layer's pass"),
      param::boolean("sharded", "false",
                     "The optimizer is sharded: a reduce-scatter before it, an all-gather after")};
  for (Param& param : params) param = std::move(param).only_without("model");
  return params;
}

}  // namespace

void add_training(JobKinds& kinds) {
  const Params common = {
      param::members("hosts", "The hosts that it may use; all by default"),
      degree_param("tp", "1", "Tensor parallelism: ranks that share each layer"),
      degree_param("pp", "1", "Pipeline parallelism: stages"),
      degree_param("vp", "1", "Chunks of layers in each stage, which interleave the pipeline"),
      degree_param("dp", "", "Data parallelism: replicas. By default as many as fill the hosts"),
      degree_param("ep", "1",
                   "Expert parallelism: ranks that share the experts. It divides `tp` x `cp` x "
                   "`dp` or, without a `model`, `dp`"),
      param::boolean("overlap", "true", "The data-parallel collectives run beside the passes"),
      param::boolean("pp_overlap", "true", "A stage goes on without waiting for what it sends"),
      param::word("placement", "packed", {"packed", "random"},
                  "`packed` takes the hosts in order; `random` shuffles whole servers"),
      algorithm_param()};
  kinds.add({"training", "Steps of a transformer, from its model or from given times and sizes",
             common + model_setup_params() + sized_params() + collective_params()},
            build_training);
}

}  // namespace weft
