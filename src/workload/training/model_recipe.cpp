#include "workload/training/model_recipe.hpp"

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

using Calls = std::vector<GroupCall>;

class RecipeWriter {
 public:
  RecipeWriter(const ModelSetup& setup, const Value& job)
      : setup_(setup),
        model_(setup.model),
        shape_(setup.shape),
        kernels_(setup.kernels),
        slice_(setup.slice()),
        job_(job),
        overlaps_(job["overlap"].boolean()) {}

  Recipe write() const {
    Recipe recipe{.shape = shape_,
                  .microbatches = static_cast<std::uint32_t>(setup_.microbatches()),
                  .passes = std::vector<Recipe::Passes>(kBlockKinds),
                  .optimizer = std::vector<Time>(shape_.pp),
                  .boundary = bytes(kValueBytes * slice_.tokens / slice_.tp * model_.hidden),
                  .sharding = setup_.sharding,
                  .bucket = job_["bucket"].value_or(usual_bucket()),
                  .reduces_each_microbatch = setup_.shards_gradients(),
                  .overlaps_gradients = overlaps_,
                  .overlaps_weights = job_["gather_overlap"].value_or(overlaps_)};
    for (const std::vector<BlockKind>& kinds : setup_.chunks()) {
      Time& optimizer = recipe.optimizer[recipe.chunks.size() % shape_.pp];
      std::vector<Recipe::Block>& chunk = recipe.chunks.emplace_back();
      for (const BlockKind kind : kinds) {
        const auto index = static_cast<std::size_t>(kind);
        if (recipe.passes[index].forward.empty()) recipe.passes[index] = passes_of(kind);
        chunk.push_back({index, states_of(kind)});
        optimizer = time_of_seconds(optimizer / 1_s + update_seconds(kind));
      }
    }
    return recipe;
  }

 private:
  /// A pass as it is put together. Computing that nothing runs beside is gathered in `alone`.
  struct Draft {
    Phases phases = {};
    double alone = 0;

    void flush() { phases.push_back({time_of_seconds(std::exchange(alone, 0))}); }
  };

  Bytes bytes(double size) const {
    if (size > limits::kMessageSize.real()) {
      refuse(job_.where(),
             "a message of its step would be past the limit of {}; use a smaller "
             "micro_batch, sequence or model",
             to_text(limits::kMessageSize));
    }
    return Bytes(std::llround(size));
  }

  Bytes usual_bucket() const {
    if (setup_.sharding == Sharding::zero3) return 0_B;
    return bytes(std::max(40e6, 1e6 * shape_.cp * shape_.dp) * setup_.gradient_bytes());
  }

  States states_of(BlockKind kind) const {
    const auto state = [this](double weights) {
      return State{bytes(weights * kValueBytes), bytes(weights * setup_.gradient_bytes())};
    };
    const auto [dense, experts] = setup_.weights_in(kind);
    return {state(dense), state(experts)};
  }

  /// The share of a buffer that a rank sends in an all-gather.
  double share_sent(Groups groups) const { return 1 - 1.0 / shape_.size_of(groups); }

  /// What computing loses while so many bytes of each of the block's weights are exchanged.
  double lost_to_replicas(BlockKind kind, double bytes_each) const {
    const auto [dense, experts] = setup_.weights_in(kind);
    const double sent =
        dense * share_sent(Groups::data) + experts * share_sent(Groups::expert_data);
    return overlaps_ ? kernels_.seconds_lost_to(sent * bytes_each) : 0;
  }

  /// Adam reads the gradient, reads and writes its own three values, and writes the weight. The
  /// gradient's norm takes one more reading.
  double update_seconds(BlockKind kind) const {
    constexpr double kUpdateBytes = 34;
    const auto [dense, experts] = setup_.weights_in(kind);
    const auto [dense_shards, expert_shards] = setup_.shards();
    const double own = dense / dense_shards + experts / expert_shards;
    const double gradient = setup_.shards_gradients() ? 0 : setup_.gradient_bytes();
    const double weight = setup_.sharding == Sharding::zero3 ? 0 : kValueBytes;
    return kernels_.seconds({.other_bytes = own * kUpdateBytes}) +
           lost_to_replicas(kind,
                            gradient + (setup_.sharding == Sharding::none ? gradient : weight));
  }

