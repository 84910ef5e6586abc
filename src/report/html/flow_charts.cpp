// Charts of a run's flows, packets, iterations and probes.
#include "report/html/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "settings/quantity_text.hpp"

namespace weft::report {
namespace {

constexpr std::size_t kMostJobCurves = 6;
constexpr std::size_t kMostProbeCurves = 8;
constexpr std::size_t kMostStretches = 400;

/// Of a long curve, the lowest and the highest point of each stretch, so that no spike is lost.
Curve thinned(Curve curve) {
  if (curve.x.size() <= 2 * kMostStretches) return curve;
  const double width = (curve.x.back() - curve.x.front()) / kMostStretches;
  Curve thin{.name = curve.name};
  for (auto first = curve.x.begin(); first != curve.x.end();) {
    const auto end = std::upper_bound(first, curve.x.end(), *first + width);
    const auto values = curve.y.begin() + (first - curve.x.begin());
    const auto [low, high] = std::minmax_element(values, values + (end - first));
    // The last point too, as its value holds until the next stretch.
    for (const auto point :
         {std::min(low, high), std::max(low, high), values + (end - first) - 1}) {
      thin.x.push_back(first[point - values]);
      thin.y.push_back(*point);
    }
    first = end;
  }
  return thin;
}

bool spans_decades(const std::vector<Curve>& curves, std::vector<double> Curve::*values) {
  double least = HUGE_VAL;
  double most = 0;
  for (const Curve& curve : curves) {
    for (const double value : curve.*values) {
      least = std::min(least, value);
      most = std::max(most, value);
    }
  }
  return least > 0 && most > 30 * least;
}

Curve completion_times(const JobResult& job) {
  Curve curve{job.name};
  for (const FlowResult& flow : job.flows) {
    if (flow.completed()) curve.x.push_back(in_us(flow.record.active));
  }
  return curve;
}

Curve packet_latencies(const JobResult& job) {
  constexpr int kQuantiles = 200;
  Curve curve{job.name};
  for (int i = 1; i <= kQuantiles && job.packet_latency.max() > 0; ++i) {
    curve.x.push_back(in_us(Time(job.packet_latency.quantile(1.0 * i / kQuantiles))));
  }
  return curve;
}

Curve slowdowns(const JobResult& job) {
  Curve curve{job.name};
  for (const SizeClass& sizes : job.by_size) {
    curve.x.push_back(sizes.up_to.real());
    curve.y.push_back(sizes.slowdown.p50);
    curve.low.push_back(sizes.slowdown.min);
    curve.high.push_back(sizes.slowdown.p99);
  }
  return curve;
}

Curve iteration_times(const JobResult& job) {
  Curve curve{job.name};
  if (job.iterations.size() < 3) return curve;
  for (const Time time : job.iterations) {
    curve.x.push_back(static_cast<double>(curve.x.size() + 1));
    curve.y.push_back(in_us(time));
  }
  return thinned(std::move(curve));
}

Chart chart_of_jobs(const Results& results, Curve (*curve_of)(const JobResult&), Chart chart) {
  for (const JobResult& job : results.jobs) {
    if (chart.curves.size() == kMostJobCurves) {
      chart.note += fmt::format(". The first {} jobs are shown", kMostJobCurves);
      break;
    }
    Curve curve = curve_of(job);
    if (!curve.x.empty()) chart.curves.push_back(std::move(curve));
  }
  if (chart.kind == Chart::Kind::distribution) {
    chart.x.logarithmic = spans_decades(chart.curves, &Curve::x);
    if (!chart.x.logarithmic) chart.x.min = 0;
  }
  return chart;
}

/// Where all flows are of one size, there is a bar for each job.
Chart slowdown_chart(const Results& results) {
  Chart chart =
      chart_of_jobs(results, slowdowns,
                    {.title = "Slowdown by flow size",
                     .x = {"Message size, up to", "B", true},
                     .y = {"Time over the ideal", "×"},
                     .y_marks = {{"ideal", 1}},
                     .note = "The median flow, in a range from the best to the 99th percentile"});
  const auto has_sizes = [](const Curve& curve) { return curve.x.size() > 1; };
  if (std::ranges::any_of(chart.curves, has_sizes)) {
    chart.y.logarithmic = spans_decades(chart.curves, &Curve::high);
    return chart;
  }
  Curve bars;
  for (const Curve& curve : chart.curves) {
    chart.categories.push_back(
        fmt::format("{}, up to {}", curve.name, rounded(Bytes(std::llround(curve.x[0])))));
    bars.y.push_back(curve.y[0]);
    bars.low.push_back(curve.low[0]);
    bars.high.push_back(curve.high[0]);
  }
  chart.kind = Chart::Kind::bars;
  if (!chart.curves.empty()) chart.curves = {bars};
  return chart;
}

Axis probe_axis(const std::string& quantity) {
  if (quantity == "queue_bytes") return {"Queue", "B"};
  if (quantity == "rate_gbps") return {"Rate", "Gb/s"};
  if (quantity == "window_bytes") return {"Window", "B"};
  return quantity == "rtt_us" ? Axis{"Round-trip time", "us"} : Axis{quantity};
}

}  // namespace

Section flow_section(const Results& results) {
  Section section{"Flows"};
  const auto add = [&section](Chart chart) {
    if (!chart.curves.empty()) section.add(std::move(chart));
  };
  add(chart_of_jobs(results, completion_times,
                    {.kind = Chart::Kind::distribution,
                     .title = "Completion times",
                     .x = {"Completion time", "us"},
                     .y = {"Flows"},
                     .note = "For a collective's connection, its time with data outstanding"}));
  add(slowdown_chart(results));
  add(chart_of_jobs(results, packet_latencies,
                    {.kind = Chart::Kind::distribution,
                     .title = "Packet latency",
                     .x = {"Latency", "us"},
                     .y = {"Packets"},
                     .note = "From one NIC to the other"}));
  add(chart_of_jobs(results, iteration_times,
                    {.title = "Iterations",
                     .x = {"Iteration"},
                     .y = {"Time", "us"},
                     .note = "Each with its compute time"}));
  return section;
}

Section probe_section(const Results& results, const std::vector<Mark>& marks) {
  // A probe records changes, so a value holds for as long as that probe shows anything else.
  std::map<std::string, Time> ends;
  for (const ProbeSeries& series : results.probes) {
    if (series.points.empty()) continue;
    ends[series.probe] = std::max(ends[series.probe], series.points.back().at);
  }
  std::map<std::string, Chart> charts;
  for (const ProbeSeries& series : results.probes) {
    if (series.points.empty()) continue;
    const Axis y = probe_axis(series.quantity);
    Chart& chart = charts
                       .try_emplace(series.quantity, Chart{.kind = Chart::Kind::steps,
                                                           .title = y.label,
                                                           .x = {"Time", "us"},
                                                           .y = y,
                                                           .x_marks = marks})
                       .first->second;
    if (chart.curves.size() == kMostProbeCurves) {
      chart.note = fmt::format("The first {} probes; probes.csv has all", kMostProbeCurves);
      continue;
    }
    Curve curve{series.probe + (series.cut_short ? " (cut short)" : "")};
    for (const ProbeSeries::Point& point : series.points) {
      curve.x.push_back(in_us(point.at));
      curve.y.push_back(point.value);
    }
    if (!series.cut_short) {
      curve.x.push_back(in_us(ends[series.probe]));
      curve.y.push_back(series.points.back().value);
    }
    chart.curves.push_back(thinned(std::move(curve)));
  }
  Section section{"Probes"};
  for (auto& entry : charts) section.add(std::move(entry.second));
  return section;
}

}  // namespace weft::report
