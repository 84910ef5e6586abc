#include "packet/fabric.hpp"

#include <algorithm>

#include "packet/cabling.hpp"

namespace weft {
namespace {

/// A switch that has routed around an outage and one that never does can pass a packet to and fro.
bool routes_may_loop(const Scenario& scenario) {
  const auto& switches = scenario.switches.variants;
  const auto is_static = [](const auto& variant) { return variant.config.routing.is_static; };
  return !scenario.faults.empty() && std::ranges::any_of(switches, is_static) &&
         !std::ranges::all_of(switches, is_static);
}

std::vector<const ReductionTrees*> trees_through(const Scenario& scenario, NodeId node) {
  std::vector<const ReductionTrees*> trees;
  for (std::size_t job = 0; job < scenario.jobs.size() && scenario.jobs[job].trees; ++job) {
    if (!scenario.jobs[job].trees->passes(node)) continue;
    trees.resize(job + 1);
    trees[job] = scenario.jobs[job].trees.get();
  }
  return trees;
}

}  // namespace

Fabric::Fabric(const Scenario& scenario, const Connections& directory,
               const std::function<NodeBinding(NodeId)>& bind)
    : nvlink_times_(scenario),
      nodes_(scenario.graph.nodes()),
      places_(nodes_.size()),
      first_switch_(scenario.graph.hosts()) {
  const Graph& graph = scenario.graph;
  const std::vector<int>& priorities = scenario.priorities;
  LaneOfPriority lane_of_priority{};
  for (std::size_t lane = 0; lane < priorities.size(); ++lane) {
    lane_of_priority.at(static_cast<std::size_t>(priorities[lane])) =
        static_cast<Lane>(lane * scenario.lanes_per_class);
  }
  for (HostId host = 0; host < graph.hosts(); ++host) {
    const NodeBinding binding = bind(host);
    if (binding.context == nullptr) continue;
    places_[host] = static_cast<std::uint32_t>(hosts_.size());
    ports_ += graph.ports(host).size();
    nodes_[host] = &hosts_.emplace_back(host, graph, set_up_ports(scenario, host, *binding.context),
                                        scenario.lanes(), lane_of_priority, directory,
                                        *binding.stats, *binding.context);
  }
  const bool may_loop = routes_may_loop(scenario);
  for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
    Context* const context = bind(node).context;
    if (context == nullptr) continue;
    const SwitchConfig& config = scenario.switch_config(node);
    SwitchSetup setup{node,
                      graph.hosts(),
                      config,
                      {},
                      scenario.lanes_per_class,
                      set_up_ports(scenario, node, *context),
                      scenario.routes,
                      directory.hooks(),
                      directory.fabric(),
                      scenario.largest_frame,
                      scenario.switch_seed(node),
                      may_loop,
                      trees_through(scenario, node)};
    for (const int priority : priorities) {
      setup.lanes.insert(setup.lanes.end(), scenario.lanes_per_class,
                         &config.classes.at(static_cast<std::size_t>(priority)));
    }
    places_[node] = static_cast<std::uint32_t>(switches_.size());
    ports_ += setup.ports.size();
    nodes_[node] = &switches_.emplace_back(setup, *context);
  }
  for (Switch& node : switches_) node.start();

  for (std::size_t id = 0; id < scenario.jobs.size(); ++id) {
    const Job& job = scenario.jobs[id];
    const std::vector<HostId>& members = job.workload->hosts();
    for (std::size_t rank = 0; rank < members.size(); ++rank) {
      if (!has(members[rank])) continue;
      host(members[rank]).runtime().add_rank(static_cast<JobId>(id), job, rank, &nvlink_times_);
    }
  }
}

std::vector<PortSetup> Fabric::set_up_ports(const Scenario& scenario, NodeId node,
                                            const Context& context) {
  const std::vector<PortTerms> terms = port_terms(scenario, node);
  std::vector<PortSetup> ports;
  for (const Graph::End& end : scenario.graph.ports(node)) {
    ports.push_back({end.peer, end.peer_port, context.inbox_of(end.peer),
                     &*port_terms_.insert(terms[ports.size()]).first});
  }
  return ports;
}

void Fabric::observe(NodeId id, Observer& observer) {
  ObservedNode& observed = observed_.try_emplace(id, node(id)).first->second;
  observed.add(observer);
  nodes_[id] = &observed;
}

}  // namespace weft
