// The results of nccl-tests, and its names for the collectives.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/spelling.hpp"
#include "core/units.hpp"
#include "workload/collective_data.hpp"

namespace weft {

/// One run of an nccl-tests program, as its log tells it.
struct NcclRun {
  struct Rank {
    std::string server;  ///< empty where the log names none
    std::uint32_t device = 0;
    std::uint32_t group = 0;  ///< of NCCL_TESTS_SPLIT
  };
  /// The out-of-place half.
  struct Row {
    Bytes size;
    double time_us = 0;
    double busbw_gbytes = 0;
    bool is_wrong = false;  ///< the test found wrong values in either half
  };

  Where where;
  std::string collective;  ///< such as "allreduce"; empty where neither name nor rows tell
  /// Where the log does not name its test: what else its rows would fit.
  std::vector<std::string> alternatives;
  bool is_named = false;
  std::string gpu;
  std::uint32_t gpus_per_process = 1;  ///< nThread times nGpus
  /// The NCCL_* settings that the log shows, such as NCCL_ALGO.
  std::map<std::string, std::string> environment;
  std::vector<Rank> ranks;
  std::vector<Row> rows;
  std::string failure;  ///< what the program said as it failed
  Where failed_at;
  bool has_footer = false;
};

/// In any letter case.
inline std::optional<Operation> nccl_operation(std::string_view name) {
  for (std::size_t index = 0; index < kNcclNames.size(); ++index) {
    if (same_name(kNcclNames.at(index), name)) return static_cast<Operation>(index);
  }
  return std::nullopt;
}

/// For a test by its name. The one that weft does not run, hypercube, is an all-gather.
inline double bus_factor(std::string_view test, std::size_t ranks) {
  return CollectiveSpec{
      nccl_operation(test).value_or(Operation::all_gather), static_cast<Rank>(ranks), {}}
      .bus_factor();
}

inline const std::vector<std::string>& nccl_collectives() {
  static const std::vector<std::string> all = {
      "allreduce", "allgather", "reducescatter", "alltoall", "broadcast",
      "reduce",    "sendrecv",  "gather",        "scatter",  "hypercube"};
  return all;
}

}  // namespace weft
