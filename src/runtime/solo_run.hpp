// Times one collective that has the network to itself, by running its very steps.
#pragma once

#include <map>
#include <vector>

#include "scenario/scenario.hpp"
#include "workload/nccl/procedure.hpp"

namespace weft {

/// `job` cut down to one call of one of its collectives, on the same connections, and with so much
/// of its data.
Job excerpt_of(const Job& job, const Procedure& procedure, double share = 1);

/// How long each rank takes, launch included, if all begin together. Whole messages take turns at
/// the NICs, and nothing else holds them up. `network` is needed only between servers.
std::vector<Time> time_alone(const Graph& graph, const Job& job, const Procedure& procedure,
                             const IdealNetwork* network);

/// The times of the collectives that stay within a server and share its NVLink with nothing. They
/// always take the same, so their messages need not be simulated again and again.
class NvlinkTimes {
 public:
  explicit NvlinkTimes(const Scenario& scenario);

  /// By rank. Null for any other collective.
  const std::vector<Time>* find(const Procedure& procedure) const {
    const auto found = of_.find(&procedure);
    return found == of_.end() ? nullptr : found->second;
  }

 private:
  std::map<std::pair<const Job*, Procedure::Shape>, std::vector<Time>> by_shape_;
  std::map<const Procedure*, const std::vector<Time>*> of_;
};

}  // namespace weft
