#include "flow/flow_fabric.hpp"

#include <limits>

namespace weft {

FlowFabric::FlowFabric(const Scenario& scenario)
    : scenario_(scenario),
      costs_(make_path_costs(scenario)),
      capacities_(scenario, has_spread_traffic(scenario), solver_),
      ways_(scenario, capacities_) {
  for (const Job& job : scenario.jobs) empty_.emplace_back(scenario, costs_, job);
  if (scenario.manager() && scenario.manager()->rebalance != kNever) {
    peers_.resize(scenario.graph.hosts());
  }
}

Framing FlowFabric::framing(const ConnectionId& id) const {
  const Job& job = scenario_.jobs[id.job];
  Framing agreed = scenario_.nic_config(job, id.src).framing;
  agreed.mtu = std::min(agreed.mtu, scenario_.nic_config(job, id.dst).framing.mtu);
  return agreed;
}

const Retries& FlowFabric::retries(const ConnectionId& id) {
  const Job& job = scenario_.jobs[id.job];
  const NicConfig& sender = scenario_.nic_config(job, id.src);
  const Transport& transport = agreed_config(sender, scenario_.nic_config(job, id.dst)).transport;
  const auto known = retries_.find({&sender, &transport});
  if (known != retries_.end()) return known->second;
  const Time round_trip = (costs_.longest().of(sender.framing.frame()) + sender.latency * 2) * 2;
  return retries_
      .try_emplace({&sender, &transport}, sender, transport, round_trip,
                   scenario_.graph.total_rate(id.src))
      .first->second;
}

void FlowFabric::renew() {
  capacities_.apply_conditions();
  ways_.forget();
  ++epoch_;
}

Resource FlowFabric::meter(HostId host, HostId peer) {
  auto& peers = peers_[host];
  const auto known = std::ranges::find(peers, peer, &std::pair<HostId, Resource>::first);
  if (known != peers.end()) return known->second;
  return peers.emplace_back(peer, solver_.add_resource(std::numeric_limits<double>::infinity()))
      .second;
}

void FlowFabric::add(const ConnectionId& id, double bytes, double packets) {
  const Hazards hazards = ways_.add(id, bytes);
  if (!peers_.empty()) ways_.add(meter(id.src, id.dst), bytes);
  Footprint& all = building_;
  all.volume = std::max(all.volume, bytes);
  all.packets += packets;
  all.is_impaired = all.is_impaired || hazards.health < 1 || hazards.loss > 0;
  all.is_by_chance = all.is_by_chance || hazards.is_by_chance;
  if (hazards.dead_end) {
    if (!all.blockage) all.blockage = {id, *hazards.dead_end};
    ++all.blockage->connections;
  }
  if (all.connections++ == 0) all.first = id;
  if (hazards.loss == 0 || scenario_.jobs[id.job].datagrams) return;
  const double lost = packets * std::min(hazards.loss, 1.0);
  const double waiting = lost * retries(id).repair().real();
  all.losses = {all.losses.packets + lost, all.losses.picoseconds + waiting};
  if (waiting > worst_losses_.picoseconds) worst_losses_ = {lost, waiting};
}

void FlowFabric::add_nvlink(HostId from, HostId to, double bytes) {
  ways_.add(capacities_.nvlink_out(from), bytes);
  ways_.add(capacities_.nvlink_in(to), bytes);
  building_.nvlink_volume = std::max(building_.nvlink_volume, bytes);
}

Footprint FlowFabric::take_footprint(bool takes_turns) {
  Footprint footprint = std::exchange(building_, {});
  if (const auto worst = std::exchange(worst_losses_, {}); !takes_turns) footprint.losses = worst;
  if (footprint.connections == 0) footprint.volume = std::max(footprint.nvlink_volume, 1.0);
  footprint.uses = ways_.take(footprint.volume);
  return footprint;
}

}  // namespace weft
