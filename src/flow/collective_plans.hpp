// A collective as the flow engine moves it: its footprint and its time alone.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "flow/flow_fabric.hpp"
#include "workload/nccl/procedure.hpp"

namespace weft {

struct CollectivePlan {
  std::shared_ptr<const Footprint> footprint;
  Time alone;  ///< with its launch
  Time tail;   ///< the part of that which is latency, and which slower links do not stretch
  std::uint64_t epoch = 0;
};

class CollectivePlans {
 public:
  /// A run of so many `packets` can afford to follow the steps of so many collectives.
  CollectivePlans(FlowFabric& fabric, double packets);

  /// For the links and routes of the moment.
  const CollectivePlan& of(JobId job, const Procedure& procedure);

 private:
  /// With how long it keeps the busiest NIC, NVLink or channel of the healthy servers occupied.
  std::pair<Footprint, Time> find_footprint(JobId job, const Procedure& procedure);
  Time find_time_alone(JobId job, const Procedure& procedure);

  FlowFabric& fabric_;
  double messages_left_;
  std::unordered_map<const Procedure*, CollectivePlan> plans_;
  /// How much longer than its bound each shape takes.
  std::map<std::pair<JobId, Procedure::Shape>, double> stretches_;
};

}  // namespace weft
