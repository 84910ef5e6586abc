#include "studies/compare/sweep.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/spelling.hpp"
#include "report/wording.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

constexpr std::size_t kMostSweepCurves = 8;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

/// Keys that only divide the same work differently, such as `tp` or `qps`, are not among these.
bool sets_work(const std::vector<std::string>& path, const ComparedRow& row) {
  return path.size() == 3 && path[0] == "jobs" &&
         (path[1] == row.scenario->jobs[row.job].name || path[1] == std::to_string(row.job)) &&
         (is_among(path[2], {"load", "size", "duration", "rate", "requests", "global_batch",
                             "sequence", "layers", "microbatches"}) ||
          path[2].ends_with("_size"));
}

struct NumberKind {
  const char* unit;
  double (*parse)(const std::string&);
};

constexpr std::array<NumberKind, 4> kNumberKinds = {{
    {"", [](const std::string& text) { return parse_number(text); }},
    {"us", [](const std::string& text) { return in_us(parse_time(text)); }},
    {"Gb/s", [](const std::string& text) { return in_gbps(parse_rate(text)); }},
    {"B", [](const std::string& text) { return parse_bytes(text).real(); }},
}};

/// Nothing unless every row's value is a number of that kind.
std::optional<Sweep> sweep_as(const Comparison& comparison, std::size_t key, NumberKind kind) {
  Sweep sweep{key, {comparison.keys[key], kind.unit}};
  std::vector<double> numbers;
  for (const ComparedRow* row : comparison.completed_rows()) {
    try {
      numbers.push_back(kind.parse(one_line(row->changes[key].value)));
    } catch (const BadText&) {
      return std::nullopt;
    }
    std::vector<std::string> others;
    for (const Change& change : row->changes) {
      if (&change == &row->changes[key]) continue;
      others.push_back(change.key == "platform" ? one_line(change.value) : change.assignment());
    }
    const std::string name = fmt::to_string(fmt::join(others, " "));
    auto series = std::ranges::find(sweep.series, name, &Sweep::Series::name);
    if (series == sweep.series.end()) series = sweep.series.insert(series, {name});
    series->points.emplace_back(numbers.back(), row);
  }
  const auto [least, most] = std::ranges::minmax(numbers);
  if (least == most) return std::nullopt;
  sweep.axis.logarithmic = least > 0 && most > 30 * least;
  for (Sweep::Series& series : sweep.series) std::ranges::sort(series.points);
  return sweep;
}

struct SweptFigure {
  const char* name;
  const char* unit;
  double JobFigures::*figure;
  const char* note;

  std::string text(const ComparedRow& row) const {
    const double value = row.mean(figure);
    if (unit == std::string_view("us")) return microseconds_text(value);
    return fmt::format("{:.2f}{}", value, unit == std::string_view("GB/s") ? " GB/s" : "x");
  }
};

constexpr SweptFigure kSweptTime{"job time", "us", &JobFigures::time_us, "Compute included."};
constexpr SweptFigure kSweptBandwidth{
    "bus bandwidth", "GB/s", &JobFigures::busbw_gbytes,
    "Or a sender's mean rate, where the job is not one collective."};
constexpr SweptFigure kSweptMedian{"median flow slowdown", "×", &JobFigures::p50_flow_slowdown,
                                   "A flow's time over its ideal."};
constexpr SweptFigure kSweptTail{"p99 flow slowdown", "×", &JobFigures::p99_flow_slowdown,
                                 "One flow in a hundred is slower than this."};
constexpr SweptFigure kSweptLatency{"p99 packet latency", "us", &JobFigures::p99_packet_us,
                                    "From NIC to NIC."};

