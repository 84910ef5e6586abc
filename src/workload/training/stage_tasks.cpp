#include "workload/training/stage_tasks.hpp"

#include <algorithm>

#include "workload/training/pipeline_schedule.hpp"

namespace weft {
namespace {

using Block = Recipe::Block;
using TaskIds = std::vector<TaskId>;

constexpr std::array kStateGroups = {Groups::data, Groups::expert_data};

StepPart part_of(Groups groups) {
  if (groups == Groups::tensor || groups == Groups::expert_tensor) return StepPart::tp;
  if (groups == Groups::context) return StepPart::cp;
  const bool is_data =
      groups == Groups::data || groups == Groups::replica || groups == Groups::expert_data;
  return is_data ? StepPart::dp : StepPart::ep;
}

void add_states(States& sum, const States& more) {
  for (std::size_t index = 0; index < sum.size(); ++index) {
    sum.at(index).weights += more.at(index).weights;
    sum.at(index).gradients += more.at(index).gradients;
  }
}

/// Blocks in a row whose gradients are reduced together, and whose weights are gathered together.
struct Bucket {
  std::span<const Block> blocks;
  States states = {};
};

/// In the model's order. They fill from its end, as the gradients come.
std::vector<Bucket> buckets_of(std::span<const Block> chunk, Bytes least) {
  std::vector<Bucket> buckets;
  States states = {};
  for (std::size_t first = chunk.size(), end = first; first-- > 0;) {
    add_states(states, chunk[first].states);
    if (first > 0 && states[0].gradients + states[1].gradients < least) continue;
    buckets.push_back({chunk.subspan(first, end - first), std::exchange(states, {})});
    end = first;
  }
  std::ranges::reverse(buckets);
  return buckets;
}

class StageBuilder {
 public:
  StageBuilder(const Recipe& recipe, Rank stage)
      : recipe_(recipe), shape_(recipe.shape), stage_(stage) {
    for (Rank chunk = 0; chunk < shape_.vp; ++chunk) {
      buckets_.push_back(buckets_of(blocks_of(chunk), recipe.bucket));
      for (const Block& block : blocks_of(chunk)) add_states(all_states_, block.states);
    }
  }

  StageTasks build() && {
    then({}, StepPart::forward);
    pass_began_ = front_;
    const bool gathers_once =
        recipe_.sharding == Sharding::zero1 || recipe_.sharding == Sharding::zero2;
    if (gathers_once && recipe_.overlaps_weights) gather_ahead();
    for (const ChunkPass& pass : pipeline_schedule(shape_, stage_, recipe_.microbatches)) {
      add_pass(pass);
      ++pass_;
    }
    if (!recipe_.overlaps_gradients && !recipe_.reduces_each_microbatch) reduce(all_states_, true);
    start_reduction();
    wait_for(reductions_);
    then(Task::computation(recipe_.optimizer[stage_]), StepPart::optimizer);
    if (gathers_once && !recipe_.overlaps_weights) gather(all_states_, front_);
    tasks_.graph.seal();
    return std::move(tasks_);
  }

 private:
  /// Gradients that are ready to be reduced.
  struct Ready {
    States states;
    TaskIds after;
    bool is_final = false;
  };

  std::span<const Block> blocks_of(Rank chunk) const {
    return recipe_.chunks[std::size_t{chunk} * shape_.pp + stage_];
  }

  TaskId add(const Task& task, StepPart part, const TaskIds& after) {
    const TaskId id = tasks_.graph.add(task);
    tasks_.labels.push_back({part, pass_});
    for (const TaskId before : after) tasks_.graph.add_edge({before, id});
    return id;
  }
  void then(const Task& task, StepPart part) { front_ = {add(task, part, front_)}; }
  void wait_for(const TaskIds& more) { front_.insert(front_.end(), more.begin(), more.end()); }

  bool may_repeat(const GroupCall& call) const {
    const auto family = static_cast<std::size_t>(call.groups);
    return family < recipe_.may_repeat.size() && recipe_.may_repeat[family];
  }
  bool is_idle(const GroupCall& call) const {
    return shape_.size_of(call.groups) == 1 || call.size == 0_B;
  }

  /// Adds its last task to `ends`. Sealing the graph puts each family's tasks in a row.
  void add_call(const GroupCall& call, const TaskIds& after, TaskIds& ends) {
    if (is_idle(call)) return;
    Task task =
        Task::collective(call.operation, static_cast<std::uint32_t>(call.groups), call.size);
    if (may_repeat(call)) task.repeats = call.count;
    TaskId last = 0;
    for (std::uint32_t done = 0; done < call.count; done += task.repeats) {
      last = add(task, part_of(call.groups), after);
    }
    ends.push_back(last);
  }

  void add_phases(const Phases& phases, std::uint32_t layers, bool forwards) {
    for (const Phase& phase : phases) {
      TaskIds ends;
      if (phase.compute > Time{}) {
        ends.push_back(add(Task::computation(phase.compute * layers),
                           forwards ? StepPart::forward : StepPart::backward, front_));
      }
      for (GroupCall call : phase.calls) {
        call.count *= layers;
        add_call(call, front_, ends);
      }
      if (!ends.empty()) front_ = std::move(ends);
    }
  }

  bool may_join_layers(const Phases& phases) const {
    return !recipe_.may_repeat.empty() && std::ranges::all_of(phases, [this](const Phase& phase) {
      return std::ranges::all_of(
          phase.calls, [this](const GroupCall& call) { return is_idle(call) || may_repeat(call); });
    });
  }

