// A comparison as JSON, and as runs.csv.
#include <algorithm>

#include "io/csv.hpp"
#include "report/parts_report.hpp"
#include "report/summary.hpp"
#include "studies/compare/compare_report.hpp"
#include "studies/compare/kind_figures.hpp"
#include "studies/compare/row_causes.hpp"
#include "studies/compare/sweep.hpp"
#include "studies/report_parts.hpp"
#include "studies/statistics.hpp"

namespace weft {
namespace {

std::optional<double> if_of_packets(const JobFigures& run, double figure) {
  return run.counters.are_of_packets ? std::optional(figure) : std::nullopt;
}

Json seed_json(const JobFigures& run) {
  Json json = {{"seed", run.seed}, {"completed", run.failure.empty()}};
  if (run.failure.empty()) {
    json["time_us"] = run.time_us;
  } else {
    json["reason"] = run.failure;
  }
  return json;
}

Json row_figures_json(const ComparedRow& row) {
  const std::vector<double> times = row.samples(&JobFigures::time_us);
  return {
      {"slowdown", row.slowdown.share},
      {"recurring_slowdown", row.recurring.share},
      {"cost_per_day", row.cost_per_day()},
      {"cost_once", row.cost_once()},
      {"cost_at_onset", row.cost_at_onset()},
      {"tied", row.slowdown.tied},
      {"uncertain", row.slowdown.uncertain},
      {"time_us", mean_of(times)},
      {"spread_us",
       {{"min", std::ranges::min(times)},
        {"max", std::ranges::max(times)},
        {"deviation", deviation_of(times)}}},
      {"busbw_GBps", row.mean(&JobFigures::busbw_gbytes)},
      {"p99_flow_us", row.mean(&JobFigures::p99_flow_us)},
      {"p99_packet_us", or_null(if_of_packets(row.seeds[0], row.mean(&JobFigures::p99_packet_us)))},
      {"flow_slowdown",
       {{"p50", row.mean(&JobFigures::p50_flow_slowdown)},
        {"p99", row.mean(&JobFigures::p99_flow_slowdown)}}},
      {"margin", row.mean(&JobFigures::margin)},
      {"recovery_us", or_null(row.recovery_us())},
      {"communication_share", row.mean(&JobFigures::communication_share)}};
}

Json causes_json(const Comparison& comparison, const ComparedRow& row) {
  Json findings = Json::array();
  for (const Finding& finding : row.findings) {
    findings.push_back({{"cause", finding.cause}, {"where", finding.where}});
  }
  return {{"cause", or_null(cause_of(comparison, row).phrase)}, {"findings", findings}};
}

Json row_json(const Comparison& comparison, const ComparedRow& row) {
  Json json = {
      {"name", row.name}, {"set", changes_json(row.changes)}, {"completed", row.completed()}};
  if (row.completed()) {
    json.update(row_figures_json(row));
    for (const Figure& figure : row.seeds[0].of_kind) {
      json[figure.name] = or_null(mean_kind_figure(row, figure.name));
    }
  } else {
    json["reason"] = row.failure;
    for (const char* key :
         {"slowdown", "recurring_slowdown", "cost_per_day", "cost_once", "cost_at_onset"}) {
      json[key] = nullptr;
    }
  }
  if (row.completed()) json.update(causes_json(comparison, row));
  if (row.scenario) {
    json["mechanisms"] = mechanisms_text(*row.scenario);
    json["parts"] = parts_json(row.parts);
    json["fabric_per_day"] = row.fabric_per_day();
    json["job"] = row.scenario->jobs[row.job].name;
    json["cost"] = rates_json(row.rates);
    json["nic_gbps"] = in_gbps(row.nic_rate);
  }
  Json& seeds = json["seeds"] = Json::array();
  for (const JobFigures& run : row.seeds) seeds.push_back(seed_json(run));
  json["results"] = row.results ? results_document(*row.scenario, *row.results) : Json();
  return json;
}

/// Those that any row changes.
std::vector<std::string> changed_keys(const Comparison& comparison) {
  std::vector<std::string> keys;
  for (const ComparedRow& row : comparison.rows) {
    for (const Change& change : row.changes) {
      if (std::ranges::count(keys, change.key) == 0) keys.push_back(change.key);
    }
  }
  std::erase(keys, "seed");  // it has a column of its own
  return keys;
}

void add_run(CsvWriter& csv, const ComparedRow& row, const JobFigures& run) {
  csv.add(row.name);
  row.scenario ? csv.add(run.seed, row.scenario->jobs[row.job].name) : csv.add_empty(2);
  csv.add(run.failure.empty());
  if (run.failure.empty()) {
    csv.add(run.time_us, run.ideal_us, CsvWriter::Significant{run.busbw_gbytes, 6}, run.p99_flow_us,
            if_of_packets(run, run.p99_packet_us), run.recovery_us,
            CsvWriter::Fixed{run.communication_share, 4});
  } else {
    csv.add_empty(7);
  }
  if (row.completed()) {
    csv.add(CsvWriter::Fixed{row.slowdown.share, 6}, CsvWriter::Fixed{row.cost_per_day(), 2});
  } else {
    csv.add_empty(2);
  }
  for (const auto& counter : run.counters.named()) {
    run.ideal_us > 0 ? csv.add(counter.second) : csv.add_empty(1);
  }
  csv.add(run.failure);
}

/// These follow the changed keys.
void add_prices(CsvWriter& csv, const ComparedRow& row) {
  if (row.completed()) {
    csv.add(CsvWriter::Fixed{row.recurring.share, 6}, CsvWriter::Significant{row.cost_once(), 6},
            CsvWriter::Significant{row.cost_at_onset(), 6});
  } else {
    csv.add_empty(3);
  }
  csv.add(row.scenario ? std::optional(in_gbps(row.nic_rate)) : std::nullopt);
}

}  // namespace

Json compare_json(const Comparison& comparison) {
  Json json = document_head("compare", comparison.name);
  json["fastest"] = comparison.fastest ? Json(*comparison.fastest) : Json();
  json["nic_bandwidth_differs"] = comparison.nic_rates_differ();
  json["work_differs"] = compares_other_work(comparison);
  json["notes"] = comparison_notes(comparison);
  for (const ComparedRow& row : comparison.rows) json["runs"].push_back(row_json(comparison, row));
  return json;
}

void write_runs_csv(std::ostream& out, const Comparison& comparison) {
  const std::vector<std::string> keys = changed_keys(comparison);
  CsvWriter csv(out);
  csv.add("run", "seed", "job", "completed", "time_us", "ideal_us", "busbw_GBps", "p99_flow_us",
          "p99_packet_us", "recovery_us", "communication_share", "slowdown", "cost_per_day");
  for (const auto& counter : Counters{}.named()) csv.add(std::string(counter.first));
  csv.add("reason");
  for (const std::string& key : keys) csv.add(key);
  csv.add("recurring_slowdown", "cost_once", "cost_at_onset", "nic_gbps");
  const std::vector<std::string> of_kind = kind_figure_keys(comparison);
  for (const std::string& key : of_kind) csv.add(key);
  csv.row();
  for (const ComparedRow& row : comparison.rows) {
    const std::vector<JobFigures> refused = {{.failure = row.failure}};
    for (const JobFigures& run : row.seeds.empty() ? refused : row.seeds) {
      add_run(csv, row, run);
      for (const std::string& key : keys) {
        const auto change = std::ranges::find(row.changes, key, &Change::key);
        csv.add(change == row.changes.end() ? "" : one_line(change->value));
      }
      add_prices(csv, row);
      for (const std::string& key : of_kind) csv.add(kind_figure(run, key));
      csv.row();
    }
  }
}

}  // namespace weft
