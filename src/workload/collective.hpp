#pragma once

#include "workload/collective_data.hpp"
#include "workload/workload.hpp"

namespace weft {

/// A job in which every rank runs a schedule, where hosts share no servers. A `TaskJob` could run
/// it too, but this keeps less for each rank and has tighter bounds, which the largest fabrics
/// need.
class Collective final : public Workload {
 public:
  Collective(const CollectiveSpec& spec, std::unique_ptr<Schedule> schedule,
             std::vector<HostId> hosts, const Repetition& repetition);

  const std::vector<HostId>& hosts() const override { return hosts_; }
  std::unique_ptr<Program> program(std::size_t rank) const override;
  bool is_collective() const override { return true; }
  bool waits_for_arrivals() const override { return true; }
  Volume volume() const override;
  BandwidthBasis bandwidth_basis() const override { return {spec_.size, spec_.bus_factor()}; }
  void for_each_pair(const std::function<void(HostId, HostId)>& visit) const override;
  void for_each_message(const std::function<void(const Messages&)>& visit) const override;
  void for_each_burst(const std::function<void(const Burst&)>& visit) const override;
  Time ideal(const IdealNetwork& network) const override;

 private:
  class Member;

  CollectiveSpec spec_;
  std::unique_ptr<Schedule> schedule_;
  std::vector<HostId> hosts_;
  Repetition repetition_;
};

}  // namespace weft