report::Chart sweep_chart(const Sweep& sweep, const SweptFigure& shown) {
  report::Chart chart{.title = fmt::format("{} by {}", capitalised(shown.name), sweep.axis.label),
                      .x = sweep.axis,
                      .y = {capitalised(shown.name), shown.unit},
                      .note = shown.note};
  for (const Sweep::Series& series : sweep.series) {
    if (chart.curves.size() == kMostSweepCurves) {
      chart.note += fmt::format(" It shows the first {} curves.", kMostSweepCurves);
      break;
    }
    report::Curve& curve = chart.curves.emplace_back(report::Curve{series.name});
    for (const auto& [number, row] : series.points) {
      curve.x.push_back(number);
      curve.y.push_back(row->mean(shown.figure));
      if (row->seeds.size() == 1) continue;
      curve.low.push_back(std::ranges::min(row->samples(shown.figure)));
      curve.high.push_back(std::ranges::max(row->samples(shown.figure)));
    }
  }
  if (!chart.curves[0].low.empty()) chart.note += " A band spans the seeds.";
  return chart;
}

const SweptFigure& telling_figure(const Comparison& comparison, const Sweep& sweep) {
  if (is_of_single_flows(comparison)) return kSweptTail;
  return sweep.changes_work && sweep.axis.label.ends_with(".size") ? kSweptBandwidth : kSweptTime;
}

}  // namespace

std::optional<Sweep> sweep_of(const Comparison& comparison) {
  if (!comparison.fastest) return std::nullopt;
  std::optional<Sweep> first;
  for (std::size_t key = 0; key < comparison.keys.size(); ++key) {
    const std::vector<std::string> path = split(comparison.keys[key], '.');
    // These numbers are names.
    if (is_among(path.back(), {"seed", "to", "host", "root"})) continue;
    std::optional<Sweep> sweep;
    for (const NumberKind kind : kNumberKinds) {
      // "400G" could be a rate or a size.
      if (kind.unit == std::string_view("Gb/s") && !path.back().ends_with("rate")) continue;
      if (!sweep) sweep = sweep_as(comparison, key, kind);
    }
    if (!sweep) continue;
    sweep->changes_work = sets_work(path, comparison.rows[*comparison.fastest]);
    if (sweep->changes_work) return sweep;
    if (!first) first = sweep;
  }
  return first;
}

bool compares_other_work(const Comparison& comparison) {
  const std::optional<Sweep> sweep = sweep_of(comparison);
  return sweep && sweep->changes_work;
}

bool is_of_single_flows(const Comparison& comparison) {
  return std::ranges::all_of(comparison.completed_rows(), [](const ComparedRow* row) {
    return !row->scenario->jobs[row->job].workload->is_collective();
  });
}

std::vector<report::Block> sweep_charts(const Comparison& comparison, const Sweep& sweep) {
  std::vector<report::Block> charts;
  if (is_of_single_flows(comparison)) {
    charts = {sweep_chart(sweep, kSweptTail), sweep_chart(sweep, kSweptMedian)};
  }
  charts.emplace_back(sweep_chart(sweep, kSweptTime));
  charts.emplace_back(sweep_chart(sweep, kSweptBandwidth));
  if (!comparison.has_flows()) charts.emplace_back(sweep_chart(sweep, kSweptLatency));
  return charts;
}

report::Verdict sweep_verdict(const Comparison& comparison, const Sweep& sweep) {
  const SweptFigure& shown = telling_figure(comparison, sweep);
  const auto number = [&sweep](const ComparedRow* row) {
    return one_line(row->changes[sweep.key].value);
  };
  report::Verdict verdict;
  for (const Sweep::Series& series : sweep.series) {
    const ComparedRow* first = series.points.front().second;
    const ComparedRow* last = series.points.back().second;
    const std::string course = fmt::format("from {} at {} to {} at {}", shown.text(*first),
                                           number(first), shown.text(*last), number(last));
    if (sweep.series.size() == 1) {
      verdict.headline =
          fmt::format("With {}, the {} goes {}", sweep.axis.label, shown.name, course);
      for (const ComparedRow* row : {first, last}) {
        verdict.figures.push_back({capitalised(shown.name), shown.text(*row), "at " + number(row)});
      }
    } else if (verdict.paragraphs.size() < kMostSweepCurves) {
      verdict.headline = fmt::format("How the {} changes with {}", shown.name, sweep.axis.label);
      verdict.paragraphs.push_back(fmt::format("Under {} it goes {}.", series.name, course));
      verdict.figures.push_back({series.name, shown.text(*last), "at " + number(last)});
    }
  }
  return verdict;
}

}  // namespace weft
