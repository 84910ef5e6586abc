// The least time that one collective needs on the empty network, as waits between its ranks.
#pragma once

#include "workload/nccl/procedure.hpp"
#include "workload/workload.hpp"

namespace weft {

/// What bounds one rank's part in a collective.
struct MemberBound {
  /// That rank ends no sooner than this long after the start of this one.
  struct Wait {
    Rank rank = 0;
    Time time;
  };

  Time alone;      ///< from its start to its end, however early the others are
  Time receiving;  ///< from the first start of any rank to its end
  Time to_all;     ///< from its start to every rank's end, if the collective synchronizes them
  std::vector<Wait> holds_up;
  std::uint32_t waits = 0;  ///< how often the others' `holds_up` name it
  Bytes sent;               ///< by its NIC, with headers
  Bytes received;
};

/// For each rank of the communicator. Only the starts and the messages of the `senders` count,
/// which are in ascending order.
std::vector<MemberBound> bound_collective(const Procedure& procedure, const IdealNetwork& network,
                                          const std::vector<Rank>& senders);

}  // namespace weft
