#include "studies/compare/row_causes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/tally.hpp"
#include "report/causes.hpp"
#include "report/wording.hpp"
#include "studies/compare/compare_report.hpp"
#include "studies/compare/sweep.hpp"

namespace weft {
namespace {

/// The link between switches that has to send for longest.
struct BusiestLink {
  const PortResult* port = nullptr;
  Time busy;
  Time busiest_host;
  double over_equals = 1;  ///< its time over the mean of its switch's links into the same tier
};

BusiestLink busiest_link(const ComparedRow& row) {
  const Graph& graph = row.scenario->graph;
  const std::vector<PortResult>& ports = row.results.value().ports;
  const auto end_of = [&](const PortResult& port) { return graph.ports(port.node)[port.port]; };
  const auto busy = [&](const PortResult& port) {
    return wire_time(port.counters.tx_bytes, graph.cable(end_of(port)).rate);
  };
  BusiestLink link;
  for (const PortResult& port : ports) {
    if (graph.is_host(port.node) || graph.is_host(end_of(port).peer)) {
      link.busiest_host = std::max(link.busiest_host, busy(port));
    } else if (busy(port) > link.busy) {
      link.port = &port;
      link.busy = busy(port);
    }
  }
  if (link.port == nullptr) return link;
  const std::vector<int> heights = graph.heights();
  Time total;
  std::int64_t equals = 0;
  for (const PortResult& port : ports) {
    if (port.node != link.port->node) continue;
    if (heights[end_of(port).peer] != heights[end_of(*link.port).peer]) continue;
    total += busy(port);
    ++equals;
  }
  link.over_equals = link.busy / total * static_cast<double>(equals);
  return link;
}

RowCause cause_in_loads(const ComparedRow& row, const ComparedRow& fastest) {
  constexpr double kUneven = 1.2;
  const BusiestLink link = busiest_link(row);
  // A link that is idle for most of the lost time cannot be what lost it.
  const double lost_us = row.seeds[0].time_us - fastest.seeds[0].time_us;
  if (link.port == nullptr || 3 * in_us(link.busy - busiest_link(fastest).busy) < lost_us) {
    return {};
  }
  const Graph& graph = row.scenario->graph;
  const std::string name = fmt::format("{} -> {}", graph.name(link.port->node),
                                       peer_name(graph, link.port->node, link.port->port));
  if (link.over_equals > kUneven) {
    return {fmt::format("uneven links: {} has {:.1f}x the mean load", name, link.over_equals)};
  }
  if (link.busy <= link.busiest_host) return {};
  return {fmt::format("too few links between switches: {} has {:.1f}x a host's load", name,
                      link.busy / link.busiest_host)};
}

/// Where not even the luckiest connection comes near, the limit lies in the senders.
RowCause cause_in_senders(const ComparedRow& row, const ComparedRow& fastest) {
  const auto best_rate = [](const ComparedRow& one) {
    const Servers& servers = one.scenario->graph.servers();
    double best = 0;
    for (const FlowResult& flow : one.results.value().jobs[one.job].flows) {
      if (!flow.completed() || servers.share_nvlink(flow.record.src, flow.record.dst)) continue;
      best = std::max(best, flow.goodput_gbps());
    }
    return best;
  };
  const double own = best_rate(row);
  const double others = best_rate(fastest);
  if (own == 0 || 2 * own > others) return {};
  return {fmt::format("connections that reach only {:.3g} Gb/s, against {:.4g}", own, others)};
}

RowCause cause_in_counters(const ComparedRow& row, const ComparedRow& fastest) {
  constexpr double kManyResent = 0.005;
  const Counters& own = row.seeds[0].counters;
  const Counters& best = fastest.seeds[0].counters;
  if (own.timeouts > best.timeouts) return {count_of(own.timeouts, "timeout") + " after losses"};
  const double resent = static_cast<double>(own.retransmits - best.retransmits) /
                        static_cast<double>(std::max<std::int64_t>(own.data_packets, 1));
  if (resent > kManyResent) return {count_of(own.retransmits, "packet") + " sent again"};
  if (own.cnps > 2 * best.cnps) {
    return {fmt::format("congestion control, which {} slowed", count_of(own.cnps, "CNP"))};
  }
  return {};
}

/// Where even an empty, healthy fabric would leave most of the gap.
RowCause cause_in_ideal(const ComparedRow& row, const ComparedRow& fastest) {
  const auto more = [&](double JobFigures::*figure) {
    return row.mean(figure) - fastest.mean(figure);
  };
  if (2 * more(&JobFigures::ideal_us) < more(&JobFigures::time_us)) return {};
  if (row.nic_rate < fastest.nic_rate) return {"NICs of only " + nic_rate_text(row.nic_rate)};
  return {
      fmt::format("its work, headers or paths, which take {} longer on an empty fabric",
                  percent_text(more(&JobFigures::ideal_us) / fastest.mean(&JobFigures::ideal_us)))};
}

RowCause cause_in_findings(const ComparedRow& row, const ComparedRow& fastest) {
  for (const Finding& finding : row.findings) {
    if (std::ranges::count(fastest.findings, finding.cause, &Finding::cause) > 0) continue;
    return {report::phrase_of(finding), finding.advice};
  }
  return {};
}

}  // namespace

bool is_behind(const ComparedRow& row) {
  constexpr double kLeastSlowdown = 0.005;
  return row.slowdown.share >= kLeastSlowdown && !row.slowdown.tied;
}

RowCause cause_of(const Comparison& comparison, const ComparedRow& row) {
  if (is_behind(row) && !compares_other_work(comparison)) {
    const ComparedRow& fastest = comparison.rows[comparison.fastest.value()];
    for (const auto find :
         {cause_in_ideal, cause_in_findings, cause_in_loads, cause_in_senders, cause_in_counters}) {
      if (RowCause cause = find(row, fastest); !cause.phrase.empty()) return cause;
    }
  }
  if (row.findings.empty()) return {};
  return {report::phrase_of(row.findings[0]), row.findings[0].advice};
}

}  // namespace weft
