#include "workload/model/model.hpp"

#include <algorithm>
#include <cmath>

namespace weft {
namespace {

using Split = Matrix::Split;

/// That none of `draws` different picks among `all` is one of the `marked`.
double chance_to_miss(double all, double marked, std::int64_t draws) {
  double chance = 1;
  for (std::int64_t draw = 0; draw < draws && chance > 0; ++draw) {
    const double left = all - static_cast<double>(draw);
    chance *= left > marked ? 1 - marked / left : 0;
  }
  return chance;
}

/// That exactly `hits` of them are. This is the hypergeometric distribution.
double chance_to_hit(std::int64_t all, std::int64_t marked, std::int64_t draws, std::int64_t hits) {
  if (draws - hits > all - marked) return 0;
  const auto log_ways = [](std::int64_t among, std::int64_t chosen) {
    double sum = 0;
    for (std::int64_t one = 0; one < chosen; ++one) {
      sum += std::log(static_cast<double>(among - one) / static_cast<double>(one + 1));
    }
    return sum;
  };
  return std::exp(log_ways(marked, hits) + log_ways(all - marked, draws - hits) -
                  log_ways(all, draws));
}

}  // namespace

double weights_of(const Matrices& matrices, double tp) {
  double weights = 0;
  for (const Matrix& matrix : matrices) {
    weights += matrix.inputs * matrix.outputs / (matrix.split == Split::none ? 1 : tp);
  }
  return weights;
}

Matrices Transformer::attention() const {
  const auto all = static_cast<double>(heads);
  const Matrix output{all * value_size, hidden, Split::inputs};
  if (!latent) return {{hidden, attention_width() - output.inputs, Split::outputs}, output};
  const double query_from = latent->query_rank > 0 ? latent->query_rank : hidden;
  return {{hidden, latent->query_rank + latent->kv_rank + latent->rope_size},
          {query_from, all * key_size, Split::outputs},
          {latent->kv_rank, all * (key_size - latent->rope_size + value_size), Split::outputs},
          output};
}

Matrices Transformer::feed_forward(double width) const {
  if (width == 0) return {};
  return {{hidden, gated ? 2 * width : width, Split::outputs}, {width, hidden, Split::inputs}};
}

Matrices Transformer::dense_part(bool with_experts) const {
  Matrices all = attention();
  for (const Matrix& matrix : feed_forward(with_experts ? experts->shared_ffn : ffn)) {
    all.push_back(matrix);
  }
  if (with_experts) all.push_back({hidden, static_cast<double>(experts->count)});  // the router
  return all;
}

double Transformer::attention_width() const {
  return static_cast<double>(heads + kv_heads) * (key_size + value_size);
}

double Transformer::parameters() const {
  double all = vocabulary * hidden * (tied ? 1 : 2) + hidden;
  for (std::int64_t layer = 0; layer < layers(); ++layer) {
    const bool is_sparse = has_experts[static_cast<std::size_t>(layer)];
    all += weights_of(dense_part(is_sparse)) + 2 * hidden;  // with its two norms
    if (!is_sparse) continue;
    all += static_cast<double>(experts->count) * weights_of(feed_forward(experts->ffn));
  }
  return all;
}

double Transformer::score_flops(double sequence) const {
  return 2 * sequence * static_cast<double>(heads) * (key_size + value_size);
}

double Transformer::training_flops(double sequence) const {
  const auto further = static_cast<double>(mtp_layers);
  double weights = (1 + further) * vocabulary * hidden + further * 2 * hidden * hidden;
  for (const bool is_sparse : has_experts) {
    weights += weights_of(dense_part(is_sparse));
    if (!is_sparse) continue;
    weights += static_cast<double>(experts->top_k) * weights_of(feed_forward(experts->ffn));
  }
  return 3 * (2 * weights + static_cast<double>(has_experts.size()) * score_flops(sequence) / 2);
}

double Transformer::cached_values() const {
  return static_cast<double>(layers()) *
         (latent ? latent->kv_rank + latent->rope_size
                 : static_cast<double>(kv_heads) * (key_size + value_size));
}

double places_reached(const Transformer::Experts& experts, std::int64_t places) {
  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  const double open = real(experts.count) * real(experts.top_groups) / real(experts.groups);
  // A place holds some whole groups, or a part of one. Some of those are open to the token.
  const std::int64_t groups_held = std::max<std::int64_t>(experts.groups / places, 1);
  const double in_each = real(experts.count) / real(places) / real(groups_held);
  double missed = 0;
  for (std::int64_t hits = 0; hits <= std::min(groups_held, experts.top_groups); ++hits) {
    missed += chance_to_hit(experts.groups, groups_held, experts.top_groups, hits) *
              chance_to_miss(open, real(hits) * in_each, experts.top_k);
  }
  return real(places) * (1 - missed);
}

}  // namespace weft
