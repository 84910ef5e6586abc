// One rank's collectives that were carried whole, and the records of their connections.
#pragma once

#include <vector>

#include "results/results.hpp"
#include "runtime/network.hpp"
#include "workload/nccl/procedure.hpp"

namespace weft {

class WholeCalls {
 public:
  /// `share` is under 1 for a call that the end of the run cut short.
  void add(const Procedure& procedure, Rank rank, Time start, Time end, Time alone, double share);

  /// Of an all-to-all among thousands, it lists only the first connections of the rank. Gives the
  /// bytes of the others.
  Bytes append_records(JobId job, std::uint32_t queue_pairs, Endpoint& endpoint,
                       std::vector<FlowRecord>& records) const;

 private:
  struct Tally {
    const Procedure* procedure = nullptr;
    Rank rank = 0;
    Time start;
    Time end = {};
    double calls = 0;
    Time taken = {};
    Time alone = {};
  };

  std::vector<Tally> tallies_;
};

}  // namespace weft
