// NCCL's schedules. Each refers to its layout, which must outlive it.
#pragma once

#include "workload/collective_data.hpp"
#include "workload/nccl/layout.hpp"

namespace weft {

/// How a collective's data is cut up.
struct Cutting {
  std::uint32_t channels = 1;
  Bytes chunk;
  std::int64_t slices = 1;   ///< messages in a chunk; only rings have more than one
  bool skips_empty = false;  ///< whether a chain's channel leaves out the chunks that it lacks
  double hop_share = 1;      ///< of a ring
};

/// All-reduce, all-gather and reduce-scatter.
std::unique_ptr<Schedule> nccl_ring(const Layout& layout, const CollectiveSpec& spec, Cutting cut);
/// Broadcast and reduce, along the ring.
std::unique_ptr<Schedule> nccl_chain(const Layout& layout, const CollectiveSpec& spec, Cutting cut);
/// All-reduce.
std::unique_ptr<Schedule> nccl_tree(const Layout& layout, const CollectiveSpec& spec, Cutting cut);
/// How the heads of the servers add up their shares.
enum class Across : std::uint8_t { nothing, tree, switches };
/// All-reduce, and within one server all-gather and reduce-scatter too.
std::unique_ptr<Schedule> nccl_headed(const Layout& layout, const CollectiveSpec& spec, Cutting cut,
                                      Across across);
/// All-gather and reduce-scatter, in parallel aggregated trees.
std::unique_ptr<Schedule> nccl_pat(const CollectiveSpec& spec, Cutting cut);
/// All-to-all, gather and scatter, as sends and receives.
std::unique_ptr<Schedule> nccl_exchange(const CollectiveSpec& spec, Cutting cut);
/// Send-receive.
std::unique_ptr<Schedule> nccl_shift(const CollectiveSpec& spec, Cutting cut);

}  // namespace weft
