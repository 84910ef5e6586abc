// Settles each connection's terms from the scenario.
#pragma once

#include <unordered_map>

#include "packet/nic/connection.hpp"
#include "scenario/scenario.hpp"
#include "topology/path_costs.hpp"

namespace weft {

class Connections final : public Directory {
 public:
  /// `address_all` has every packet say where its payload belongs, as a real header does.
  Connections(const Scenario& scenario, const PathCosts& costs, std::optional<JobId> traced_job,
              bool address_all);

  Agreement agree(const ConnectionId& id) const override;
  std::vector<PathPlan> paths(const ConnectionId& id, const Agreement& agreement) const override;
  std::uint32_t entropy(const ConnectionId& id) const override;

  const FabricFacts& fabric() const { return fabric_; }
  /// The congestion controls that have a part in switches, by `Packet::hook`.
  std::span<const CongestionScheme* const> hooks() const { return hooks_; }

 private:
  const Scenario& scenario_;
  const PathCosts& costs_;
  std::optional<JobId> traced_job_;
  bool address_all_;
  FabricFacts fabric_;
  std::optional<QueueBounds> queues_;  // if any job sprays
  std::vector<const CongestionScheme*> hooks_;
  std::unordered_map<const NicConfig*, std::uint8_t> hook_of_;
};

}  // namespace weft
