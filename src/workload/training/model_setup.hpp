// A model, and how a job trains it.
#pragma once

#include "workload/model/kernels.hpp"
#include "workload/training/recipe.hpp"

namespace weft {

/// The keys of a training job that apply with a `model`.
Params model_setup_params();

enum class Recompute : std::uint8_t { none, selective, full };
enum class ContextExchange : std::uint8_t { ring, all_gather, all_to_all };
enum class BlockKind : std::uint8_t { embedding, dense_layer, expert_layer, head };
inline constexpr std::size_t kBlockKinds = 4;

struct ModelSetup {
  Transformer model;
  Kernels kernels;
  Parallelism shape = {};
  std::int64_t sequence = 0;
  std::int64_t global_batch = 0;
  std::int64_t micro_batch = 1;
  std::optional<std::int64_t> first_stage_layers = {};
  std::optional<std::int64_t> last_stage_layers = {};
  Sharding sharding = Sharding::none;
  Recompute recompute = Recompute::none;
  ContextExchange context_exchange = ContextExchange::ring;
  std::optional<double> given_gradient_bytes = {};
  double imbalance = 1;
  bool flash = true;
  bool sequence_parallel = false;
  bool tp_overlap = false;
  bool ep_overlap = false;
  bool deep_ep = false;

  std::int64_t microbatches() const { return global_batch / (micro_batch * shape.dp); }
  /// Megatron-LM reduces gradients in FP32, and FSDP in the weights' own precision.
  double gradient_bytes() const {
    return given_gradient_bytes.value_or(sharding == Sharding::zero3 ? 2 : 4);
  }
  /// If not, a rank keeps whole gradients until the last microbatch, as Llama 3 did.
  bool shards_gradients() const {
    return sharding == Sharding::zero3 || (sharding == Sharding::zero2 && shape.pp == 1);
  }
  Slice slice() const;
  /// Chunk c belongs to stage c mod pp.
  std::vector<std::vector<BlockKind>> chunks() const;
  /// The weights that a rank uses, of its `data` and its `expert_data` group.
  std::array<double, 2> weights_in(BlockKind kind) const;
  /// Among how many ranks each of those has its optimizer's state divided.
  std::array<double, 2> shards() const;

  /// The key that does not fit the others, with the reason and a remedy.
  struct Conflict {
    const char* key = nullptr;
    std::string text;
  };
  std::optional<Conflict> conflict() const;
};

/// `shape` has the degrees that every training job has. Refuses a conflict.
ModelSetup read_model_setup(const Value& job, const Parallelism& shape,
                            std::span<const HostId> hosts, const Servers& servers);

}  // namespace weft
