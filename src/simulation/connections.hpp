#pragma once

#include "nic/connection.hpp"
#include "scenario/scenario.hpp"
#include "topology/path_costs.hpp"

namespace weft {

/// Settles each connection's terms from the scenario.
class Connections final : public Directory {
 public:
  Connections(const Scenario& scenario, const PathCosts& costs, std::optional<JobId> traced_job)
      : scenario_(scenario), costs_(costs), traced_job_(traced_job) {}

  Agreement agree(const ConnectionId& id) const override;
  std::vector<PathPlan> paths(const ConnectionId& id) const override;
  std::uint32_t entropy(const ConnectionId& id) const override;

 private:
  const Scenario& scenario_;
  const PathCosts& costs_;
  std::optional<JobId> traced_job_;
};

PathCosts make_path_costs(const Scenario& scenario);

}  // namespace weft
