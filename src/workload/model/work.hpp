// What the parts of a model ask of one GPU, in operations, bytes and kernels.
#pragma once

#include "workload/model/model.hpp"

namespace weft {

/// Activations and working weights have this size.
inline constexpr double kValueBytes = 2;

struct Work {
  double flops = 0;        ///< of matrix products in the job's precision
  double bf16_flops = 0;   ///< of those that stay in BF16
  double flash_flops = 0;  ///< of fused attention
  double operand_bytes = 0;
  double products = 0;
  double other_bytes = 0;  ///< that norms, activations and the like read and write
  double routings = 0;     ///< times that tokens are sorted by their experts

  friend Work operator+(const Work& a, const Work& b);
  friend Work operator*(const Work& work, double times);
};

/// One GPU's part of a microbatch, or of a prompt.
struct Slice {
  double tokens = 0;  ///< of its tensor-parallel group
  double sequence = 0;
  double tp = 1;
  double ep = 1;
  double etp = 1;
  double imbalance = 1;  ///< its experts' tokens over the mean
  bool sequence_parallel = false;
  bool fp8 = false;
  bool flash = true;

  /// Those for which it computes what tensor parallelism does not divide.
  double own_tokens() const { return sequence_parallel ? tokens / tp : tokens; }
};

/// One pass through a layer, by what communication can run beside.
struct LayerWork {
  Work projections;
  Work attention;
  Work experts;
  Work rest;

  Work all() const { return projections + attention + experts + rest; }
};

enum class Direction : std::uint8_t { forward, backward };

LayerWork layer_work(const Transformer& model, const Slice& slice, bool has_experts,
                     Direction direction);
Work embedding_work(const Transformer& model, const Slice& slice);
/// The logits and the loss, with those of any further tokens.
Work head_work(const Transformer& model, const Slice& slice, Direction direction);

}  // namespace weft
