// A training step in times and sizes, whether a job gives those directly or they follow from its
// model.
#pragma once

#include "workload/training/parallelism.hpp"

namespace weft {

/// So many equal collectives, one after the other.
struct GroupCall {
  Groups groups = Groups::tensor;
  Operation operation = Operation::all_reduce;
  Bytes size;
  std::uint32_t count = 1;
};

/// Its computation and its calls begin together, and what follows waits for them all. The calls of
/// one family take turns.
struct Phase {
  Time compute;
  std::vector<GroupCall> calls = {};
};
using Phases = std::vector<Phase>;

/// What a rank shares with one data-parallel group.
struct State {
  Bytes weights;
  Bytes gradients;
};
/// For the `data` groups, and for the `expert_data` groups.
using States = std::array<State, 2>;

enum class Sharding : std::uint8_t { none, zero1, zero2, zero3 };

struct Recipe {
  /// What one microbatch does in a layer, in the embedding or in the logits.
  struct Passes {
    Phases forward;
    Phases backward;
  };
  struct Block {
    std::size_t passes = 0;  ///< its place among the recipe's
    States states = {};
  };

  Parallelism shape;
  std::uint32_t microbatches = 1;
  std::vector<Passes> passes = {};
  std::vector<std::vector<Block>> chunks = {};  ///< chunk c belongs to stage c mod pp
  std::vector<Time> optimizer = {};             ///< by stage
  Bytes boundary = {};                          ///< what a rank hands to the next chunk, and back

  Sharding sharding = Sharding::none;
  Bytes bucket = {};  ///< gradients wait until there are so many
  bool reduces_each_microbatch = false;
  bool overlaps_gradients = true;
  bool overlaps_weights = false;  ///< their all-gathers run ahead of the passes that need them
  bool overlaps_sends = true;
  /// The families whose calls may be put together, with those of the next layers too. That changes
  /// no time, and nothing on the fabric, where their groups share NVLink.
  std::vector<bool> may_repeat = {};
};

}  // namespace weft
