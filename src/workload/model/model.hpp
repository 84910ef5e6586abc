// The shape of a transformer, and the counts that follow from it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace weft {

/// A matrix of weights, and how tensor parallelism divides it.
struct Matrix {
  enum class Split : std::uint8_t { none, inputs, outputs };

  double inputs = 0;
  double outputs = 0;
  Split split = Split::none;
};
using Matrices = std::vector<Matrix>;

/// The weights that one of `tp` ranks holds.
double weights_of(const Matrices& matrices, double tp = 1);

/// Sizes are doubles, as all that is made of them can overflow integers.
struct Transformer {
  /// Queries, keys and values pass through a narrow layer, and a part of each head skips it.
  struct Latent {
    double query_rank = 0;  ///< 0 where queries do not
    double kv_rank = 0;
    double rope_size = 0;
  };
  struct Experts {
    std::int64_t count = 0;
    std::int64_t top_k = 0;
    double ffn = 0;
    double shared_ffn = 0;  ///< of those that every token passes, together
    /// A token picks its experts from only `top_groups` of so many groups.
    std::int64_t groups = 1;
    std::int64_t top_groups = 1;
  };

  /// For each layer, and then for each of the `mtp_layers` that predict further tokens.
  std::vector<bool> has_experts;
  std::int64_t mtp_layers = 0;
  double hidden = 0;
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;
  double key_size = 0;  ///< of a head, and of its queries too
  double value_size = 0;
  double ffn = 0;
  double vocabulary = 0;
  bool gated = true;
  bool tied = false;  ///< the logits use the embedding's weights
  std::optional<Latent> latent;
  std::optional<Experts> experts;

  std::int64_t layers() const { return std::ssize(has_experts) - mtp_layers; }
  Matrices attention() const;
  Matrices feed_forward(double width) const;
  /// All of a layer but its routed experts.
  Matrices dense_part(bool with_experts) const;
  /// A token's queries, keys, values and attention outputs.
  double attention_width() const;

  /// Without the layers that predict further tokens, as models are named.
  double parameters() const;
  /// Forwards, for one token of one layer against every token of the sequence.
  double score_flops(double sequence) const;
  /// Forwards and backwards for one token, with causal attention and no recomputation.
  double training_flops(double sequence) const;
  /// What a token adds to the KV cache, in all layers together.
  double cached_values() const;
  /// Into how many parts tensor parallelism can divide that. Further ranks hold copies.
  std::int64_t cache_parts() const { return latent ? 1 : kv_heads; }
};

/// How many of so many GPUs or servers, which hold equal runs of the experts, a token goes to on
/// average if it picks its groups and experts at random.
double places_reached(const Transformer::Experts& experts, std::int64_t places);

}  // namespace weft
