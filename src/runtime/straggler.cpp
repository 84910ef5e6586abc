#include "runtime/straggler.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "control/event_log.hpp"
#include "core/archive.hpp"
#include "scenario/changes.hpp"

namespace weft {
namespace {

/// A delay counts if it is more than one part in so many of the job's time.
constexpr std::int64_t kFairShare = 50;
constexpr Time kLeastDelay = 1_us;

/// How much longer than ideal some connections had data outstanding.
struct Excess {
  Time total;
  std::int64_t connections = 0;

  void add(Time excess) {
    total += excess;
    ++connections;
  }
  Time mean() const { return connections == 0 ? Time{} : total / connections; }
};

struct Lag {
  Time computing;
  Excess sending;
  Excess receiving;
  bool is_suspect = false;  ///< a fault lies on it, or may lie on its paths

  /// A bad host link shows in both directions, and so tells its rank from that rank's peers. Of
  /// the two ends of one slow connection, the sender is named.
  Time score() const { return computing * 3 + sending.mean() * 2 + receiving.mean(); }
  Time delay() const { return computing + std::max(sending.mean(), receiving.mean()); }
};

void set_delay(Straggler& straggler, Time delay, std::size_t ranks) {
  straggler.delay = std::max(delay, Time{});
  straggler.gpu_us_lost = in_us(straggler.delay) * static_cast<double>(ranks - 1);
}

/// A long path keeps a connection busy even when each message is on time, and a backlog makes many
/// messages late at once. Only what shows in both ways counts.
Time excess_of(const FlowResult& flow, Time end) {
  const FlowRecord& record = flow.record;
  if (!flow.completed()) return std::max(end - record.start - flow.ideal, Time{});
  const double late =
      record.message_picos - flow.ideal_message.real() * static_cast<double>(record.messages);
  return Time(std::llround(std::max(std::min(late, (record.active - flow.ideal).real()), 0.0)));
}

/// The part of that which its slowest message shows alone.
Time peak_excess_of(const FlowResult& flow, Time end) {
  return std::clamp(flow.record.slowest_message - flow.ideal_message, Time{}, excess_of(flow, end));
}

/// Of the links on a connection's shortest paths, the one that lost most, or else the one that was
/// occupied longest. Being paused by a switch is a symptom, so only a host's pauses count.
std::pair<NodeId, PortId> worst_link(const Scenario& scenario, const FlowRecord& flow,
                                     std::span<const PortResult> ports) {
  const Graph& graph = scenario.graph;
  std::pair<NodeId, PortId> worst;
  std::pair<std::int64_t, Time> worst_load(-1, Time{});
  std::vector<NodeId> open = {flow.src};
  std::set<NodeId> seen;
  // Flows count neither losses nor the time that a fault adds.
  std::set<LinkId> faulty;
  for (const Fault& fault : scenario.faults) {
    if (scenario.engine == EngineKind::flow) faulty.insert(fault.links.begin(), fault.links.end());
  }
  const auto follow = [&](NodeId node, PortId port) {
    const Graph::End& end = graph.ports(node)[port];
    const PortResult& own = ports[port_index(graph, node, port)];
    const PortResult& far = ports[port_index(graph, end.peer, end.peer_port)];
    const std::pair load(far.faults.lost_packets + (faulty.contains(end.link) ? 1 : 0),
                         wire_time(own.counters.tx_bytes, graph.cable(end).rate) +
                             own.faults.slowed +
                             (graph.is_host(end.peer) ? own.counters.paused_time : Time{}));
    if (load > worst_load) std::tie(worst_load, worst) = std::pair(load, std::pair(node, port));
    if (!graph.is_host(end.peer) && seen.insert(end.peer).second) open.push_back(end.peer);
  };
  const Routes& routes = *scenario.routes;
  while (!open.empty()) {
    const NodeId node = open.back();
    open.pop_back();
    const Routes::SetId set = graph.is_host(node)
                                  ? Routes::kNoRoute
                                  : routes.table(node)[routes.edge_of_host()[flow.dst]];
    if (set > Routes::kAttached) {
      for (const PortId port : routes.sets(node)[set].ports) follow(node, port);
      continue;
    }
    for (std::size_t port = 0; port < graph.ports(node).size(); ++port) {
      const NodeId peer = graph.ports(node)[port].peer;
      if (graph.is_host(node) ? routes.reaches(peer, flow.dst) : peer == flow.dst) {
        follow(node, static_cast<PortId>(port));
      }
    }
  }
  return worst;
}

/// How far the worst rank is behind the better quarter, if that is a fair share of the job's time
/// or far outside the ranks' usual spread. Else 0.
Time lead_of(const Lag& worst, const std::vector<Lag>& lags, Time job_time) {
  std::vector<Time> delays(lags.size());
  std::ranges::transform(lags, delays.begin(), &Lag::delay);
  std::ranges::sort(delays);
  const auto quantile = [&](double share) {
    return delays[static_cast<std::size_t>(nearest_rank(share, std::ssize(delays)))];
  };
  const Time lead = worst.delay() - quantile(0.25);
  const bool is_outlier = lead > kLeastDelay && lead > (quantile(0.9) - quantile(0.1)) * 10;
  return lead > job_time / kFairShare || is_outlier ? lead : Time{};
}

/// The hosts on which faults lie, each with the sending end of its link that suffers.
struct FaultSites {
  std::map<HostId, std::pair<NodeId, PortId>> hosts;
  bool in_fabric = false;  ///< some fault lies between switches
};

FaultSites fault_sites(const Scenario& scenario, Time end) {
  const Graph& graph = scenario.graph;
  FaultSites sites;
  const auto add = [&](HostId host, PortId port, bool inwards) {
    const Graph::End& far = graph.ports(host)[port];
    sites.hosts[host] = inwards ? std::pair(far.peer, far.peer_port) : std::pair(host, port);
  };
  for (const Fault& fault : scenario.faults) {
    if (fault.at >= end) continue;
    if (fault.host) {
      add(*fault.host, 0, fault.intake < 1);
      continue;
    }
    sites.in_fabric = sites.in_fabric || fault.maintained;
    for (const LinkId id : fault.links) {
      const NodeId lower = std::min(graph.links()[id].a, graph.links()[id].b);
      if (graph.is_host(lower)) {
        add(lower, graph.port_of(lower, id), fault.only_from.value_or(lower) != lower);
      } else {
        sites.in_fabric = true;
      }
    }
  }
  return sites;
}

/// The rank that lags most. Its delay is 0 if it does not stand out but has a fault of its own.
std::optional<Straggler> suspect_by(Time (*excess)(const FlowResult&, Time),
                                    const Scenario& scenario, const Job& job,
                                    const JobResult& result, std::span<const RankRecord> ranks,
                                    std::span<const PortResult> ports) {
  const std::vector<HostId>& hosts = job.workload->hosts();
  const Servers& servers = scenario.graph.servers();
  const Time end = result.start + result.time;
  const FaultSites sites = fault_sites(scenario, end);
  if (sites.hosts.empty() && !sites.in_fabric) return std::nullopt;
  std::unordered_map<HostId, std::size_t> rank_of;
  std::vector<Lag> lags(hosts.size());
  for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
    rank_of[hosts[rank]] = rank;
    lags[rank].computing = ranks[rank].held_back;
    lags[rank].is_suspect = sites.in_fabric || sites.hosts.contains(hosts[rank]);
  }
  const auto crosses_fabric = [&](const FlowRecord& flow) {
    return !servers.share_nvlink(flow.src, flow.dst);
  };
  for (const FlowResult& flow : result.flows) {
    if (!crosses_fabric(flow.record)) continue;
    lags[rank_of[flow.record.src]].sending.add(excess(flow, end));
    lags[rank_of[flow.record.dst]].receiving.add(excess(flow, end));
  }
  const auto worst = std::ranges::max_element(
      lags, {}, [](const Lag& lag) { return std::pair(lag.is_suspect, lag.score()); });
  if (!worst->is_suspect) return std::nullopt;
  const auto rank = static_cast<std::uint32_t>(worst - lags.begin());
  Straggler straggler{rank, hosts[rank], {}, {}};
  set_delay(straggler, std::min(lead_of(*worst, lags, result.time), result.time - result.ideal),
            hosts.size());
  const bool has_own_fault = !sites.in_fabric && sites.hosts.size() * 2 <= hosts.size();
  if (straggler.delay == Time{} && !has_own_fault) return std::nullopt;
  if (worst->computing > Time{} && worst->computing * 2 >= worst->delay()) return straggler;
  if (!sites.in_fabric) {
    straggler.link = sites.hosts.at(straggler.host);
    return straggler;
  }
  const FlowResult* slowest = nullptr;
  for (const FlowResult& flow : result.flows) {
    const bool is_its = flow.record.src == straggler.host || flow.record.dst == straggler.host;
    if (is_its && crosses_fabric(flow.record) &&
        (slowest == nullptr || excess(flow, end) > excess(*slowest, end))) {
      slowest = &flow;
    }
  }
  straggler.link = worst_link(scenario, slowest->record, ports);
  return straggler;
}

/// Of a job that did not finish, what it had lost at least when it stopped. Only what the
/// healthy job had done by `end` counts.
Time time_lost(const JobResult& job, const JobResult& healthy, Time end) {
  const auto time_of = [](const JobResult& run, std::size_t iterations) {
    const auto first = run.iterations.begin();
    return std::accumulate(first, first + static_cast<std::ptrdiff_t>(iterations), Time{});
  };
  const std::size_t done = job.iterations.size();
  const auto has_done = [&](std::size_t count) {
    return healthy.iterations.size() >= count && healthy.start + time_of(healthy, count) < end;
  };
  if (!has_done(done)) return Time{};
  const Time so_far = time_of(job, done) - time_of(healthy, done);
  if (!has_done(done + 1)) return so_far;
  return std::max(so_far, job.time - time_of(healthy, done + 1));
}

/// How far the iterations that were not simulated may be off in all.
Time margin_of(const Results& results) {
  Time margin;
  if (!results.extrapolation) return margin;
  for (const Extrapolation::Stretch& stretch : results.extrapolation->stretches) {
    margin += stretch.length.scaled(stretch.margin);
  }
  return margin;
}

}  // namespace

