#include "telemetry/nccl_tests/trimmed_ranks.hpp"

#include <algorithm>

namespace weft {
namespace {

/// The ratio of a row's two bandwidths grows with the ranks. This is how far the best row's busbw
/// lies above what so many ranks would give, in units of its rounding.
double busbw_excess(const NcclRun& run, const std::vector<NcclLogRow>& rows, std::size_t ranks) {
  constexpr double kRounding = 0.016;
  if (!run.is_named || rows.empty() || ranks < 2) return 0;
  const NcclLogRow& best = *std::ranges::max_element(rows, {}, &NcclLogRow::algbw_gbytes);
  return (best.measured.busbw_gbytes - best.algbw_gbytes * bus_factor(run.collective, ranks)) /
         kRounding;
}

}  // namespace

bool lacks_ranks(const ListedRanks& listed, const NcclRun& run,
                 const std::vector<NcclLogRow>& rows) {
  if (listed.empty()) return false;
  const bool is_known = std::ranges::count(nccl_collectives(), run.collective) > 0;
  return listed.rbegin()->first + 1 != listed.size() ||
         (is_known && run.collective != "hypercube" && busbw_excess(run, rows, listed.size()) > 2);
}

std::vector<NcclRun::Rank> restored_ranks(const ListedRanks& listed, const NcclRun& run,
                                          const std::vector<NcclLogRow>& rows) {
  constexpr std::size_t kMostRanks = 1 << 16;
  std::size_t gpus = 1;
  for (const auto& [number, rank] : listed) gpus = std::max<std::size_t>(gpus, rank.device + 1);
  std::map<std::size_t, std::string> servers;
  std::map<std::string, std::size_t> places;
  for (const auto& [number, rank] : listed) {
    if (rank.group != 0 || rank.device != number % gpus ||
        servers.try_emplace(number / gpus, rank.server).first->second != rank.server ||
        places.try_emplace(rank.server, number / gpus).first->second != number / gpus) {
      return {};
    }
  }
  // Within the first server, nothing shows how many GPUs it has.
  if (servers.rbegin()->first == 0) return {};
  const std::size_t least = (servers.rbegin()->first + 1) * gpus;
  std::size_t count = least;
  while (count < kMostRanks && busbw_excess(run, rows, count) > 1) count += gpus;
  if (count > least && busbw_excess(run, rows, count + gpus) > -1) return {};
  std::vector<NcclRun::Rank> ranks;
  for (std::size_t number = 0; number < count; ++number) {
    const auto server =
        servers.try_emplace(number / gpus, fmt::format("(server {})", number / gpus));
    ranks.push_back({server.first->second, static_cast<std::uint32_t>(number % gpus)});
  }
  return ranks;
}

}  // namespace weft
