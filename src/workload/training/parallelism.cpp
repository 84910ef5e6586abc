#include "workload/training/parallelism.hpp"

#include <algorithm>

namespace weft {
namespace {

/// In parts that differ by one at most. The smaller are those of the first `takers`.
void deal(std::int64_t layers, const std::vector<std::int64_t*>& takers) {
  for (std::int64_t left = std::ssize(takers); std::int64_t * taker : takers) {
    *taker = layers / left--;
    layers -= *taker;
  }
}

}  // namespace

Parallelism::Shape Parallelism::shape_of(Groups groups) const {
  const Rank sharing = cp * dp / shard_groups;
  const bool is_split = ep_in_server > 1 && ep_in_server < ep;
  switch (groups) {
    case Groups::tensor:
      return {"tensor-parallel", tp, 1};
    case Groups::data:
      return {"data-parallel", sharing, tp};
    case Groups::expert:
      return {"expert-parallel", is_split ? 1 : ep, etp};
    case Groups::context:
      return {"context-parallel", cp, tp};
    case Groups::replica:
      return {"shard-replicas", shard_groups, tp * sharing};
    case Groups::expert_data:
      return {"expert-data-parallel", reduces_experts_apart ? stage_size() / (etp * ep) : 1,
              etp * ep};
    case Groups::expert_tensor:
      return {"expert-tensor-parallel", reduces_experts_apart ? etp : 1, 1};
    case Groups::expert_server:
      return {"experts-in-server", is_split ? ep_in_server : 1, etp};
    case Groups::expert_rail:
      return {"experts-across-servers", is_split ? ep / ep_in_server : 1, etp * ep_in_server};
  }
  return {};
}

std::vector<GroupFamily> Parallelism::families() const {
  std::vector<GroupFamily> all(static_cast<std::size_t>(Groups::expert) + 1);
  for (std::size_t index = 0; index <= static_cast<std::size_t>(Groups::expert_rail); ++index) {
    const Shape shape = shape_of(static_cast<Groups>(index));
    if (shape.size == 1) continue;
    all.resize(std::max(all.size(), index + 1));
    all[index] = GroupFamily::strided(shape.name, ranks(), shape.size, shape.stride);
  }
  return all;
}

bool shares_nvlink(const GroupFamily& family, std::span<const HostId> hosts,
                   const Servers& servers) {
  return std::ranges::all_of(family.groups, [&](const std::vector<Rank>& group) {
    return std::ranges::all_of(
        group, [&](Rank rank) { return servers.share_nvlink(hosts[rank], hosts[group[0]]); });
  });
}

std::vector<std::int64_t> spread_layers(std::int64_t layers, const Parallelism& shape,
                                        std::optional<std::int64_t> first,
                                        std::optional<std::int64_t> last) {
  std::vector<std::int64_t> stages(shape.pp);
  std::vector<std::int64_t*> takers;
  if (last) layers -= stages.back() = *last;
  if (first) layers -= stages.front() = *first;
  if (!last) takers.push_back(&stages.back());
  if (!first && shape.pp > 1) takers.push_back(&stages.front());
  for (Rank stage = shape.pp - 1; stage > 1; --stage) takers.push_back(&stages[stage - 1]);
  deal(layers, takers);

  std::vector<std::int64_t> chunks(std::size_t{shape.pp} * shape.vp);
  for (Rank stage = 0; stage < shape.pp; ++stage) {
    takers.clear();
    for (Rank chunk = 0; chunk < shape.vp; ++chunk) {
      takers.push_back(&chunks[std::size_t{chunk} * shape.pp + stage]);
    }
    if (stage > 0) std::ranges::reverse(takers);
    deal(stages[stage], takers);
  }
  return chunks;
}

}  // namespace weft
