#include "control/manager_driver.hpp"

#include "core/archive.hpp"
#include "core/limits.hpp"
#include "topology/routes.hpp"

namespace weft {

ManagerDriver::ManagerDriver(ControlState& state, const Rerouter& links, ControlledFabric& fabric,
                             Processes* processes)
    : state_(state),
      links_(links),
      fabric_(fabric),
      processes_(processes),
      latest_(plan_.managed_tables) {
  if (!plan_.manager) return;
  manager_.emplace(plan_.graph, *plan_.manager, plan_.lanes_per_class);
  next_poll_ = plan_.manager->rebalance;
}

Time ManagerDriver::next_action(Time idle_until) {
  if (!manager_) return kNever;
  const Time change = pending_.empty() ? kNever : pending_.front().at;
  if (std::exchange(just_polled_, false)) {
    const Time period = plan_.manager->rebalance;
    next_poll_ =
        period * (std::min({idle_until, change, limits::kHorizon}).count() / period.count() + 1);
  }
  return std::min(change, next_poll_);
}

void ManagerDriver::advance(Time now, bool links_changed) {
  if (manager_ && links_changed) {
    publish(manager_->sweep(links_.capacity(now), latest_.get()).tables, now);
  }
  if (now == next_poll_) poll(now);
  for (; !pending_.empty() && pending_.front().at <= now; pending_.pop_front()) {
    for (const NodeId node : pending_.front().switches) {
      if (links_.takes_routes(node)) fabric_.install(node, pending_.front().routes);
    }
    ++state_.table_updates;
  }
}

void ManagerDriver::publish(PortTables tables, Time now) {
  Update update{now + plan_.manager->reaction, std::make_shared<const Routes>(plan_.graph, tables)};
  for (NodeId node = plan_.graph.hosts(); node < plan_.graph.nodes(); ++node) {
    if (links_.takes_routes(node)) update.switches.push_back(node);
  }
  pending_.push_back(std::move(update));
  latest_ = std::make_shared<const PortTables>(std::move(tables));
}

void ManagerDriver::poll(Time now) {
  just_polled_ = true;
  const bool busy = has_busy_link();
  const Demands demands = sample_demands();
  if (!busy || !pending_.empty()) return;
  if (std::optional<PortTables> better =
          manager_->rebalance(links_.capacity(now), *latest_, demands)) {
    publish(std::move(*better), now);
  }
}

bool ManagerDriver::has_busy_link() {
  const Graph& graph = plan_.graph;
  const ManagerSettings& settings = *plan_.manager;
  sent_by_port_.resize(2 * graph.links().size());
  bool busy = false;
  auto before = sent_by_port_.begin();
  for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
    for (std::size_t index = 0; fabric_.holds(node) && index < graph.ports(node).size(); ++index) {
      const auto [total, rate] = fabric_.port_load(node, static_cast<PortId>(index));
      const Bytes sent = total - std::exchange(*before++, total);
      busy = busy || (!graph.is_host(graph.ports(node)[index].peer) &&
                      wire_time(sent, rate) / settings.rebalance > settings.busy_share);
    }
  }
  return !all_gather(processes_, std::vector<char>(busy ? 1 : 0)).empty();
}

/// A flow that congestion holds back would send more if it could, so each host counts as one whole
/// link, shared out by what it sent where.
Demands ManagerDriver::sample_demands() {
  std::vector<std::tuple<HostId, HostId, double>> shares;
  sent_by_connection_.resize(plan_.graph.hosts());
  for (HostId host = 0; host < plan_.graph.hosts(); ++host) {
    if (!fabric_.holds(host)) continue;
    const auto loads = fabric_.connection_loads(host);
    std::vector<Bytes>& before = sent_by_connection_[host];
    before.resize(loads.size());
    std::map<HostId, Bytes> by_peer;
    Bytes total;
    for (std::size_t index = 0; index < loads.size(); ++index) {
      const Bytes sent = loads[index].sent - std::exchange(before[index], loads[index].sent);
      if (sent > 0_B) by_peer[loads[index].peer] += sent;
      total += sent;
    }
    for (const auto& [peer, sent] : by_peer) shares.emplace_back(host, peer, sent / total);
  }
  shares = all_gather(processes_, std::move(shares));
  std::ranges::sort(shares);
  Demands demands;
  for (const auto& [host, peer, share] : shares) demands[peer].emplace_back(host, share);
  return demands;
}

}  // namespace weft
