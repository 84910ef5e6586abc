#include "workload/model/work.hpp"

#include <algorithm>

namespace weft {
namespace {

/// A backward kernel reads the gradient as well as what the forward one did.
constexpr double kBackwardBytes = 1.5;

/// `copies` of the matrix each take so many tokens. Backwards there are two products, and the
/// second adds to gradients in FP32.
Work product_work(double tokens, double inputs, double outputs, double copies, bool fp8,
                  Direction direction) {
  constexpr double kAccumulateBytes = 8;
  const double value = fp8 ? 1 : kValueBytes;
  const double weights = inputs * outputs;
  const double activations = tokens * (inputs * value + outputs * kValueBytes);
  Work work{
      .flops = 2 * tokens * weights, .operand_bytes = activations + weights * value, .products = 1};
  if (direction == Direction::backward) {
    work = work * 2;
    work.operand_bytes += weights * (kAccumulateBytes - value);
  }
  // What goes into a product is first cast to FP8.
  if (fp8) work.other_bytes = 3 * tokens * (direction == Direction::forward ? inputs : outputs);
  return work * copies;
}

Work matrices_work(const Matrices& matrices, double tokens, double undivided_tokens, double tp,
                   double copies, bool fp8, Direction direction) {
  using enum Matrix::Split;
  Work work;
  for (const Matrix& matrix : matrices) {
    work = work + product_work(matrix.split == none ? undivided_tokens : tokens,
                               matrix.inputs / (matrix.split == inputs ? tp : 1),
                               matrix.outputs / (matrix.split == outputs ? tp : 1), copies, fp8,
                               direction);
  }
  return work;
}

/// A fused kernel skips what the causal mask hides, and computes the scores again backwards. Plain
/// attention writes them all to memory, and masks, normalises and drops them there.
Work attention_work(const Transformer& model, const Slice& slice, Direction direction) {
  constexpr double kScoreBytes = 13;
  const bool is_forward = direction == Direction::forward;
  const double flops = slice.tokens * model.score_flops(slice.sequence) / slice.tp;
  if (slice.flash) return {.flash_flops = flops / 2 * (is_forward ? 1 : 2.5), .products = 1};
  const double scores = slice.tokens * slice.sequence * static_cast<double>(model.heads) / slice.tp;
  return {.bf16_flops = flops * (is_forward ? 1 : 2),
          .products = is_forward ? 2.0 : 4.0,
          .other_bytes = scores * kScoreBytes * (is_forward ? 1 : kBackwardBytes)};
}

}  // namespace

Work operator+(const Work& a, const Work& b) {
  return {a.flops + b.flops,
          a.bf16_flops + b.bf16_flops,
          a.flash_flops + b.flash_flops,
          a.operand_bytes + b.operand_bytes,
          a.products + b.products,
          a.other_bytes + b.other_bytes,
          a.routings + b.routings};
}

Work operator*(const Work& work, double times) {
  return {work.flops * times,         work.bf16_flops * times, work.flash_flops * times,
          work.operand_bytes * times, work.products * times,   work.other_bytes * times,
          work.routings * times};
}

LayerWork layer_work(const Transformer& model, const Slice& slice, bool has_experts,
                     Direction direction) {
  // Two norms read and write each value, and two residual sums read two and write one.
  constexpr double kPassesOverHidden = 10;
  const double bytes = kValueBytes * (direction == Direction::forward ? 1 : kBackwardBytes);
  const double activation_passes = model.gated ? 3 : 2;
  const double width = has_experts ? model.experts->shared_ffn : model.ffn;
  LayerWork work;
  work.projections = matrices_work(model.dense_part(has_experts), slice.tokens, slice.own_tokens(),
                                   slice.tp, 1, slice.fp8, direction);
  work.attention = attention_work(model, slice, direction);
  work.rest.other_bytes =
      bytes * (slice.own_tokens() * model.hidden * kPassesOverHidden +
               slice.tokens / slice.tp * (model.attention_width() + activation_passes * width));
  if (!has_experts) return work;

  const Transformer::Experts& experts = *model.experts;
  const double routed =
      slice.tokens / slice.tp * slice.etp * static_cast<double>(experts.top_k) * slice.imbalance;
  const double busy = std::min(static_cast<double>(experts.count) / slice.ep, routed);
  work.experts = matrices_work(model.feed_forward(experts.ffn), routed / busy, 0, slice.etp, busy,
                               slice.fp8, direction);
  // Tokens are copied into the order of their experts, and back.
  work.experts.other_bytes += routed * (bytes * activation_passes * experts.ffn / slice.etp +
                                        4 * kValueBytes * model.hidden);
  work.experts.routings = 1;
  return work;
}

Work embedding_work(const Transformer& model, const Slice& slice) {
  return {.other_bytes = 2 * kValueBytes * slice.tokens * model.hidden};
}

Work head_work(const Transformer& model, const Slice& slice, Direction direction) {
  constexpr double kLossBytes = 8;  // for each logit, which is read and written in FP32
  const double logits = model.vocabulary / slice.tp;
  Work head = product_work(slice.tokens, model.hidden, logits, 1, false, direction);
  std::swap(head.flops, head.bf16_flops);
  head.other_bytes = slice.tokens * logits * kLossBytes;
  const auto further = static_cast<double>(model.mtp_layers);
  return head * (1 + further) + product_work(slice.tokens, 2 * model.hidden,
                                             model.hidden / slice.tp, further, slice.fp8,
                                             direction);
}

}  // namespace weft
