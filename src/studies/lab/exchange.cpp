#include "studies/lab/exchange.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "settings/quantity_text.hpp"

namespace weft {
namespace {

constexpr Time kExchangeTime = 200_us;

}  // namespace

Exchange::Exchange(const FabricUnderTest& fabric, Changes changes, std::int64_t most_packets)
    : fabric_(fabric),
      changes_(std::move(changes)),
      size_(fabric.size_for(kExchangeTime, most_packets)) {}

std::string Exchange::description() const {
  const TestScope& scope = fabric_.scope();
  return fmt::format("{} hosts each send {} to a host on {}", scope.hosts(), rounded(size_),
                     scope.uplinks.empty() ? "the same leaf" : "another leaf");
}

Trial Exchange::trial(std::string situation, int steps, Time pause) const {
  const auto& groups = fabric_.scope().groups;
  Value::List flows;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const std::vector<HostId>& next = groups[(group + 1) % groups.size()];
    for (std::size_t index = 0; index < next.size(); ++index) {
      // One place on, as the same place on another rail is in the same server.
      flows.push_back(map_of({{"src", groups[group][index]},
                              {"dst", next[(index + 1) % next.size()]},
                              {"size", size_}}));
    }
  }
  const Value job = map_of({{"name", "exchange"},
                            {"kind", "flows"},
                            {"iterations", steps},
                            {"compute", pause},
                            {"flows", flows}});
  return {std::move(situation), {job}, {}, changes_};
}

LabOutage Exchange::run_outage(std::string situation, const Changes& fault) const {
  constexpr Time kPause = kLongestRecovery;
  const TestScope& scope = fabric_.scope();
  const Time strikes = kPause + scope.round_trip / 2 + wire_time(size_, scope.host_rate) / 3;
  Trial outage = trial(std::move(situation), kOutageSteps, kPause);
  outage.faults = {map_of(fault + Changes{{"name", "lab-outage"}, {"at", strikes}})};
  Results results = fabric_.run(outage);
  const std::vector<Time>& steps = results.jobs[0].iterations;
  // A sender that has lost only replies stalls too, which a fault's own recovery time leaves out.
  const Time recovery =
      std::max(results.faults[0].recovery.value_or(results.simulated), steps[0] - steps.back());
  return {results.faults[0].lost_packets, recovery, steps[0] - kPause, steps.back() - kPause,
          std::move(results)};
}

double Exchange::efficiency(const Results& healthy) const {
  const TestScope& scope = fabric_.scope();
  const Time waiting = wire_time(size_, scope.host_rate).scaled(scope.oversubscription() - 1);
  return (healthy.jobs[0].ideal + waiting) / healthy.jobs[0].time;
}

void Exchange::require_paths() const {
  const std::size_t paths = fabric_.scope().uplinks.size();
  if (paths == 0) throw NotApplicable("all of the hosts are on one leaf");
  if (paths == 1) throw NotApplicable("a leaf has only one path to the next");
}

std::vector<double> Exchange::uplink_bytes(const Results& results) const {
  std::vector<double> bytes;
  for (const NodePort& uplink : fabric_.scope().uplinks) {
    bytes.push_back(results.ports[fabric_.index_of(uplink)].counters.tx_bytes.real());
  }
  return bytes;
}

NodePort Exchange::busiest_link(const Results& healthy) const {
  const TestScope& scope = fabric_.scope();
  if (scope.uplinks.empty()) return {scope.groups[0][0], 0};
  const std::vector<double> bytes = uplink_bytes(healthy);
  return scope.uplinks[static_cast<std::size_t>(std::ranges::max_element(bytes) - bytes.begin())];
}

double Exchange::share_without(NodePort uplink) const {
  const TestScope& scope = fabric_.scope();
  Rate all;
  for (const NodePort& other : scope.uplinks) all += fabric_.rate_of(other);
  const Rate healthy = std::min(scope.demand(), scope.narrowest);
  return std::min((all - fabric_.rate_of(uplink)) / healthy, 1.0);
}

LabPlot Exchange::uplink_plot(std::string title, std::string quantity, std::string unit,
                              std::vector<LabPlot::Row> rows) const {
  constexpr std::size_t kMostBars = 32;
  const std::vector<NodePort>& uplinks = fabric_.scope().uplinks;
  std::vector<std::size_t> shown(uplinks.size());
  std::iota(shown.begin(), shown.end(), 0);
  if (shown.size() > kMostBars) {
    std::ranges::stable_sort(shown, std::greater(),
                             [&rows](std::size_t index) { return rows[0].values[index]; });
    shown.erase(shown.begin() + kMostBars / 2, shown.end() - kMostBars / 2);
    title += fmt::format(": the highest and lowest {} of {}", kMostBars / 2, uplinks.size());
  }
  LabPlot plot{std::move(title), std::move(quantity), std::move(unit)};
  for (const std::size_t index : shown) plot.categories.push_back(fabric_.name_of(uplinks[index]));
  for (LabPlot::Row& row : rows) {
    LabPlot::Row& kept = plot.rows.emplace_back(LabPlot::Row{std::move(row.name)});
    for (const std::size_t index : shown) kept.values.push_back(row.values[index]);
  }
  return plot;
}

Time p99_latency(const JobResult& job) { return Time(job.packet_latency.quantile(0.99)); }

}  // namespace weft
