#include "workload/training/model_setup.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "workload/model/model_config.hpp"

namespace weft {
namespace {

const std::vector<std::string> kShardings = {"none", "zero1", "zero2", "zero3"};
const std::vector<std::string> kRecomputations = {"none", "selective", "full"};
const std::vector<std::string> kContextExchanges = {"ring", "allgather", "alltoall"};

/// The words are in the order of the enumeration.
template <class Enum>
Enum word_among(const std::vector<std::string>& words, const Value& value) {
  return static_cast<Enum>(std::ranges::find(words, value.text()) - words.begin());
}

using MaybeConflict = std::optional<ModelSetup::Conflict>;

template <class... Args>
MaybeConflict conflict_at(const char* key, fmt::format_string<Args...> text, Args&&... args) {
  return {{key, fmt::format(text, std::forward<Args>(args)...)}};
}

MaybeConflict layers_conflict(const ModelSetup& setup) {
  const Parallelism& shape = setup.shape;
  const std::int64_t layers = std::ssize(setup.model.has_experts);
  const auto& first = setup.first_stage_layers;
  const auto& last = setup.last_stage_layers;
  if (first || last) {
    const char* key = first ? "first_stage_layers" : "last_stage_layers";
    const std::int64_t rest = layers - first.value_or(0) - last.value_or(0);
    const std::int64_t others = std::int64_t{shape.pp} - (first ? 1 : 0) - (last ? 1 : 0);
    if (shape.pp == 1) return conflict_at(key, "{} needs a pipeline; set pp, or remove it", key);
    if (others == 0 ? rest != 0 : rest < others) {
      return conflict_at(key, "{} leaves {} of the {} layers for {} other stages; change it", key,
                         rest, layers, others);
    }
  }
  // The embedding and the logits may each have a chunk to themselves.
  if (shape.pp > layers + 2) {
    return conflict_at("pp", "pp {} is too many stages for the model's {} layers; use fewer",
                       shape.pp, layers);
  }
  const std::int64_t most = divide_up(layers + 2, std::int64_t{shape.pp});
  if (shape.vp <= most) return {};
  return conflict_at("vp", "vp {} is too many chunks for {} layers in {} stages; use {} at most",
                     shape.vp, layers, shape.pp, most);
}

MaybeConflict experts_conflict(const ModelSetup& setup) {
  const Parallelism& shape = setup.shape;
  if (!setup.model.experts && (shape.ep > 1 || shape.etp > 1 || setup.ep_overlap)) {
    const char* key = shape.ep > 1 ? "ep" : shape.etp > 1 ? "etp" : "ep_overlap";
    return conflict_at(key, "{}: this model has no experts; remove the key", key);
  }
  if (setup.model.experts && setup.model.experts->count % shape.ep != 0) {
    return conflict_at("ep", "ep must divide the model's {} experts", setup.model.experts->count);
  }
  if (shape.stage_size() % (std::int64_t{shape.ep} * shape.etp) != 0) {
    return conflict_at("ep", "{} must divide tp x cp x dp ({}), the GPUs of a stage",
                       shape.etp > 1 ? "ep x etp" : "ep", shape.stage_size());
  }
  if (setup.imbalance <= shape.ep) return {};
  return conflict_at("imbalance", "imbalance cannot be more than ep ({}); lower it, or raise ep",
                     shape.ep);
}

/// The longest runs of an expert group's ranks that all keep to one NVLink domain.
Rank experts_in_server(const Parallelism& shape, std::span<const HostId> hosts,
                       const Servers& servers) {
  for (Rank run = std::min(shape.ep, servers.domain); run > 1; --run) {
    if (shape.ep % run == 0 &&
        shares_nvlink(GroupFamily::strided("", shape.ranks(), run, shape.etp), hosts, servers)) {
      return run;
    }
  }
  return 1;
}

}  // namespace

Params model_setup_params() {
  constexpr double kMostTokens = 1e8;
  const auto count = [](const char* key, const char* fallback, const char* help) {
    return param::integer(key, fallback, help).range(1, kMostTokens);
  };
  const auto degree = [](const char* key, const char* help) {
    return param::integer(key, "1", help).range(1, limits::kHosts);
  };
  Params params = {
      count("sequence", "", "Tokens in a sequence").required(),
      count("global_batch", "", "Sequences in a step").required(),
      count("micro_batch", "1", "Sequences in a microbatch"),
      degree("cp", "Context parallelism: ranks that share each sequence"),
      degree("etp", "Ranks that share each routed expert"),
      param::integer("first_stage_layers", "",
                     "Layers in the first stage; by default an even share")
          .range(0, kMostTokens),
      param::integer("last_stage_layers", "", "The same for the last").range(0, kMostTokens),
      param::boolean("sequence_parallel", "false",
                     "Tensor parallelism also divides the norms and their activations"),
      param::word("cp_exchange", "ring", kContextExchanges,
                  "How context-parallel ranks share their keys and values"),
      param::word("sharding", "none", kShardings,
                  "The replicas divide the optimizer's state, then also the gradients, and then "
                  "also the weights, as FSDP does"),
      degree("shard_groups", "Groups of replicas that each hold all the shards, as in HSDP"),
      param::word("gradients", "auto", {"auto", "bf16", "fp32"},
                  "Their precision. `auto` is `bf16` under `zero3`, and otherwise `fp32`"),
      param::size("bucket", "auto",
                  "Layers' gradients wait until there are so many. `auto` is Megatron-LM's size, "
                  "or one layer under `zero3`")
          .range(0_B, limits::kMessageSize)
          .or_word("auto"),
      param::word("recompute", "none", kRecomputations,
                  "The backward pass first repeats the attention, or the whole forward pass"),
      param::boolean("tp_overlap", "false",
                     "Tensor-parallel collectives run beside the products that they belong to"),
      param::boolean("gather_overlap", "",
                     "Sharded weights are gathered ahead of the passes. By default as `overlap`"),
      param::boolean("ep_overlap", "false",
                     "Tokens go to their experts and back while another microbatch computes"),
      param::word("dispatch", "deepep", {"deepep", "alltoall"},
                  "`deepep` sends a token once to each server, and `alltoall` once to each expert"),
      param::number("imbalance", "1", "The tokens of the busiest GPU's experts, over the mean")
          .range(1, limits::kHosts)};
  for (Param& param : params) param = std::move(param).only_with("model");
  return Params{model_param()} + params + kernel_params();
}

Slice ModelSetup::slice() const {
  return {.tokens = static_cast<double>(micro_batch * sequence) / shape.cp,
          .sequence = static_cast<double>(sequence),
          .tp = static_cast<double>(shape.tp),
          .ep = static_cast<double>(shape.ep),
          .etp = static_cast<double>(shape.etp),
          .imbalance = imbalance,
          .sequence_parallel = sequence_parallel,
          .fp8 = kernels.is_fp8(),
          .flash = flash};
}

std::vector<std::vector<BlockKind>> ModelSetup::chunks() const {
  std::vector<std::vector<BlockKind>> all;
  auto has_experts = model.has_experts.begin();
  for (std::int64_t layers :
       spread_layers(std::ssize(model.has_experts), shape, first_stage_layers, last_stage_layers)) {
    std::vector<BlockKind>& chunk = all.emplace_back();
    if (all.size() == 1) chunk.push_back(BlockKind::embedding);
    for (; layers > 0; --layers) {
      chunk.push_back(*has_experts++ ? BlockKind::expert_layer : BlockKind::dense_layer);
    }
  }
  all.back().push_back(BlockKind::head);
  return all;
}

std::array<double, 2> ModelSetup::weights_in(BlockKind kind) const {
  if (kind == BlockKind::dense_layer) return {weights_of(model.dense_part(false), shape.tp), 0};
  if (kind == BlockKind::expert_layer) {
    return {weights_of(model.dense_part(true), shape.tp),
            weights_of(model.feed_forward(model.experts->ffn), shape.etp) *
                static_cast<double>(model.experts->count) / shape.ep};
  }
  // Tied weights are copied to the last stage.
  const bool has_own = kind == BlockKind::embedding || !model.tied || shape.pp > 1;
  return {has_own ? model.vocabulary * model.hidden / shape.tp : 0, 0};
}

std::array<double, 2> ModelSetup::shards() const {
  if (sharding == Sharding::none) return {1, 1};
  return {static_cast<double>(shape.size_of(Groups::data)),
          static_cast<double>(shape.size_of(Groups::expert_data))};
}

MaybeConflict ModelSetup::conflict() const {
  if (model.heads % shape.tp != 0) {
    return conflict_at("tp", "tp must divide the model's {} attention heads", model.heads);
  }
  if (context_exchange == ContextExchange::all_to_all && model.heads / shape.tp % shape.cp != 0) {
    return conflict_at("cp_exchange", "under alltoall, tp x cp must divide the model's {} heads",
                       model.heads);
  }
  if (sequence % shape.cp != 0) {
    return conflict_at("cp", "cp must divide the sequence of {} tokens", sequence);
  }
  if (const std::int64_t each = micro_batch * shape.dp; global_batch % each != 0) {
    return conflict_at("global_batch",
                       "global_batch must be a multiple of dp {} x micro_batch {}; the next is {}",
                       shape.dp, micro_batch, divide_up(global_batch, each) * each);
  }
  if (shape.shard_groups > 1 && sharding == Sharding::none) {
    return conflict_at("shard_groups", "shard_groups needs sharding; set that, or remove it");
  }
  if (shape.cp * shape.dp % shape.shard_groups != 0) {
    return conflict_at("shard_groups", "shard_groups must divide cp x dp ({})",
                       shape.cp * shape.dp);
  }
  const MaybeConflict of_layers = layers_conflict(*this);
  return of_layers ? of_layers : experts_conflict(*this);
}

ModelSetup read_model_setup(const Value& job, const Parallelism& shape,
                            std::span<const HostId> hosts, const Servers& servers) {
  ModelSetup setup{
      .model = read_model(job["model"]),
      .kernels = Kernels(job, servers),
      .shape = shape,
      .sequence = job["sequence"].integer(),
      .global_batch = job["global_batch"].integer(),
      .micro_batch = job["micro_batch"].integer(),
      .first_stage_layers = job["first_stage_layers"].if_is<std::int64_t>(),
      .last_stage_layers = job["last_stage_layers"].if_is<std::int64_t>(),
      .sharding = word_among<Sharding>(kShardings, job["sharding"]),
      .recompute = word_among<Recompute>(kRecomputations, job["recompute"]),
      .context_exchange = word_among<ContextExchange>(kContextExchanges, job["cp_exchange"]),
      .imbalance = job["imbalance"].number(),
      .flash = job["attention"].text() == "flash",
      .sequence_parallel = job["sequence_parallel"].boolean(),
      .tp_overlap = job["tp_overlap"].boolean(),
      .ep_overlap = job["ep_overlap"].boolean(),
      .deep_ep = job["dispatch"].text() == "deepep"};
  if (const std::string gradients = job["gradients"].text(); gradients != "auto") {
    setup.given_gradient_bytes = gradients == "bf16" ? 2 : 4;
  }
  setup.shape.etp = static_cast<Rank>(job["etp"].integer());
  setup.shape.shard_groups = static_cast<Rank>(job["shard_groups"].integer());
  setup.shape.reduces_experts_apart = setup.model.experts.has_value();
  if (const MaybeConflict found = setup.conflict()) {
    refuse(job[found->key].where(), "{}", found->text);
  }
  if (setup.deep_ep) setup.shape.ep_in_server = experts_in_server(setup.shape, hosts, servers);
  return setup;
}

}  // namespace weft
