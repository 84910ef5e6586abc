#include "workload/training/gpu_memory.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "workload/training/pipeline_schedule.hpp"

namespace weft {
namespace {

/// Adam keeps the weights and two moments in FP32.
constexpr double kOptimizerBytes = 12;

/// What the backward pass needs of the forward one, after Korthikanti et al., arXiv 2205.05198.
double layer_activations(const ModelSetup& setup, BlockKind kind) {
  constexpr double kScoreBytes = 5;
  const Transformer& model = setup.model;
  const Slice slice = setup.slice();
  const double copies = model.gated ? 3 : 2;
  double divided = model.attention_width();
  if (kind == BlockKind::expert_layer) {
    const Transformer::Experts& experts = *model.experts;
    divided += copies * experts.shared_ffn + static_cast<double>(experts.top_k) * slice.imbalance *
                                                 (copies * experts.ffn + model.hidden);
  } else {
    divided += copies * model.ffn;
  }
  const bool keeps_scores = !setup.flash && setup.recompute != Recompute::selective;
  const double scores =
      keeps_scores ? kScoreBytes * static_cast<double>(model.heads) * slice.sequence : 0;
  // The inputs of both norms and of both blocks. The older, ungated models also have dropout masks.
  const double undivided = model.hidden * (4 * kValueBytes + (model.gated ? 0 : 2));
  return slice.own_tokens() * undivided +
         slice.tokens / slice.tp * (divided * kValueBytes + scores);
}

/// Of one microbatch, from its forward pass until its backward pass.
double kept_activations(const ModelSetup& setup, BlockKind kind) {
  constexpr double kLogitBytes = 4;
  const Slice slice = setup.slice();
  if (kind == BlockKind::head) {
    return kLogitBytes * slice.tokens * setup.model.vocabulary / slice.tp *
           static_cast<double>(1 + setup.model.mtp_layers);
  }
  if (kind == BlockKind::embedding) return 0;
  return setup.recompute == Recompute::full ? kValueBytes * slice.own_tokens() * setup.model.hidden
                                            : layer_activations(setup, kind);
}

GpuMemory stage_memory(const ModelSetup& setup, const std::vector<std::vector<BlockKind>>& chunks,
                       Rank stage) {
  const bool shards_weights = setup.sharding == Sharding::zero3;
  const double gradient = setup.gradient_bytes();
  const double whole =
      (shards_weights ? 0 : kValueBytes) + (setup.shards_gradients() ? 0 : gradient);
  const double sharded = kValueBytes + gradient + kOptimizerBytes - whole;
  const auto [dense_shards, expert_shards] = setup.shards();

  GpuMemory memory;
  std::vector<double> of_chunks(setup.shape.vp);
  double largest_block = 0;
  double recomputed = 0;
  for (Rank chunk = 0; chunk < setup.shape.vp; ++chunk) {
    for (const BlockKind kind : chunks[std::size_t{chunk} * setup.shape.pp + stage]) {
      const auto [dense, experts] = setup.weights_in(kind);
      memory.states +=
          (dense + experts) * whole + (dense / dense_shards + experts / expert_shards) * sharded;
      largest_block = std::max(largest_block, dense + experts);
      of_chunks[chunk] += kept_activations(setup, kind);
      const bool is_layer = kind == BlockKind::dense_layer || kind == BlockKind::expert_layer;
      if (is_layer && setup.recompute == Recompute::full) {
        recomputed = std::max(recomputed, layer_activations(setup, kind));
      }
    }
  }
  // The block that computes is whole, and so are the weights of the next.
  if (setup.shards_gradients()) memory.states += largest_block * gradient;
  if (shards_weights) memory.states += 2 * largest_block * kValueBytes;

  double held = recomputed;
  for (const ChunkPass& pass :
       pipeline_schedule(setup.shape, stage, static_cast<std::uint32_t>(setup.microbatches()))) {
    held += pass.forwards ? of_chunks[pass.chunk] : -of_chunks[pass.chunk];
    memory.activations = std::max(memory.activations, held);
  }
  return memory;
}

/// A change that saves memory, in the words of a scenario. Empty if it does not apply.
using Remedy = std::string (*)(ModelSetup&);

/// The GPUs come out of the replicas.
std::string doubled(ModelSetup& setup, Rank& degree, const char* key) {
  if (setup.shape.dp % 2 != 0) return "";
  setup.shape.dp /= 2;
  return fmt::format("{}: {}", key, degree *= 2);
}

// The cheapest come first.
constexpr auto kRemedies = std::to_array<Remedy>({
    [](ModelSetup& setup) -> std::string {
      return std::exchange(setup.sequence_parallel, true) ? "" : "sequence_parallel: true";
    },
    [](ModelSetup& setup) -> std::string {
      return std::exchange(setup.flash, true) ? "" : "attention: flash";
    },
    [](ModelSetup& setup) -> std::string {
      return std::exchange(setup.sharding, Sharding::zero1) == Sharding::none ? "sharding: zero1"
                                                                              : "";
    },
    [](ModelSetup& setup) -> std::string {
      return std::exchange(setup.micro_batch, 1) == 1 ? "" : "micro_batch: 1";
    },
    [](ModelSetup& setup) -> std::string { return fmt::format("ep: {}", setup.shape.ep *= 2); },
    [](ModelSetup& setup) -> std::string {
      return setup.shape.tp * 2 > setup.kernels.gpu().per_server
                 ? ""
                 : doubled(setup, setup.shape.tp, "tp");
    },
    [](ModelSetup& setup) -> std::string { return doubled(setup, setup.shape.pp, "pp"); },
    [](ModelSetup& setup) -> std::string {
      return std::exchange(setup.recompute, Recompute::full) == Recompute::full ? ""
                                                                                : "recompute: full";
    },
    [](ModelSetup& setup) -> std::string {
      return std::exchange(setup.sharding, Sharding::zero3) == Sharding::zero3 ? ""
                                                                               : "sharding: zero3";
    },
});

bool fits(const ModelSetup& setup) {
  return gpu_memory(setup).total() <= setup.kernels.gpu().memory.real();
}

/// The setup with the remedies that are bits of `chosen`, unless one of them cannot be applied.
std::optional<ModelSetup> remedied(ModelSetup setup, unsigned chosen,
                                   std::vector<std::string>& words) {
  words.clear();
  for (std::size_t index = 0; index < kRemedies.size(); ++index) {
    if ((chosen >> index & 1U) == 0) continue;
    if (words.emplace_back(kRemedies.at(index)(setup)).empty() || setup.conflict()) return {};
  }
  return setup;
}

std::string what_would_fit(const ModelSetup& setup) {
  constexpr int kMostChanges = 4;
  std::vector<std::string> words;
  for (int changes = 1; changes <= kMostChanges; ++changes) {
    for (unsigned chosen = 1; chosen < 1U << kRemedies.size(); ++chosen) {
      if (std::popcount(chosen) != changes) continue;
      const std::optional<ModelSetup> changed = remedied(setup, chosen, words);
      if (changed && fits(*changed)) {
        return fmt::format("it would fit with {}", fmt::join(words, " and "));
      }
    }
  }
  ModelSetup larger = setup;
  std::tie(larger.sharding, larger.recompute, larger.micro_batch, larger.shape.shard_groups) =
      std::tuple(Sharding::zero3, Recompute::full, 1, 1);
  for (; larger.shape.ranks() <= limits::kHosts; larger.shape.dp *= 2) {
    larger.global_batch = std::int64_t{larger.shape.dp} * larger.shape.pp;
    if (!fits(larger)) continue;
    return fmt::format(
        "it would fit on {} GPUs with sharding: zero3 and recompute: full, in microbatches of one",
        with_commas(larger.shape.ranks()));
  }
  return "more replicas would not help, so raise tp, cp or ep";
}

}  // namespace

GpuMemory gpu_memory(const ModelSetup& setup) {
  // Microbatches past the warm-up add nothing.
  ModelSetup brief = setup;
  const std::int64_t pp = setup.shape.pp;
  if (setup.microbatches() > 4 * pp) {
    brief.global_batch =
        (3 * pp + (setup.microbatches() % pp > 0 ? 1 : 0)) * setup.micro_batch * setup.shape.dp;
  }
  const std::vector<std::vector<BlockKind>> chunks = setup.chunks();
  GpuMemory most;
  for (Rank stage = 0; stage < setup.shape.pp; ++stage) {
    const GpuMemory memory = stage_memory(brief, chunks, stage);
    if (memory.total() > most.total()) most = memory;
  }
  return most;
}

std::optional<std::string> memory_warning(const ModelSetup& setup) {
  if (fits(setup)) return std::nullopt;
  const GpuMemory memory = gpu_memory(setup);
  const Gpu& gpu = setup.kernels.gpu();
  const auto gibibytes = [](double bytes) { return bytes / (1_GiB).real(); };
  return fmt::format(
      "needs {:.0f} GiB of memory on each GPU, {:.0f} of them for activations, but the {} has "
      "{:.0f} GiB; {}",
      std::ceil(gibibytes(memory.total())), gibibytes(memory.activations), gpu.name,
      gibibytes(gpu.memory.real()), what_would_fit(setup));
}

}  // namespace weft