  Recipe::Passes passes_of(BlockKind kind) const {
    const double gathered = setup_.sharding == Sharding::zero3 ? kValueBytes : 0;
    const double reduced = setup_.shards_gradients() ? setup_.gradient_bytes() : 0;
    Draft forward{.alone = lost_to_replicas(kind, gathered)};
    Draft backward{.alone = lost_to_replicas(kind, gathered + reduced)};
    if (kind == BlockKind::embedding) {
      for (Draft* pass : {&forward, &backward}) {
        pass->alone += kernels_.seconds(embedding_work(model_, slice_));
      }
    } else if (kind == BlockKind::head) {
      forward.alone += kernels_.seconds(head_work(model_, slice_, Direction::forward));
      backward.alone += kernels_.seconds(head_work(model_, slice_, Direction::backward));
    } else {
      const bool has_experts = kind == BlockKind::expert_layer;
      add_layer(forward, has_experts, Direction::forward);
      if (setup_.recompute == Recompute::full) add_layer(backward, has_experts, Direction::forward);
      if (setup_.recompute == Recompute::selective) {
        backward.alone +=
            kernels_.seconds(layer_work(model_, slice_, has_experts, Direction::forward).attention);
      }
      add_layer(backward, has_experts, Direction::backward);
    }
    forward.flush();
    backward.flush();
    return {std::move(forward.phases), std::move(backward.phases)};
  }

  void add_layer(Draft& pass, bool has_experts, Direction direction) const {
    const LayerWork work = layer_work(model_, slice_, has_experts, direction);
    // Routed experts are not divided as the attention is.
    const std::uint32_t blocks = has_experts && model_.experts->shared_ffn == 0 ? 1 : 2;
    pass.alone += kernels_.seconds(work.rest);
    add_projections(pass, kernels_.seconds(work.projections), blocks, direction);
    add_attention(pass, kernels_.seconds(work.attention), direction);
    if (has_experts) add_experts(pass, kernels_.seconds(work.experts));
  }

  /// The calls run beside that `share` of the computation, and slow it down.
  void add_overlapped(Draft& pass, double seconds, double share, Calls calls) const {
    for (const GroupCall& call : calls) {
      const double sent = call.operation == Operation::send_receive ? 1
                          : call.operation == Operation::all_reduce ? 2 * share_sent(call.groups)
                                                                    : share_sent(call.groups);
      seconds += kernels_.seconds_lost_to(call.size.real() * call.count * sent);
    }
    pass.phases.push_back({time_of_seconds(seconds * share), std::move(calls)});
    pass.alone += seconds * (1 - share);
  }

  void add_projections(Draft& pass, double seconds, std::uint32_t blocks,
                       Direction direction) const {
    if (shape_.tp == 1) {
      pass.alone += seconds;
      return;
    }
    const auto call = [&](Operation operation) {
      return GroupCall{Groups::tensor, operation,
                       bytes(kValueBytes * slice_.tokens * model_.hidden), blocks};
    };
    Calls calls = {call(Operation::all_reduce)};
    if (setup_.sequence_parallel) {
      calls = {call(Operation::all_gather), call(Operation::reduce_scatter)};
    }
    // The weights' gradients need the inputs, of which each rank has kept only its own part.
    const bool gathers_again = setup_.sequence_parallel && direction == Direction::backward;
    if (setup_.tp_overlap) {
      if (gathers_again) calls[0].count *= 2;
      // A rank's own piece has nothing to wait for.
      return add_overlapped(pass, seconds, share_sent(Groups::tensor), std::move(calls));
    }
    pass.phases.push_back({{}, std::move(calls)});
    if (gathers_again) return add_overlapped(pass, seconds, 0.5, {call(Operation::all_gather)});
    pass.alone += seconds;
  }

  void add_attention(Draft& pass, double seconds, Direction direction) const {
    const bool is_forward = direction == Direction::forward;
    const auto kv_heads = static_cast<double>(model_.kv_heads);
    const double cache = kValueBytes * slice_.tokens * std::max(kv_heads / slice_.tp, 1.0) *
                         (model_.key_size + model_.value_size);
    const auto call = [this](Operation operation, double size, std::uint32_t count = 1) {
      return GroupCall{Groups::context, operation, bytes(size), count};
    };
    if (shape_.cp > 1 && setup_.context_exchange == ContextExchange::ring) {
      // Backwards, the gradients travel with the keys and values.
      return add_overlapped(
          pass, seconds, share_sent(Groups::context),
          {call(Operation::send_receive, is_forward ? cache : 2 * cache, shape_.cp - 1)});
    }
    pass.alone += seconds;
    if (shape_.cp == 1) return;
    if (setup_.context_exchange == ContextExchange::all_to_all) {
      const double all = kValueBytes * slice_.tokens * model_.attention_width() / slice_.tp;
      return pass.phases.push_back({{}, {call(Operation::all_to_all, all / 2, 2)}});
    }
    Calls calls = {call(Operation::all_gather, cache * shape_.cp)};
    if (!is_forward) calls.push_back(call(Operation::reduce_scatter, cache * shape_.cp));
    pass.phases.push_back({{}, std::move(calls)});
  }