std::optional<Straggler> find_straggler(const Scenario& scenario, const Job& job,
                                        const JobResult& result, std::span<const RankRecord> ranks,
                                        std::span<const PortResult> ports) {
  const auto lasting = suspect_by(excess_of, scenario, job, result, ranks, ports);
  if (lasting && lasting->delay > Time{}) return lasting;
  // Over thousands of steps, every connection's small delays add up to hide a brief fault.
  const auto brief = suspect_by(peak_excess_of, scenario, job, result, ranks, ports);
  // Any message may have to wait for one other.
  const auto explains = [&](const FlowResult& flow) { return brief->delay <= flow.ideal_message; };
  const bool stands_out =
      brief && brief->delay > Time{} && std::ranges::none_of(result.flows, explains);
  return stands_out ? brief : std::nullopt;
}

void measure_stragglers(
    const Scenario& scenario, Results& results, const RunOptions& options,
    const std::function<Results(const Scenario&, const RunOptions&)>& simulate) {
  // Beyond this a second run takes minutes, and near the ideal it could change little.
  constexpr std::int64_t kLongRunPackets = 500'000'000;
  if (scenario.faults.empty()) return;
  const bool is_long = results.has_packets() && results.counters.data_packets > kLongRunPackets;
  std::map<std::size_t, Straggler> suspects;
  Time end;
  for (std::size_t id = 0; id < results.jobs.size(); ++id) {
    const JobResult& job = results.jobs[id];
    end = std::max(end, job.start + job.time);
    const bool is_near_ideal = job.completed && job.time - job.ideal <= job.time / kFairShare;
    if (!job.collective || (is_near_ideal && is_long)) {
      continue;
    }
    std::optional<Straggler> suspect = std::exchange(results.jobs[id].straggler, std::nullopt);
    if (!suspect) {
      suspect = suspect_by(excess_of, scenario, scenario.jobs[id], job, job.ranks, results.ports);
    }
    if (suspect && !results.interrupted) suspects.emplace(id, *suspect);
  }
  // Only the first process has the results.
  const std::vector<Time> until =
      all_gather(options.processes, std::vector<Time>(suspects.empty() ? 0 : 1, end));
  if (until.empty()) return;
  Scenario without_faults = scenario.with({{"faults", Value::List{}}});
  without_faults.until = until[0];
  without_faults.engine = scenario.engine;
  without_faults.zoom.reset();
  const Results healthy = simulate(without_faults, {.threads = options.threads,
                                                    .processes = options.processes,
                                                    .on_progress = options.on_progress,
                                                    .interrupted = options.interrupted});
  if (healthy.interrupted) return;
  for (auto& [id, suspect] : suspects) {
    JobResult& job = results.jobs[id];
    const Time lost = time_lost(job, healthy.jobs[id], end);
    if (lost <= kLeastDelay + margin_of(results) + margin_of(healthy)) continue;
    set_delay(suspect, lost, job.ranks.size());
    job.straggler = suspect;
  }
}

}  // namespace weft
