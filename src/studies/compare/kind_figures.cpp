#include "studies/compare/kind_figures.hpp"

#include <algorithm>

#include "report/job_figures_report.hpp"

namespace weft {
namespace {

/// It has a column for each of the figures that any row has above 0.
report::Table kind_table(const std::vector<const ComparedRow*>& rows, const char* caption,
                         const std::vector<report::NamedFigure>& figures) {
  report::Table table{.columns = {"Run"}, .caption = caption};
  for (const ComparedRow* row : rows) table.rows.push_back({row->name});
  for (const report::NamedFigure& figure : figures) {
    const auto has_it = [&](const ComparedRow* row) {
      return mean_kind_figure(*row, figure.key) > 0;
    };
    if (std::ranges::none_of(rows, has_it)) continue;
    table.columns.emplace_back(figure.title, report::Column::Align::right);
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const std::optional<double> value = mean_kind_figure(*rows[index], figure.key);
      table.rows[index].emplace_back(value ? report::figure_text(figure.key, *value) : "-");
    }
  }
  return table;
}

}  // namespace

std::optional<double> kind_figure(const JobFigures& run, std::string_view key) {
  const auto found = std::ranges::find(run.of_kind, key, &Figure::name);
  return found == run.of_kind.end() ? std::nullopt : std::optional(found->value);
}

std::optional<double> mean_kind_figure(const ComparedRow& row, std::string_view key) {
  if (row.seeds.empty()) return std::nullopt;
  double sum = 0;
  for (const JobFigures& run : row.seeds) {
    const std::optional<double> value = kind_figure(run, key);
    if (!value) return std::nullopt;
    sum += *value;
  }
  return sum / static_cast<double>(row.seeds.size());
}

std::vector<std::string> kind_figure_keys(const Comparison& comparison) {
  std::vector<std::string> keys;
  for (const ComparedRow* row : comparison.completed_rows()) {
    for (const Figure& figure : row->seeds[0].of_kind) {
      if (std::ranges::count(keys, figure.name) == 0) keys.push_back(figure.name);
    }
  }
  return keys;
}

std::vector<report::Block> kind_tables(const Comparison& comparison) {
  const std::vector<const ComparedRow*> rows = comparison.completed_rows();
  const std::vector<report::Table> tables = {
      kind_table(rows, "The parts of a step. Those from TP on are exposed communication",
                 {{"step_time_us", "Step"},
                  {"compute_us", "Compute"},
                  {"pipeline_bubble_us", "Bubble"},
                  {"exposed_tp_us", "TP"},
                  {"exposed_cp_us", "CP"},
                  {"exposed_ep_us", "EP"},
                  {"exposed_pp_us", "PP"},
                  {"exposed_dp_us", "DP"}}),
      kind_table(rows, "The KV cache's transfer, and its share of the time to the first token",
                 {{"transfer_p50_us", "Transfer p50"},
                  {"transfer_p99_us", "Transfer p99"},
                  {"first_token_p50_us", "First token p50"},
                  {"first_token_p99_us", "First token p99"},
                  {"transfer_share", "Share"}})};
  std::vector<report::Block> blocks;
  for (const report::Table& table : tables) {
    if (table.columns.size() > 1) blocks.emplace_back(table);
  }
  return blocks;
}

std::optional<report::Chart> step_losses_chart(const std::vector<const ComparedRow*>& rows) {
  report::Chart chart{.kind = report::Chart::Kind::stacked_bars,
                      .title = "What a step takes beyond its computing",
                      .y = {"Time", "us"},
                      .note = "The bubble, and the exposed communication of each parallelism."};
  for (const ComparedRow* row : rows) chart.categories.push_back(row->name);
  for (const auto& [key, title] : std::span(report::kPartsOfAStep).subspan(1)) {
    report::Curve curve{title};
    for (const ComparedRow* row : rows) curve.y.push_back(mean_kind_figure(*row, key).value_or(0));
    if (std::ranges::max(curve.y) > 0) chart.curves.push_back(std::move(curve));
  }
  if (chart.curves.empty()) return std::nullopt;
  return chart;
}

}  // namespace weft
