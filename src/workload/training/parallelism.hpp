// How a training job's ranks form groups.
#pragma once

#include "workload/tasks/task_graph.hpp"

namespace weft {

/// The families of groups, in the order of a plan's.
enum class Groups : std::uint8_t {
  tensor,
  data,  ///< share a stage's weights, apart from its routed experts
  expert,
  context,
  replica,  ///< hold the same shard, where weights are sharded among only some of their replicas
  expert_data,
  expert_tensor,
  expert_server,  ///< the part of an expert group that shares NVLink
  expert_rail,    ///< those that have the same place in such parts
};

/// Ranks are numbered by their place in a tensor-parallel group, then in a context-parallel group,
/// then by replica and last by stage. For experts, a stage's ranks are numbered anew: by `etp`,
/// then by `ep`, and then by the experts' replica.
struct Parallelism {
  Rank tp = 1;
  Rank cp = 1;
  Rank dp = 1;
  Rank pp = 1;
  Rank vp = 1;  ///< chunks of layers in each stage
  Rank etp = 1;
  Rank ep = 1;
  Rank ep_in_server = 1;  ///< where tokens cross the fabric only once for each server
  Rank shard_groups = 1;
  bool reduces_experts_apart = false;

  Rank stage_size() const { return tp * cp * dp; }
  Rank ranks() const { return stage_size() * pp; }
  Rank size_of(Groups groups) const { return shape_of(groups).size; }
  /// A family whose groups have one rank is left empty.
  std::vector<GroupFamily> families() const;

 private:
  struct Shape {
    const char* name = nullptr;
    Rank size = 1;
    Rank stride = 1;
  };
  Shape shape_of(Groups groups) const;
};

/// Whether each of the family's groups keeps to one NVLink domain.
bool shares_nvlink(const GroupFamily& family, std::span<const HostId> hosts,
                   const Servers& servers);

/// The layers in each chunk, in the model's order: chunk c belongs to stage c mod pp. Where they do
/// not divide evenly, the two ends get fewer, as they also have the embedding and the logits.
/// `first` and `last` fix those of the outer stages.
std::vector<std::int64_t> spread_layers(std::int64_t layers, const Parallelism& shape,
                                        std::optional<std::int64_t> first = {},
                                        std::optional<std::int64_t> last = {});

}  // namespace weft