  void add_experts(Draft& pass, double seconds) const {
    // In FP8, every 128 values of a token have a scale.
    constexpr double kFp8Bytes = 1 + 4.0 / 128;
    Calls dispatch = token_exchange(setup_.deep_ep && slice_.fp8 ? kFp8Bytes : kValueBytes, true);
    const Calls combine = token_exchange(kValueBytes, false);
    const auto call = [this](Operation operation) {
      const double routed = slice_.tokens / slice_.tp * slice_.etp * slice_.imbalance *
                            static_cast<double>(model_.experts->top_k);
      return Calls{{Groups::expert_tensor, operation, bytes(routed * model_.hidden * kValueBytes)}};
    };
    if (setup_.ep_overlap) {
      dispatch.insert(dispatch.end(), combine.begin(), combine.end());
      add_overlapped(pass, seconds + std::exchange(pass.alone, 0), 1, std::move(dispatch));
    } else {
      pass.flush();
      pass.phases.push_back({{}, std::move(dispatch)});
      pass.alone = seconds;
    }
    pass.phases.push_back({{}, call(Operation::all_gather)});
    pass.flush();
    pass.phases.push_back({{}, call(Operation::reduce_scatter)});
    if (!setup_.ep_overlap) pass.phases.push_back({{}, combine});
  }

  /// DeepEP sends a token once to each server, to the GPU in the sender's own place, which passes
  /// it on over NVLink as it arrives.
  Calls token_exchange(double value_bytes, bool to_experts) const {
    const Transformer::Experts& experts = *model_.experts;
    const double once = slice_.tokens / slice_.tp * model_.hidden * value_bytes;
    const double copies =
        setup_.deep_ep ? places_reached(experts, shape_.ep) : static_cast<double>(experts.top_k);
    const double busiest = setup_.imbalance;
    Calls calls;
    const Rank servers = shape_.size_of(Groups::expert_rail);
    if (servers == 1) {
      add_exchange(calls, Groups::expert, once * copies, busiest, to_experts);
      return calls;
    }
    const double of_server =
        (busiest + (shape_.ep_in_server - 1) * others_load(busiest, shape_.ep)) /
        shape_.ep_in_server;
    add_exchange(calls, Groups::expert_rail, once * places_reached(experts, servers), of_server,
                 to_experts);
    add_exchange(calls, Groups::expert_server, once * copies, busiest / of_server, to_experts);
    return calls;
  }

  static double others_load(double busiest, Rank ranks) {
    return std::max(ranks - busiest, 0.0) / (ranks - 1);
  }

  /// All ranks get as much as the less busy do, and then the group's first rank gets its excess.
  void add_exchange(Calls& calls, Groups groups, double size, double busiest,
                    bool to_experts) const {
    if (shape_.size_of(groups) == 1) return;
    const double others = others_load(busiest, shape_.size_of(groups));
    calls.push_back({groups, Operation::all_to_all, bytes(size * others)});
    calls.push_back({groups, to_experts ? Operation::gather : Operation::scatter,
                     bytes(size * std::max(busiest - others, 0.0))});
  }

  const ModelSetup& setup_;
  const Transformer& model_;
  const Parallelism& shape_;
  const Kernels& kernels_;
  Slice slice_;
  const Value& job_;
  bool overlaps_;
};

}  // namespace

Recipe model_recipe(const ModelSetup& setup, const Value& job) {
  return RecipeWriter(setup, job).write();
}

double product_efficiency(const ModelSetup& setup) {
  Work work;
  for (const Direction direction : {Direction::forward, Direction::backward}) {
    work = work + head_work(setup.model, setup.slice(), direction);
    for (const bool has_experts : setup.model.has_experts) {
      work = work + layer_work(setup.model, setup.slice(), has_experts, direction).all();
    }
  }
  return setup.kernels.efficiency(work);
}

}  // namespace weft
