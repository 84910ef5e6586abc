#include "flow/ways.hpp"

#include <algorithm>
#include <cmath>

#include "control/fec.hpp"
#include "topology/reduction_trees.hpp"

namespace weft {
namespace {

/// Switches that have converged and others that never do can pass a packet to and fro.
constexpr int kMostHops = 64;

/// One after the other.
Hazards in_series(const Hazards& first, const Hazards& second) {
  return {first.dead_end ? first.dead_end : second.dead_end, first.loss + second.loss,
          std::min(first.health, second.health), first.is_by_chance || second.is_by_chance};
}

/// Adds one of several ways that share the traffic. `all` starts without health.
void add_branch(Hazards& all, const Hazards& branch, double share) {
  if (!all.dead_end) all.dead_end = branch.dead_end;
  all.loss += branch.loss * share;
  all.health += branch.health * share;
  all.is_by_chance = all.is_by_chance || branch.is_by_chance;
}

}  // namespace

bool has_spread_traffic(const Scenario& scenario) {
  for (const Job& job : scenario.jobs) {
    for (const auto& nic : job.nics) {
      for (const auto& variant : scenario.switches.variants) {
        const Spreading spread = variant.config.routing.spread(nic->transport.takes_any_order);
        if (nic->transport.make_spray || spread != Spreading::none) return true;
      }
    }
  }
  return false;
}

void Ways::add(Resource resource, double bytes) {
  if (bytes == 0) return;
  if (resource >= sums_.size()) sums_.resize(resource + 1);
  if (sums_[resource] == 0) loaded_.push_back(resource);
  sums_[resource] += bytes;
}

std::vector<Use> Ways::take(double unit) {
  for (Fan* fan : loaded_fans_) {
    const double bytes = std::exchange(fan->bytes, 0);
    for (const Use& use : fan->uses) add(use.resource, use.share * bytes);
  }
  loaded_fans_.clear();
  std::vector<Use> uses;
  uses.reserve(loaded_.size());
  for (const Resource resource : loaded_) {
    uses.push_back({resource, std::exchange(sums_[resource], 0) / unit});
  }
  loaded_.clear();
  return uses;
}

Hazards Ways::add_reduced(const ConnectionId& id, double bytes) {
  std::vector<ReductionTrees::Hop> links =
      scenario_.jobs[id.job].trees->place({id.src, id.stream}).links;
  links.emplace_back(id.src, 0);
  Hazards hazards;
  for (const auto& [node, port] : links) {
    const Graph::End& end = graph_.ports(node)[port];
    hazards = in_series(hazards,
                        in_series(cross(node, port, bytes), cross(end.peer, end.peer_port, bytes)));
  }
  return hazards;
}

Hazards Ways::cross(NodeId node, PortId port, double bytes) {
  const PortIndex index = port_index(graph_, node, port);
  add(index, bytes);
  if (capacities_.bundle_of(index) != index) add(capacities_.bundle_of(index), bytes);
  return hazards_of(node, port);
}

Hazards Ways::add(const ConnectionId& id, double bytes) {
  if (id.src == id.dst) return add_reduced(id, bytes);
  const Job& job = scenario_.jobs[id.job];
  const NicConfig& sender = scenario_.nic_config(job, id.src);
  const Transport& transport = agreed_config(sender, scenario_.nic_config(job, id.dst)).transport;
  Sending sending{id.dst, scenario_.entropy_of(id.job, id.src, id.dst, id.stream)};
  if (transport.takes_any_order) {
    sending.mode = transport.make_spray ? Mode::by_sender : Mode::by_switches;
  }
  if (graph_.ports(id.src).size() == 1) return follow(id.src, 0, sending, bytes);
  Hazards all{.health = 0};
  for (const auto& [port, share] : share_among_planes(id, sending, sender)) {
    add_branch(all, follow(id.src, port, sending, bytes * share), share);
  }
  return all;
}

/// As a NIC does once its probes have found which planes answer.
std::vector<std::pair<PortId, double>> Ways::share_among_planes(const ConnectionId& id,
                                                                const Sending& sending,
                                                                const NicConfig& sender) {
  struct Plane {
    PortId port = 0;
    int merit = 0;
    double capacity = 0;
  };
  std::vector<Plane> planes;
  const std::span<const Graph::End> ports = graph_.ports(id.src);
  for (PortId port = 0; port < static_cast<PortId>(ports.size()); ++port) {
    if (!scenario_.routes->reaches(ports[port].peer, id.dst)) continue;
    const Hazards hazards = scenario_.faults.empty() ? Hazards{} : follow(id.src, port, sending, 0);
    const Avoidance* const drained = avoidance_[id.src];
    const bool is_avoided = drained != nullptr && drained->avoids(id.src, port, id.dst);
    planes.push_back({port, hazards.dead_end ? 0 : (is_avoided ? 1 : 2),
                      graph_.cable(ports[port]).rate.real() * std::max(hazards.health, 1e-6)});
  }
  std::rotate(planes.begin(), planes.begin() + pick(mix(sending.entropy), planes.size()),
              planes.end());
  const int best = std::ranges::max(planes, {}, &Plane::merit).merit;
  std::erase_if(planes, [best](const Plane& plane) { return plane.merit < best; });
  const Balancing balancing = sender.planes.balancing;
  if (sending.mode == Mode::in_order || balancing == Balancing::hash) planes.resize(1);
  std::vector<std::pair<PortId, double>> shares;
  double total = 0;
  for (const Plane& plane : planes) {
    total += shares.emplace_back(plane.port, balancing == Balancing::adaptive ? plane.capacity : 1)
                 .second;
  }
  for (auto& share : shares) share.second /= total;
  return shares;
}

Spreading Ways::spread_at(NodeId node, Mode mode) const {
  const Spreading spread = scenario_.switch_config(node).routing.spread(mode != Mode::in_order);
  return mode == Mode::by_sender && spread == Spreading::none ? Spreading::evenly : spread;
}

Hazards Ways::hazards_of(NodeId node, PortId port) const {
  const PortIndex index = port_index(graph_, node, port);
  if (capacities_.condition(index) == nullptr) return {};
  const Graph::End& end = graph_.ports(node)[port];
  Hazards hazards{.health = capacities_.capacity(index) / flow_rate(graph_.cable(end).rate)};
  if (hazards.health == 0) hazards.dead_end = end.link;
  const PortCondition& far = *capacities_.condition(port_index(graph_, end.peer, end.peer_port));
  hazards.loss = far.loss;
  if (far.ber > 0) {
    hazards.loss += 1 - std::pow(1 - codeword_odds(far.ber, far.burst).uncorrectable,
                                 codewords_under(scenario_.largest_frame, far.rate));
  }
  return hazards;
}

/// It blames one of the switch's dead links, if it has any.
Hazards Ways::no_route(NodeId node) const {
  for (PortId port = 0; port < graph_.ports(node).size(); ++port) {
    if (const Hazards hazards = hazards_of(node, port); hazards.dead_end) return hazards;
  }
  return {.dead_end = graph_.ports(node)[0].link, .health = 0};
}

Hazards Ways::follow(NodeId node, PortId port, const Sending& sending, double bytes) {
  Hazards hazards;
  for (int hop = 0; hop < kMostHops; ++hop) {
    hazards = in_series(hazards, cross(node, port, bytes));
    node = graph_.ports(node)[port].peer;
    if (hazards.dead_end || graph_.is_host(node)) return hazards;
    if (spread_at(node, sending.mode) != Spreading::none) {
      return in_series(hazards, spread(node, sending, bytes));
    }
    const NextHops& hops = choices_.next_hops(node, sending.to);
    if (hops.ports.empty()) break;
    port = choices_.choose(node, sending.to, sending.entropy, hops);
  }
  return in_series(hazards, no_route(node));
}

Hazards Ways::spread(NodeId node, const Sending& sending, double bytes) {
  Fan& fan = fan_from(node, sending);
  if (fan.bytes == 0 && bytes > 0) loaded_fans_.push_back(&fan);
  fan.bytes += bytes;
  if (fan.exits.empty()) return fan.hazards;
  Hazards last_hop{.health = 0};
  for (const auto& [exit, share] : fan.exits) {
    std::vector<PortId> ports = choices_.next_hops(exit, sending.to).ports;
    std::erase_if(ports, [&, node = exit](PortId port) { return hazards_of(node, port).dead_end; });
    if (ports.empty()) add_branch(last_hop, no_route(sending.to), share);
    for (const PortId port : ports) {
      const double part = share / static_cast<double>(ports.size());
      add(capacities_.bundle_of(port_index(graph_, exit, port)), bytes * part);
      add_branch(last_hop, hazards_of(exit, port), part);
    }
  }
  return in_series(fan.hazards, last_hop);
}

Ways::Fan& Ways::fan_from(NodeId node, const Sending& sending) {
  node = capacities_.representative(node);
  const std::uint32_t edge = choices_.edge_at(node, sending.to);
  const std::uint64_t key = mix(pair_key(node, edge), static_cast<std::uint64_t>(sending.mode));
  const auto [entry, is_new] = fans_.try_emplace(key);
  Fan& fan = entry->second;
  if (is_new) {
    fan.hazards = no_route(node);  // for a way that comes round to here again
    fan = make_fan(node, sending);
  }
  return fan;
}

Ways::Fan Ways::make_fan(NodeId node, const Sending& sending) {
  const NextHops& hops = choices_.next_hops(node, sending.to);
  const bool is_last =
      !hops.ports.empty() && graph_.is_host(graph_.ports(node)[hops.ports[0]].peer);
  if (is_last || hops.id == Routes::kAttached) return {{}, {{node, 1}}, {}};
  const Spreading spread = spread_at(node, sending.mode);
  struct Branch {
    const Fan* rest = nullptr;
    Hazards hazards;
    double weight = 0;
  };
  std::map<Resource, Branch> branches;
  double total = 0;
  double nominal = 0;
  double left = 0;
  for (std::size_t index = 0; index < hops.ports.size(); ++index) {
    const PortId port = hops.ports[index];
    const Graph::End& end = graph_.ports(node)[port];
    const PortIndex own = port_index(graph_, node, port);
    const Fan& rest = fan_from(end.peer, sending);
    const Hazards hazards = in_series(hazards_of(node, port), rest.hazards);
    const double rate = flow_rate(graph_.cable(end).rate);
    nominal += rate;
    left += rate * hazards.health;
    double weight = spread == Spreading::evenly ? 1 : capacities_.capacity(own);
    if (spread == Spreading::by_weight && !hops.weights.empty()) weight = hops.weights[index];
    // A sender learns which of its entropy values are lost or marked, and shuns them.
    if (sending.mode == Mode::by_sender) weight = hazards.dead_end ? 0 : rate * hazards.health;
    // A flow that meets a dead end times out, and so begins a new flowlet.
    if (weight == 0 || (spread == Spreading::in_flowlets && hazards.dead_end)) continue;
    const Resource bundle = capacities_.bundle_of(own);
    branches.try_emplace(bundle, Branch{&rest, hazards}).first->second.weight += weight;
    total += weight;
  }
  if (branches.empty()) return {{}, {}, no_route(node)};
  Fan fan;
  std::map<Resource, double> shares;
  for (const auto& [bundle, branch] : branches) {
    const double share = branch.weight / total;
    shares[bundle] += share;
    for (const Use& use : branch.rest->uses) shares[use.resource] += use.share * share;
    for (const auto& [exit, part] : branch.rest->exits) fan.exits[exit] += part * share;
    add_branch(fan.hazards, branch.hazards, share);
  }
  for (const auto& [resource, share] : shares) fan.uses.push_back({resource, share});
  fan.hazards.health = left / nominal;
  fan.hazards.is_by_chance =
      fan.hazards.is_by_chance || (spread == Spreading::in_flowlets && hops.ports.size() > 1);
  return fan;
}

}  // namespace weft
