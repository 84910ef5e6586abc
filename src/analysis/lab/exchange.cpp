#include "analysis/lab/exchange.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/quantity_text.hpp"

namespace weft {
namespace {

constexpr Time kExchangeTime = 200_us;

}  // namespace

Exchange::Exchange(const Bench& bench, Changes changes, std::int64_t most_packets)
    : bench_(bench),
      changes_(std::move(changes)),
      size_(bench.size_for(kExchangeTime, most_packets)) {}

std::string Exchange::description() const {
  const Site& site = bench_.site();
  return fmt::format("{} hosts each send {} to a host on {}", site.hosts(), rounded(size_),
                     site.uplinks.empty() ? "the same leaf" : "another leaf");
}

Trial Exchange::trial(std::string situation, int steps, Time pause) const {
  const auto& groups = bench_.site().groups;
  std::vector<std::string> flows;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const std::vector<HostId>& next = groups[(group + 1) % groups.size()];
    for (std::size_t index = 0; index < next.size(); ++index) {
      // One place on, as the same place on another rail is in the same server.
      flows.push_back(fmt::format("{{src: {}, dst: {}, size: {}}}", groups[group][index],
                                  next[(index + 1) % next.size()], size_.count()));
    }
  }
  return {std::move(situation),
          {fmt::format("{{name: exchange, kind: flows, iterations: {}, compute: {}, flows: [{}]}}",
                       steps, to_text(pause), fmt::join(flows, ", "))},
          {},
          changes_};
}

Outage Exchange::run_outage(std::string situation, const std::string& fault) const {
  constexpr Time kPause = kLongestRecovery;
  const Site& site = bench_.site();
  const Time strikes = kPause + site.round_trip / 2 + wire_time(size_, site.host_rate) / 3;
  Trial outage = trial(std::move(situation), kOutageSteps, kPause);
  outage.faults = {fmt::format("{{name: lab-outage, at: {}, {}}}", to_text(strikes), fault)};
  Results results = bench_.run(outage);
  const std::vector<Time>& steps = results.jobs[0].iterations;
  // A sender that has lost only replies stalls too, which a fault's own recovery time leaves out.
  const Time recovery =
      std::max(results.faults[0].recovery.value_or(results.simulated), steps[0] - steps.back());
  return {results.faults[0].lost_packets, recovery, steps[0] - kPause, steps.back() - kPause,
          std::move(results)};
}

double Exchange::efficiency(const Results& healthy) const {
  const Site& site = bench_.site();
  const Time waiting = wire_time(size_, site.host_rate).scaled(site.oversubscription() - 1);
  return (healthy.jobs[0].ideal + waiting) / healthy.jobs[0].time;
}

void Exchange::require_paths() const {
  const std::size_t paths = bench_.site().uplinks.size();
  if (paths == 0) throw NotApplicable("all of the hosts are on one leaf");
  if (paths == 1) throw NotApplicable("a leaf has only one path to the next");
}

std::vector<double> Exchange::uplink_bytes(const Results& results) const {
  std::vector<double> bytes;
  for (const SitePort& uplink : bench_.site().uplinks) {
    bytes.push_back(results.ports[bench_.index_of(uplink)].counters.tx_bytes.real());
  }
  return bytes;
}

SitePort Exchange::busiest_link(const Results& healthy) const {
  const Site& site = bench_.site();
  if (site.uplinks.empty()) return {site.groups[0][0], 0};
  const std::vector<double> bytes = uplink_bytes(healthy);
  return site.uplinks[static_cast<std::size_t>(std::ranges::max_element(bytes) - bytes.begin())];
}

double Exchange::share_without(SitePort uplink) const {
  const Site& site = bench_.site();
  Rate all;
  for (const SitePort& other : site.uplinks) all += bench_.rate_of(other);
  const Rate healthy = std::min(site.demand(), site.narrowest);
  return std::min((all - bench_.rate_of(uplink)) / healthy, 1.0);
}

LabPlot Exchange::uplink_plot(std::string title, std::string quantity, std::string unit,
                              std::vector<LabPlot::Row> rows) const {
  constexpr std::size_t kMostBars = 32;
  const std::vector<SitePort>& uplinks = bench_.site().uplinks;
  std::vector<std::size_t> shown(uplinks.size());
  std::iota(shown.begin(), shown.end(), 0);
  if (shown.size() > kMostBars) {
    std::ranges::stable_sort(shown, std::greater(),
                             [&rows](std::size_t index) { return rows[0].values[index]; });
    shown.erase(shown.begin() + kMostBars / 2, shown.end() - kMostBars / 2);
    title += fmt::format(": the highest and lowest {} of {}", kMostBars / 2, uplinks.size());
  }
  LabPlot plot{std::move(title), std::move(quantity), std::move(unit)};
  for (const std::size_t index : shown) plot.categories.push_back(bench_.name_of(uplinks[index]));
  for (LabPlot::Row& row : rows) {
    LabPlot::Row& kept = plot.rows.emplace_back(LabPlot::Row{std::move(row.name)});
    for (const std::size_t index : shown) kept.values.push_back(row.values[index]);
  }
  return plot;
}

Time p99_latency(const JobResult& job) { return Time(job.packet_latency.quantile(0.99)); }

}  // namespace weft
