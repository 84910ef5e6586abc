#include "studies/compare/compare_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/spelling.hpp"
#include "report/job_figures_report.hpp"
#include "report/parts_report.hpp"
#include "report/summary.hpp"
#include "report/wording.hpp"
#include "settings/quantity_text.hpp"
#include "studies/compare/kind_figures.hpp"
#include "studies/compare/row_causes.hpp"
#include "studies/compare/sweep.hpp"
#include "studies/report_parts.hpp"
#include "studies/statistics.hpp"

namespace weft {
namespace {

using report::Chart;
using report::Tone;

constexpr auto kJobTime = &JobFigures::time_us;

std::string comparison_subtitle(const Comparison& comparison) {
  const ComparedRow& first = *std::ranges::find_if(
      comparison.rows, [](const ComparedRow& row) { return row.scenario != nullptr; });
  const std::string fabric = fabric_text(first.scenario->graph);
  const bool is_one_fabric = std::ranges::all_of(comparison.rows, [&](const ComparedRow& row) {
    return !row.scenario || fabric_text(row.scenario->graph) == fabric;
  });
  return fmt::format(
      "job {}{}; {} engine{}", first.scenario->jobs[first.job].name,
      is_one_fabric ? " on " + fabric : "", comparison.has_flows() ? "flow" : "packet",
      comparison.seeds > 1 ? fmt::format("; means of {} seeds", comparison.seeds) : "");
}

std::string recovery_cell(const ComparedRow& row) {
  const std::optional<double> recovery = row.recovery_us();
  return recovery ? microseconds_text(*recovery) : "-";
}

std::string spread_cell(const ComparedRow& row) {
  return percent_text(deviation_of(row.samples(kJobTime)) / row.mean(kJobTime));
}

std::string slowdown_cell(const Slowdown& slowdown) {
  if (slowdown.uncertain) return percent_text(slowdown.share) + " (uncertain)";
  return percent_text(slowdown.share) + (slowdown.tied ? " (tie)" : "");
}

std::string kind_cell(const ComparedRow& row, std::string_view key) {
  const std::optional<double> value = mean_kind_figure(row, key);
  return value ? report::figure_text(key, *value) : "-";
}

bool any_row_pays(const Comparison& comparison, double (ComparedRow::*cost)() const) {
  return std::ranges::any_of(comparison.completed_rows(), [cost](const ComparedRow* row) {
    return rounded_dollars((row->*cost)()) > 0;
  });
}

std::string times_cell(double ratio) { return fmt::format("{:.2f}x", ratio); }

report::Table comparison_table(const Comparison& comparison) {
  using Row = const ComparedRow&;
  struct Column {
    const char* title;
    std::string (*text)(Row);
    bool shown = true;
  };
  const bool has_faults = std::ranges::any_of(
      comparison.rows, [](Row row) { return row.scenario && !row.scenario->faults.empty(); });
  const bool has_model = std::ranges::count(kind_figure_keys(comparison), "mfu") > 0;
  const bool is_ranked = !compares_other_work(comparison);
  const bool shows_flows = !is_ranked && is_of_single_flows(comparison);
  const bool shows_fabric = is_ranked && comparison.fabric_costs_differ();
  std::vector<Column> columns = {
      {"NIC", [](Row row) { return nic_rate_text(row.nic_rate); }, comparison.nic_rates_differ()},
      {"Time", [](Row row) { return microseconds_text(row.mean(kJobTime)); }},
      {"Margin", [](Row row) { return percent_text(row.mean(&JobFigures::margin)); },
       comparison.has_flows()},
      {"Spread", spread_cell, comparison.seeds > 1},
      {"Bus GB/s",
       [](Row row) { return fmt::format("{:.2f}", row.mean(&JobFigures::busbw_gbytes)); },
       !has_model},
      {"Tokens/s", [](Row row) { return kind_cell(row, "tokens_per_s"); }, has_model},
      {"MFU", [](Row row) { return kind_cell(row, "mfu"); }, has_model},
      {"Memory", [](Row row) { return kind_cell(row, "memory_per_gpu_bytes"); }, has_model},
      {"p99 latency",
       [](Row row) { return microseconds_text(row.mean(&JobFigures::p99_packet_us)); },
       !comparison.has_flows()},
      {"Recovery", recovery_cell, has_faults},
      {"Comm.", [](Row row) { return percent_text(row.mean(&JobFigures::communication_share)); }},
      {"Median flow", [](Row row) { return times_cell(row.mean(&JobFigures::p50_flow_slowdown)); },
       shows_flows},
      {"p99 flow", [](Row row) { return times_cell(row.mean(&JobFigures::p99_flow_slowdown)); },
       shows_flows},
      {"Slowdown", [](Row row) { return slowdown_cell(row.slowdown); }, is_ranked},
      {"Recurring", [](Row row) { return slowdown_cell(row.recurring); },
       is_ranked && recurring_differs(comparison)},
      {"Cost a day", [](Row row) { return dollars_text(row.cost_per_day()); }, is_ranked},
      {"Fabric a day", [](Row row) { return dollars_text(row.fabric_per_day()); }, shows_fabric},
      {"Cost once", [](Row row) { return dollars_text(row.cost_once()); },
       any_row_pays(comparison, &ComparedRow::cost_once)},
      {"At onset", [](Row row) { return dollars_text(row.cost_at_onset()); },
       any_row_pays(comparison, &ComparedRow::cost_at_onset)}};
  std::erase_if(columns, [](const Column& column) { return !column.shown; });

  report::Table table{{comparison.keys.begin(), comparison.keys.end()}};
  if (table.columns.empty()) table.columns.emplace_back("Variant");
  for (const Column& column : columns) table.columns.emplace_back(column.title);
  for (Row row : comparison.rows) {
    std::vector<report::Cell>& cells = table.rows.emplace_back();
    if (comparison.keys.empty()) cells.emplace_back(row.name);
    for (std::size_t key = 0; key < comparison.keys.size(); ++key) {
      cells.emplace_back(one_line(row.changes[key].value));
    }
    if (!row.completed()) {
      cells.emplace_back(row.scenario ? "failed" : "refused", Tone::bad);
      cells.resize(table.columns.size(), "-");
      continue;
    }
    if (is_ranked && comparison.rows.size() > 1 && row.slowdown.share == 0) {
      cells[0].tone = Tone::good;
    }
    for (const Column& column : columns) cells.emplace_back(column.text(row));
  }
  return table;
}

/// The page has every row, with its mechanisms. The text has only the rows with a cause.
std::vector<report::Block> cause_tables(const Comparison& comparison) {
  report::Table page{{"Run", "Mechanisms", "Cause"}};
  report::Table text{{"Run", "Cause"}};
  const bool is_ranked = !compares_other_work(comparison);
  for (const ComparedRow* row : comparison.completed_rows()) {
    const std::string cause = cause_of(comparison, *row).phrase;
    const bool is_asked = is_ranked && is_behind(*row);
    const char* const none = is_asked ? "nothing stands out" : "-";
    page.rows.push_back({row->name, mechanisms_text(*row->scenario), cause.empty() ? none : cause});
    if (is_asked && !cause.empty()) text.rows.push_back({row->name, cause});
  }
  std::vector<report::Block> blocks;
  if (!page.rows.empty()) blocks.push_back(page_only(page));
  if (!text.rows.empty()) blocks.push_back(text_only(text));
  return blocks;
}

/// Bars stay readable for only so many rows.
std::vector<const ComparedRow*> charted_rows(const Comparison& comparison, std::size_t most) {
  std::vector<const ComparedRow*> rows = comparison.completed_rows();
  if (rows.size() <= most) return rows;
  std::ranges::stable_sort(rows, {}, [](const ComparedRow* row) { return row->slowdown.share; });
  rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(most) - 1, rows.end() - 1);
  return rows;
}

std::string charted_note(const Comparison& comparison, std::size_t shown) {
  if (shown == comparison.completed_rows().size()) return "";
  return fmt::format(" It shows the fastest {} and the slowest.", shown - 1);
}

Chart row_bars(const Comparison& comparison, std::string title, report::Axis axis, std::string note,
               const std::function<std::vector<double>(const ComparedRow&)>& values_of) {
  constexpr std::size_t kMostBars = 30;
  Chart chart{.kind = Chart::Kind::bars, .title = std::move(title), .y = std::move(axis)};
  report::Curve curve{chart.y.label};
  for (const ComparedRow* row : charted_rows(comparison, kMostBars)) {
    const std::vector<double> samples = values_of(*row);
    chart.categories.push_back(row->name);
    curve.y.push_back(mean_of(samples));
    if (samples.size() == 1) continue;
    curve.low.push_back(std::ranges::min(samples));
    curve.high.push_back(std::ranges::max(samples));
  }
  if (!curve.low.empty()) note += " Whiskers span the seeds.";
  chart.note = note + charted_note(comparison, chart.categories.size());
  chart.curves.push_back(std::move(curve));
  return chart;
}

Chart flow_times_chart(const Comparison& comparison) {
  constexpr std::size_t kMostCurves = 8;
  Chart chart{.kind = Chart::Kind::distribution,
              .title = "Flows against their ideal time",
              .x = {"Time over ideal time", "×", true},
              .y = {"Flows at or below"}};
  for (const ComparedRow* row : charted_rows(comparison, kMostCurves)) {
    report::Curve& curve = chart.curves.emplace_back(report::Curve{row->name});
    for (const FlowResult& flow : row->results->jobs[row->job].flows) {
      if (flow.completed()) curve.x.push_back(flow.slowdown());
    }
  }
  chart.note = fmt::format("{}A job waits for the right-hand end of its curve.{}",
                           comparison.seeds > 1 ? "On the first seed. " : "",
                           charted_note(comparison, chart.curves.size()));
  return chart;
}

/// Nothing where the flows are all of one size.
std::optional<Chart> slowdown_by_size_chart(const Comparison& comparison) {
  constexpr std::size_t kMostCurves = 8;
  Chart chart{.title = "Slowdown by flow size",
              .x = {"Message size, up to", "B", true},
              .y = {"p99 time over the ideal", "×", true}};
  bool has_sizes = false;
  for (const ComparedRow* row : charted_rows(comparison, kMostCurves)) {
    report::Curve& curve = chart.curves.emplace_back(report::Curve{row->name});
    for (const SizeClass& sizes : row->results->jobs[row->job].by_size) {
      curve.x.push_back(sizes.up_to.real());
      curve.y.push_back(sizes.slowdown.p99);
      curve.notes.push_back("the median is " + times_cell(sizes.slowdown.p50));
    }
    has_sizes = has_sizes || curve.x.size() > 1;
  }
  chart.note = fmt::format("The 99th percentile of each size{}.{}",
                           comparison.seeds > 1 ? ", on the first seed" : "",
                           charted_note(comparison, chart.curves.size()));
  return has_sizes ? std::optional(chart) : std::nullopt;
}

Chart daily_costs_chart(const Comparison& comparison) {
  constexpr std::size_t kMostBars = 30;
  Chart chart{.kind = Chart::Kind::stacked_bars,
              .title = "Cost a day, with the fabric",
              .y = {"Cost a day", "$"},
              .curves = {{"The fabric"}, {"GPUs that wait for it"}}};
  for (const ComparedRow* row : charted_rows(comparison, kMostBars)) {
    chart.categories.push_back(row->name);
    chart.curves[0].y.push_back(row->fabric_per_day());
    chart.curves[1].y.push_back(row->cost_per_day());
  }
  chart.note =
      "Its parts and power, and its slowdown." + charted_note(comparison, chart.categories.size());
  return chart;
}

std::vector<report::Block> curve_charts(const Comparison& comparison) {
  const std::optional<Sweep> sweep = sweep_of(comparison);
  if (!sweep) return {};
  // Two points are no curve, and bars show them better.
  const bool is_short = std::ranges::all_of(
      sweep->series, [](const Sweep::Series& series) { return series.points.size() < 3; });
  if (is_short && !sweep->changes_work) return {};
  return sweep_charts(comparison, *sweep);
}

std::vector<report::Block> flow_charts(const Comparison& comparison) {
  if (!comparison.fastest) return {};
  std::vector<report::Block> charts = {flow_times_chart(comparison)};
  if (std::optional<Chart> sizes = slowdown_by_size_chart(comparison)) charts.emplace_back(*sizes);
  return charts;
}

std::vector<report::Block> comparison_charts(const Comparison& comparison) {
  if (!comparison.fastest || compares_other_work(comparison)) return {};
  using Row = const ComparedRow&;
  const auto of = [](double JobFigures::*figure) {
    return [figure](Row row) { return row.samples(figure); };
  };
  Chart times = row_bars(comparison, "Job time", {"Time", "us"},
                         "Compute included; shorter is better.", of(kJobTime));
  times.y_marks.push_back(
      {"ideal", comparison.rows[*comparison.fastest].mean(&JobFigures::ideal_us)});
  std::vector<report::Block> charts = {
      times,
      row_bars(comparison, "Cost of the slowdown", {"Cost a day", "$"},
               "Of what recurs, against the best row.",
               [](Row row) { return std::vector{rounded_dollars(row.cost_per_day())}; }),
      row_bars(comparison, "Bus bandwidth", {"Bus bandwidth", "GB/s"},
               "Or a sender's mean rate, where the job is not one collective.",
               of(&JobFigures::busbw_gbytes))};
  if (!comparison.has_flows()) {
    charts.emplace_back(row_bars(comparison, "Tail latency", {"99th percentile", "us"},
                                 "Of packets, from NIC to NIC.", of(&JobFigures::p99_packet_us)));
  }
  if (std::ranges::any_of(comparison.completed_rows(), [](const ComparedRow* row) {
        return row->recovery_us().value_or(0) > 0;
      })) {
    charts.emplace_back(
        row_bars(comparison, "Recovery", {"Time", "us"},
                 "From a fault until all that it lost had been made good.",
                 [](Row row) { return std::vector{row.recovery_us().value_or(NAN)}; }));
  }
  if (any_row_pays(comparison, &ComparedRow::cost_once)) {
    charts.emplace_back(row_bars(comparison, "Cost of the faults that end", {"Cost once", "$"},
                                 "Against the same row without them.", [](Row row) {
                                   return std::vector{rounded_dollars(row.cost_once())};
                                 }));
  }
  constexpr std::size_t kMostSteps = 30;
  if (auto losses = step_losses_chart(charted_rows(comparison, kMostSteps))) {
    charts.emplace_back(std::move(*losses));
  }
  if (comparison.fabric_costs_differ()) charts.emplace_back(daily_costs_chart(comparison));
  return charts;
}

/// The counters that rose in any row.
report::Table counters_table(const Comparison& comparison) {
  report::Table table{{"Run"}};
  table.caption = comparison.seeds > 1 ? "All jobs, on the first seed" : "All jobs";
  std::vector<Counters::Named> counted;
  for (const ComparedRow& row : comparison.rows) {
    if (!row.results) continue;
    counted.push_back(row.results->counters.named());
    table.rows.push_back({row.name});
  }
  for (std::size_t column = 0; column < Counters{}.named().size(); ++column) {
    if (std::ranges::all_of(
            counted, [column](const auto& row) { return row[column].second.value_or(0) == 0; })) {
      continue;
    }
    table.columns.emplace_back(counter_title(counted[0][column].first));
    for (std::size_t row = 0; row < counted.size(); ++row) {
      const std::optional<std::int64_t> count = counted[row][column].second;
      const bool is_size = counted[row][column].first.ends_with("_bytes");
      table.rows[row].emplace_back(!count    ? "-"
                                   : is_size ? rounded(Bytes(*count))
                                             : with_commas(*count));
    }
  }
  return table;
}

std::vector<report::Block> fabric_tables(const Comparison& comparison) {
  if (!comparison.fabric_costs_differ()) return {};
  report::Table table{{"Run", "Switches", "Cables", "Optics", "Price", "Power", "Fabric a day"}};
  for (const ComparedRow* row : comparison.completed_rows()) {
    const Parts& parts = row->parts;
    table.rows.push_back({row->name, with_commas(parts.switches), with_commas(parts.cables),
                          with_commas(parts.optics), price_text(parts.dollars),
                          power_text(parts.watts), dollars_text(row->fabric_per_day())});
  }
  return {page_only(table)};
}

std::vector<report::Block> winner_settings(const Comparison& comparison) {
  if (!comparison.fastest || comparison.rows.size() == 1 || compares_other_work(comparison)) {
    return {};
  }
  const ComparedRow& fastest = comparison.rows[*comparison.fastest];
  if (fastest.changes.empty()) return {};
  return {page_only(report::Code{"For weft run, to see the fastest row's own report",
                                 set_flags(fastest.changes) + '\n'})};
}

std::vector<report::Block> variant_settings(const Comparison& comparison) {
  if (!comparison.keys.empty() || comparison.rows.size() == 1) return {};
  report::Table table{{"Variant", "Changes"}};
  for (const ComparedRow& row : comparison.rows) {
    table.rows.push_back(
        {row.name, row.changes.empty() ? "none" : changes_text(row.changes, ", ")});
  }
  return {page_only(table)};
}

}  // namespace

report::Document compare_document(const Comparison& comparison) {
  const report::Paragraph legend{fmt::format(
      "{}{} Comm. is the share of the job's time that is exposed communication.{}",
      comparison.seeds > 1 ? "Spread is the standard deviation of the time between seeds. " : "",
      comparison.has_flows() ? "Margin is how far the time may lie from what packets would give."
                             : "Latency is that of packets.",
      comparison.rows.size() > 1 && !compares_other_work(comparison) ? " A tick marks the fastest."
                                                                     : "")};
  return {.command = "compare",
          .title = comparison.name,
          .subtitle = comparison_subtitle(comparison),
          .verdict = comparison_verdict(comparison),
          .sections = {{"Runs", {comparison_table(comparison), page_only(legend)}},
                       {"Why", cause_tables(comparison)},
                       {"Curves", curve_charts(comparison)},
                       {"In detail", kind_tables(comparison)},
                       {"Side by side", comparison_charts(comparison)},
                       {"Flows", flow_charts(comparison)},
                       {"Parts", fabric_tables(comparison)},
                       {"Counters", {page_only(counters_table(comparison))}},
                       {"Variants", variant_settings(comparison)},
                       {"Settings to copy", winner_settings(comparison)}}};
}

}  // namespace weft