  void add_blocks(std::span<const Block> blocks, bool forwards) {
    const auto passes_at = [&](std::size_t index) {
      return blocks[forwards ? index : blocks.size() - 1 - index].passes;
    };
    for (std::size_t index = 0; index < blocks.size();) {
      const Recipe::Passes& passes = recipe_.passes[passes_at(index)];
      const Phases& phases = forwards ? passes.forward : passes.backward;
      std::size_t end = index + 1;
      if (may_join_layers(phases)) {
        while (end < blocks.size() && passes_at(end) == passes_at(index)) ++end;
      }
      add_phases(phases, static_cast<std::uint32_t>(end - index), forwards);
      index = end;
    }
  }

  /// With several chunks, two stages may send each other both kinds of message.
  Task message(Task::Kind kind, bool forwards) const {
    const bool to_later = forwards == (kind == Task::Kind::send);
    return Task::message(kind,
                         to_later ? shape_.stage_size() : shape_.ranks() - shape_.stage_size(),
                         shape_.vp > 1 && !forwards ? 1 : 0, recipe_.boundary);
  }

  void add_pass(const ChunkPass& pass) {
    const bool is_first = stage_ == 0 && pass.chunk == 0;
    const bool is_last = stage_ + 1 == shape_.pp && pass.chunk + 1 == shape_.vp;
    if (!(pass.forwards ? is_first : is_last)) {
      const bool is_outer = stage_ == (pass.forwards ? 0 : shape_.pp - 1);
      Task receive = message(Task::Kind::receive, pass.forwards);
      receive.turn = received_.at(pass.forwards ? 0 : 1)++;
      receive.turns = recipe_.microbatches * (shape_.vp - (is_outer ? 1 : 0));
      then(receive, StepPart::pp);
    }
    add_chunk(pass);
    if (pass.forwards ? is_last : is_first) return;
    const TaskId send = add(message(Task::Kind::send, pass.forwards), StepPart::pp, front_);
    if (!recipe_.overlaps_sends) front_ = {send};
  }

  void add_chunk(const ChunkPass& pass) {
    const bool is_final = pass.microbatch + 1 == recipe_.microbatches;
    const bool reduces = !pass.forwards && (recipe_.reduces_each_microbatch ||
                                            (is_final && recipe_.overlaps_gradients));
    const bool awaits_weights = pass.forwards && pass.microbatch == 0 && !gathers_.empty();
    const bool gathers = recipe_.sharding == Sharding::zero3;
    if (!reduces && !awaits_weights && !gathers) {
      return add_blocks(blocks_of(pass.chunk), pass.forwards);
    }
    const std::vector<Bucket>& buckets = buckets_[pass.chunk];
    for (std::size_t turn = 0; turn < buckets.size(); ++turn) {
      const Bucket& bucket = buckets[pass.forwards ? turn : buckets.size() - 1 - turn];
      if (awaits_weights) wait_for(gathers_[pass.chunk][turn]);
      if (gathers) {
        // FSDP asks for a layer's weights when the one before it begins, ahead of its gradients.
        wait_for(gather(bucket.states, recipe_.overlaps_weights ? pass_began_ : front_));
        pass_began_ = front_;
      }
      start_reduction();
      add_blocks(bucket.blocks, pass.forwards);
      if (reduces) reduce(bucket.states, is_final);
    }
  }

  TaskIds gather(const States& states, const TaskIds& after) {
    TaskIds ends;
    for (std::size_t index = 0; index < states.size(); ++index) {
      add_call({kStateGroups.at(index), Operation::all_gather, states.at(index).weights}, after,
               ends);
    }
    return ends;
  }

  /// The last step's update reaches the replicas while this one's first microbatch goes forwards.
  void gather_ahead() {
    for (const std::vector<Bucket>& buckets : buckets_) {
      std::vector<TaskIds>& of_chunk = gathers_.emplace_back();
      for (const Bucket& bucket : buckets) of_chunk.push_back(gather(bucket.states, front_));
    }
  }

  void reduce(const States& states, bool is_final) {
    ready_ = {states, front_, is_final};
    const bool prefetches = recipe_.sharding == Sharding::zero3 && recipe_.overlaps_weights;
    if (prefetches && recipe_.overlaps_gradients) return;
    start_reduction();
    if (!recipe_.overlaps_gradients) wait_for(std::exchange(reductions_, {}));
  }

  void start_reduction() {
    if (!ready_) return;
    const auto [states, after, is_final] = *std::exchange(ready_, std::nullopt);
    const Operation operation =
        recipe_.sharding == Sharding::none ? Operation::all_reduce : Operation::reduce_scatter;
    TaskIds ends;
    add_call({Groups::data, operation, states[0].gradients}, after, ends);
    if (is_final) {
      const Bytes shard = states[0].gradients / shape_.size_of(Groups::data);
      add_call({Groups::replica, Operation::all_reduce, shard},
               TaskIds(ends.empty() ? after : ends), ends);
    }
    add_call({Groups::expert_data, operation, states[1].gradients}, after, ends);
    reductions_.insert(reductions_.end(), ends.begin(), ends.end());
  }

  const Recipe& recipe_;
  const Parallelism& shape_;
  Rank stage_;
  std::vector<std::vector<Bucket>> buckets_;  // by chunk
  States all_states_ = {};

  StageTasks tasks_;
  std::uint32_t pass_ = 0;
  TaskIds front_;                              // what the stage's next task waits for
  TaskIds pass_began_;                         // what its latest bucket did
  std::vector<std::vector<TaskIds>> gathers_;  // by chunk and bucket
  std::optional<Ready> ready_;
  TaskIds reductions_;
  std::array<std::uint32_t, 2> received_ = {};  // forwards and backwards
};

}  // namespace

StageTasks stage_tasks(const Recipe& recipe, Rank stage) {
  return StageBuilder(recipe, stage).build();
}

}  // namespace weft
