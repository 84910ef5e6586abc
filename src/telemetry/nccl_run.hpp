#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/units.hpp"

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
  std::vector<Rank> ranks;
  std::vector<Row> rows;
  std::string failure;  ///< what the program said as it failed
  Where failed_at;
  bool has_footer = false;
};

/// Bus bandwidth over algorithm bandwidth, as nccl-tests defines it.
inline double bus_factor(const std::string& collective, std::size_t ranks) {
  const double others = static_cast<double>(ranks - 1) / static_cast<double>(ranks);
  if (collective == "allreduce") return 2 * others;
  return collective == "broadcast" || collective == "reduce" || collective == "sendrecv" ? 1
                                                                                         : others;
}

inline const std::vector<std::string>& nccl_collectives() {
  static const std::vector<std::string> all = {
      "allreduce", "allgather", "reducescatter", "alltoall", "broadcast",
      "reduce",    "sendrecv",  "gather",        "scatter",  "hypercube"};
  return all;
}

}  // namespace weft
