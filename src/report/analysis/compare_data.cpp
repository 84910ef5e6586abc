#include <fmt/ostream.h>

#include <algorithm>

#include "analysis/statistics.hpp"
#include "formats/csv.hpp"
#include "report/analysis/compare_report.hpp"
#include "report/analysis/compare_verdict.hpp"
#include "report/analysis/documents.hpp"
#include "report/names.hpp"

namespace weft {
namespace {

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
  const std::optional<double> recovery = row.recovery_us();
  return {{"slowdown", row.slowdown.share},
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
          {"p99_packet_us", row.mean(&JobFigures::p99_packet_us)},
          {"recovery_us", recovery ? Json(*recovery) : Json()},
          {"communication_share", row.mean(&JobFigures::communication_share)}};
}

Json row_json(const ComparedRow& row) {
  Json json = {
      {"name", row.name}, {"set", changes_json(row.changes)}, {"completed", row.completed()}};
  if (row.completed()) {
    json.update(row_figures_json(row));
  } else {
    json["reason"] = row.failure;
    for (const char* key :
         {"slowdown", "recurring_slowdown", "cost_per_day", "cost_once", "cost_at_onset"}) {
      json[key] = nullptr;
    }
  }
  if (row.scenario) {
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

void write_run(std::ostream& out, const ComparedRow& row, const JobFigures& run) {
  if (row.scenario) {
    fmt::print(out, "{},{},", run.seed, cell(row.scenario->jobs[row.job].name));
  } else {
    out << ",,";
  }
  if (run.failure.empty()) {
    fmt::print(out, "true,{},{},{:.6g},{},{},{},{:.4f},", run.time_us, run.ideal_us,
               run.busbw_gbytes, run.p99_flow_us, run.p99_packet_us,
               run.recovery_us ? fmt::to_string(*run.recovery_us) : "", run.communication_share);
  } else {
    out << "false,,,,,,,,";
  }
  out << (row.completed() ? fmt::format("{:.6f},{:.2f},", row.slowdown.share, row.cost_per_day())
                          : ",,");
  for (const auto& counter : named_counters(run.counters)) {
    out << (run.ideal_us > 0 ? std::to_string(counter.second) : "") << ',';
  }
  out << cell(run.failure);
}

/// These follow the changed keys, and end the line.
void write_later_columns(std::ostream& out, const ComparedRow& row) {
  out << (row.completed() ? fmt::format(",{:.6f},{:.6g},{:.6g},", row.recurring.share,
                                        row.cost_once(), row.cost_at_onset())
                          : ",,,,");
  fmt::print(out, "{}\n", row.scenario ? fmt::to_string(in_gbps(row.nic_rate)) : "");
}

}  // namespace

std::string compare_json(const Comparison& comparison) {
  Json json = document_head("compare", comparison.name);
  json["fastest"] = comparison.fastest ? Json(*comparison.fastest) : Json();
  json["nic_bandwidth_differs"] = comparison.nic_rates_differ();
  json["notes"] = comparison_notes(comparison);
  for (const ComparedRow& row : comparison.rows) json["runs"].push_back(row_json(row));
  return dump(json);
}

void write_runs_csv(std::ostream& out, const Comparison& comparison) {
  const std::vector<std::string> keys = changed_keys(comparison);
  out << "run,seed,job,completed,time_us,ideal_us,busbw_GBps,p99_flow_us,p99_packet_us,"
         "recovery_us,communication_share,slowdown,cost_per_day,";
  for (const auto& counter : named_counters({})) out << counter.first << ',';
  out << "reason";
  for (const std::string& key : keys) out << ',' << cell(key);
  out << ",recurring_slowdown,cost_once,cost_at_onset,nic_gbps\n";
  for (const ComparedRow& row : comparison.rows) {
    const std::vector<JobFigures> refused = {{.failure = row.failure}};
    for (const JobFigures& run : row.seeds.empty() ? refused : row.seeds) {
      out << cell(row.name) << ',';
      write_run(out, row, run);
      for (const std::string& key : keys) {
        const auto change = std::ranges::find(row.changes, key, &Change::key);
        out << ',' << (change == row.changes.end() ? "" : cell(one_line(change->value)));
      }
      write_later_columns(out, row);
    }
  }
}

}  // namespace weft
