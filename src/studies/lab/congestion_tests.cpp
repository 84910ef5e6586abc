// Many senders and one receiver: incast and microbursts.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "settings/quantity_text.hpp"
#include "studies/lab/exchange.hpp"
#include "studies/lab/tests.hpp"

namespace weft::lab {
namespace {

struct Gathering {
  HostId receiver = 0;
  std::vector<HostId> senders = {};
  /// A flow beside it, between the same leaves. Absent where there are too few hosts.
  std::optional<std::pair<HostId, HostId>> bystander = {};
};

Gathering choose_gathering(const TestScope& scope) {
  constexpr std::size_t kMostSenders = 16;
  const std::vector<HostId>& home = scope.groups[0];
  Gathering gathering{home[0]};
  std::size_t first = 0;
  if (home.size() >= 3) {
    gathering.bystander = {scope.groups[1][0], home[1]};
    first = 1;
  }
  for (std::size_t index = 0; index < home.size(); ++index) {
    for (std::size_t group = 1; group < scope.groups.size(); ++group) {
      if (group > 1 || index >= first) gathering.senders.push_back(scope.groups[group][index]);
    }
  }
  for (std::size_t index = 1 + first; index < home.size(); ++index) {
    gathering.senders.push_back(home[index]);
  }
  gathering.senders.resize(std::min(gathering.senders.size(), kMostSenders));
  if (gathering.senders.size() < 2) throw NotApplicable("it takes two senders and a receiver");
  return gathering;
}

Value gathering_job(const Gathering& gathering, Bytes size, int bursts = 1, Time pause = {}) {
  return map_of({{"name", "gather"},
                 {"kind", "incast"},
                 {"hosts", gathering.senders},
                 {"to", gathering.receiver},
                 {"size", size},
                 {"iterations", bursts},
                 {"compute", pause}});
}

/// The job's ideal time, or longer where the way to the receiver is narrower than its own links.
Time least_time(const TestScope& scope, const JobResult& job) {
  return scope.narrowest < scope.host_rate
             ? std::max(job.ideal, wire_time(job.bytes, scope.narrowest))
             : job.ideal;
}

LabPlot plot_over_time(const Telemetry& telemetry, std::string title, std::string quantity,
                       std::string unit) {
  LabPlot plot{std::move(title), std::move(quantity), std::move(unit)};
  for (std::size_t sample = 1; sample < telemetry.times.size(); ++sample) {
    plot.times_us.push_back(in_us(telemetry.times[sample]));
  }
  return plot;
}

LabPlot queue_plot(const Telemetry& telemetry) {
  LabPlot plot = plot_over_time(telemetry, "The longest queue in the fabric", "Queue", "B");
  std::vector<double> longest(plot.times_us.size());
  const Series& watermarks = telemetry[Metric::queue_watermark];
  for (std::size_t row = 0; row < watermarks.ports().size(); ++row) {
    for (std::size_t sample = 0; sample < longest.size(); ++sample) {
      longest[sample] =
          std::max(longest[sample], static_cast<double>(watermarks.row(row)[sample + 1]));
    }
  }
  plot.rows = {{"Longest queue", longest}};
  return plot;
}

LabPlot sender_plot(const FabricUnderTest& fabric, const Telemetry& telemetry,
                    std::vector<HostId> senders) {
  constexpr std::size_t kMostCurves = 4;
  const Graph& graph = fabric.scenario().graph;
  LabPlot plot = plot_over_time(telemetry, "The rates of some senders", "Rate", "Gb/s");
  senders.resize(std::min(senders.size(), kMostCurves));
  for (const HostId host : senders) {
    std::vector<double> gbps(plot.times_us.size());
    for (PortId port = 0; port < graph.ports(host).size(); ++port) {
      const auto sent = telemetry[Metric::tx_bytes].of(fabric.index_of({host, port}));
      for (std::size_t sample = 1; sample < sent.size(); ++sample) {
        gbps[sample - 1] += in_gbps(rate_of(Bytes(sent[sample] - sent[sample - 1]),
                                            telemetry.times[sample] - telemetry.times[sample - 1]));
      }
    }
    plot.rows.push_back({graph.name(host), gbps});
  }
  return plot;
}

Value bystander_job(std::pair<HostId, HostId> ends, Bytes mtu) {
  const Value flow = map_of({{"src", ends.first}, {"dst", ends.second}, {"size", mtu}});
  return map_of({{"name", "bystander"},
                 {"kind", "flows"},
                 {"background", true},
                 {"iterations", 100'000},
                 {"flows", Value::List{flow}}});
}

}  // namespace

void incast(const FabricUnderTest& fabric, LabOutcome& outcome) {
  const TestScope& scope = fabric.scope();
  const Gathering gathering = choose_gathering(scope);
  const std::int64_t senders = std::ssize(gathering.senders);
  const Bytes size = std::max(fabric.size_for(2_ms, 200'000) / senders, scope.mtu * 16);
  outcome.procedure = fmt::format("{} hosts each send {} to one.", senders, rounded(size));
  outcome.advice =
      "A standing queue means that the senders are not slowed, and an idle link that they are "
      "slowed too much. Try weft tune, or another congestion control.";
  const Results results =
      fabric.run({"in the incast", {gathering_job(gathering, size)}, {}, {}, true});
  const JobResult& job = results.jobs[0];
  const Counters& counters = results.counters;
  outcome.add("efficiency", "use of the receiver's link", Unit::share,
              least_time(scope, job) / job.time);
  outcome.at_least(kLeastEfficiency);
  outcome.add("median_latency_us", "median packet latency", Unit::us,
              in_us(Time(job.packet_latency.quantile(0.5))));
  outcome.at_most(std::ceil(in_us(std::max(scope.round_trip * 4, 100_us))));
  outcome.count("drops", "packets dropped", counters.drops);
  outcome.at_most(0);
  outcome.add("peak_queue_bytes", "peak queue", Unit::bytes, counters.peak_queue.real());
  outcome.add("slowest_gbps", "slowest sender", Unit::gbps, job.goodput_gbps.min);
  outcome.add("fastest_gbps", "fastest sender", Unit::gbps, job.goodput_gbps.max);
  outcome.count("ecn_marks", "ECN marks", counters.ecn_marks);
  outcome.count("cnps", "CNPs", counters.cnps);
  outcome.count("trims", "packets trimmed", counters.trims);
  outcome.count("pfc_pauses", "PFC pauses", counters.pfc_pauses);
  outcome.plots = {queue_plot(results.telemetry.value()),
                   sender_plot(fabric, results.telemetry.value(), gathering.senders)};
}

void microbursts(const FabricUnderTest& fabric, LabOutcome& outcome) {
  constexpr int kBursts = 10;
  const TestScope& scope = fabric.scope();
  const Gathering gathering = choose_gathering(scope);
  const Bytes size = std::max(bytes_in(2500_ns, scope.host_rate), scope.mtu * 4);
  const Time drain = wire_time(size * std::ssize(gathering.senders), scope.host_rate);
  const Time pause = std::max(drain, scope.round_trip) * 4;
  outcome.procedure = fmt::format(
      "{} times, {} hosts each send {} to one at the same moment.{}", kBursts,
      gathering.senders.size(), rounded(size),
      gathering.bystander ? " A bystander sends single packets to the receiver's neighbour." : "");
  outcome.advice =
      "The buffer cannot take a burst without dropping or pausing, or the senders stay slow after "
      "one. Raise switch.buffer.size or alpha, or try weft tune.";
  Trial trial{"in the bursts", {gathering_job(gathering, size, kBursts, pause)}};
  trial.telemetry = true;
  if (gathering.bystander) trial.jobs.push_back(bystander_job(*gathering.bystander, scope.mtu));
  const Results results = fabric.run(trial);
  const JobResult& job = results.jobs[0];
  const Time least =
      std::max((job.ideal - pause * kBursts) / kBursts,
               wire_time(job.bytes / kBursts, std::min(scope.narrowest, scope.host_rate)));
  outcome.count("drops", "packets dropped", results.counters.drops);
  outcome.at_most(0);
  outcome.add("slowest_burst", "slowest burst over its ideal time", Unit::ratio,
              (std::ranges::max(job.iterations) - pause) / least);
  outcome.at_most(2);
  if (gathering.bystander) {
    outcome.add("bystander_p99_us", "bystander's p99 latency", Unit::us,
                in_us(p99_latency(results.jobs[1])));
    outcome.at_most(std::ceil(in_us(scope.round_trip + drain / 4)));
  } else {
    outcome.notes.emplace_back("There are too few hosts for a bystander.");
  }
  outcome.add("burst_p99_us", "bursts' p99 latency", Unit::us, in_us(p99_latency(job)));
  outcome.add("peak_queue_bytes", "peak queue", Unit::bytes, results.counters.peak_queue.real());
  outcome.count("trims", "packets trimmed", results.counters.trims);
  outcome.count("pfc_pauses", "PFC pauses", results.counters.pfc_pauses);
  outcome.plots = {queue_plot(results.telemetry.value())};
}

}  // namespace weft::lab
