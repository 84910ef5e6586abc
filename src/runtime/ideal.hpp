// The least times that messages need on the healthy, empty fabric.
#pragma once

#include "scenario/scenario.hpp"
#include "topology/path_costs.hpp"

namespace weft {

PathCosts make_path_costs(const Scenario& scenario);

/// The healthy fabric with nothing in the way, as one job's NICs would use it.
class EmptyFabric final : public IdealNetwork {
 public:
  EmptyFabric(const Scenario& scenario, const PathCosts& costs, const Job& job);

  Time one_way(HostId from, HostId to, Bytes size) const override;
  Time reply(HostId from, HostId to) const override;
  Bytes framed(Bytes size) const override { return framing_.on_wire(size); }
  HostId nic_of(HostId host) const override { return servers().nic_of(host); }
  Rate rate(HostId host) const override { return scenario_.graph.host_rate(host); }
  Time overlap(HostId host) const override;
  bool confirms_arrival() const override { return !datagrams_; }
  bool over_nvlink(HostId from, HostId to) const override {
    return servers().over_nvlink(from, to);
  }
  Time nvlink_occupancy(Bytes size) const override;

  /// The least time for which a connection is busy with these bytes, sent in so many bursts.
  Time connection(HostId from, HostId to, Bytes size, std::int64_t bursts) const;

 private:
  const Servers& servers() const { return scenario_.graph.servers(); }
  Time pipelines(HostId from, HostId to) const {
    return scenario_.nics[nic_of(from)].latency + scenario_.nics[nic_of(to)].latency;
  }
  std::int64_t links(HostId host) const { return std::ssize(scenario_.graph.nic_ports(host)); }

  const Scenario& scenario_;
  const PathCosts& costs_;
  std::int64_t queue_pairs_;
  bool datagrams_;
  /// In a mixed fleet, the most favourable of each.
  Framing framing_;
  Bytes least_mtu_;
  Bytes largest_frame_;
};

}  // namespace weft
