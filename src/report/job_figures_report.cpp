#include "report/job_figures_report.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/spelling.hpp"
#include "report/wording.hpp"
#include "settings/quantity_text.hpp"
#include "workload/training/training_job.hpp"

namespace weft::report {
namespace {

constexpr std::size_t kMostJobsInTables = 8;

std::string text_in(const JobResult& job, const std::string& key) {
  const std::optional<double> value = job.figure(key);
  return value ? figure_text(key, *value) : "-";
}

std::vector<std::string> step_lines(const JobResult& job) {
  std::string first = "step time " + text_in(job, "step_time_us");
  if (job.figure("mfu")) {
    first +=
        fmt::format(", {} tokens/s, MFU {}, {} of memory on each GPU", text_in(job, "tokens_per_s"),
                    text_in(job, "mfu"), text_in(job, "memory_per_gpu_bytes"));
  }
  if (!job.figure("compute_us")) return {first};
  std::vector<std::string> lines = {
      first, fmt::format("compute {}, pipeline bubble {}, exposed communication {}",
                         text_in(job, "compute_us"), text_in(job, "pipeline_bubble_us"),
                         text_in(job, "exposed_communication_us"))};
  std::vector<std::string> exposed;
  for (const std::string kind : {"tp", "cp", "ep", "pp", "dp"}) {
    const std::string key = "exposed_" + kind + "_us";
    if (job.figure(key) > 0) exposed.push_back(kind + ' ' + text_in(job, key));
  }
  if (!exposed.empty()) lines.push_back(fmt::format("exposed by {}", fmt::join(exposed, ", ")));
  return lines;
}

std::vector<std::string> request_lines(const JobResult& job) {
  std::vector<std::string> lines = {"requests " + text_in(job, "requests")};
  const auto quantiles = [&job](const std::string& name) {
    return fmt::format("p50 {}, p99 {}, max {}", text_in(job, name + "_p50_us"),
                       text_in(job, name + "_p99_us"), text_in(job, name + "_max_us"));
  };
  if (job.figure("transfer_p50_us")) lines[0] += ", transfer " + quantiles("transfer");
  if (!job.figure("transfer_share")) return lines;
  lines.push_back("first token " + quantiles("first_token"));
  lines.push_back(fmt::format(
      "prefill {}, KV cache {}; its transfer is {} of the time to the first token",
      text_in(job, "prefill_us"), text_in(job, "kv_cache_bytes"), text_in(job, "transfer_share")));
  return lines;
}

/// The first few jobs that have the figure.
std::vector<const JobResult*> jobs_with(const Results& results, std::string_view key) {
  std::vector<const JobResult*> jobs;
  for (const JobResult& job : results.jobs) {
    if (job.figure(key) && jobs.size() < kMostJobsInTables) jobs.push_back(&job);
  }
  return jobs;
}

/// A column for each job, and a row for each figure that any of them has.
Table figures_table(const std::vector<const JobResult*>& jobs,
                    const std::vector<NamedFigure>& figures, std::string caption) {
  Table table{.columns = {"Figure"}, .caption = std::move(caption)};
  for (const JobResult* job : jobs) table.columns.emplace_back(job->name, Column::Align::right);
  for (const auto& [key, title] : figures) {
    std::vector<Cell> row = {title};
    bool is_known = false;
    for (const JobResult* job : jobs) {
      row.emplace_back(text_in(*job, key));
      is_known = is_known || job->figure(key) > 0;
    }
    if (is_known) table.rows.push_back(std::move(row));
  }
  return table;
}

Chart step_parts_chart(const JobResult& job) {
  const double step = job.figure("step_time_us").value_or(0);
  Chart chart{.kind = Chart::Kind::bars,
              .title = "Where a step of " + job.name + " goes",
              .y = {"Time", "us"},
              .curves = {{"Time"}},
              .note = "Of each kind of parallelism, only the communication that nothing hides"};
  for (const auto& [key, title] : kPartsOfAStep) {
    const double time = job.figure(key).value_or(0);
    if (time == 0) continue;
    chart.categories.push_back(fmt::format("{}, {}", title, percent_text(time / step)));
    chart.curves[0].y.push_back(time);
  }
  return chart;
}

/// Draws so many passes at a time as one bar for each part, so that a bar stays visible. Waiting
/// for another stage comes first, and is left blank.
void add_stage(Chart& chart, std::span<const StepSpan> spans, std::uint32_t passes_at_a_time) {
  using enum StepPart;
  const auto row = static_cast<double>(chart.categories.size() - 1);
  while (!spans.empty()) {
    const std::uint32_t turn = spans[0].label.pass / passes_at_a_time;
    Time at = spans[0].start;
    StepTimes times = {};
    for (; !spans.empty() && spans[0].label.pass / passes_at_a_time == turn;
         spans = spans.subspan(1)) {
      time_in(times, spans[0].label.part) += spans[0].end - spans[0].start;
    }
    for (const StepPart part : {pp, forward, backward, tp, cp, ep, dp, optimizer}) {
      const Time start = std::exchange(at, at + time_in(times, part));
      if (part == pp || at == start) continue;
      Curve& curve = chart.curves[static_cast<std::size_t>(part)];
      curve.y.push_back(row);
      curve.low.push_back(in_us(start));
      curve.high.push_back(in_us(at));
    }
  }
}

std::optional<Chart> stage_timeline(const TrainingJob& training, const JobResult& job) {
  constexpr std::size_t kMostStages = 16;
  constexpr std::uint32_t kMostPassesInARow = 160;
  const std::optional<StepRecord> record = training.step_record([&job](std::size_t rank) {
    return RankOutcome{{}, {}, job.task_ends_of(rank)};
  });
  if (!record) return std::nullopt;
  Chart chart{.kind = Chart::Kind::timeline,
              .title = "A step of " + job.name + " in each pipeline stage",
              .x = {"Time", "us"},
              .curves = {{"Forward"},
                         {"Backward"},
                         {"Optimizer"},
                         {"Tensor parallelism"},
                         {"Context parallelism"},
                         {"Expert parallelism"},
                         {"Waiting"},
                         {"Data parallelism"}},
              .note =
                  "In a gap, a stage waits for another. A pass shows its exposed "
                  "communication at its end",
              .wide = true};
  const std::size_t stages = training.plan().graphs.size();
  const std::size_t rows = std::min(stages, kMostStages);
  const std::uint32_t at_a_time = (training.passes() + kMostPassesInARow - 1) / kMostPassesInARow;
  for (std::size_t row = 0; row < rows; ++row) {
    const auto stage = static_cast<Rank>(row * (stages - 1) / std::max<std::size_t>(rows - 1, 1));
    chart.categories.push_back(fmt::format("stage {}", stage));
    add_stage(chart, record->spans_of(stage), at_a_time);
  }
  std::erase_if(chart.curves, [](const Curve& curve) { return curve.y.empty(); });
  if (at_a_time > 1) chart.note += fmt::format(". Every {} passes are drawn together", at_a_time);
  if (rows < stages) chart.note += fmt::format(". {} of {} stages are shown", rows, stages);
  return chart;
}

}  // namespace

std::string figure_text(std::string_view key, double value) {
  if (key.ends_with("_us")) return microseconds_text(value);
  if (key == "memory_per_gpu_bytes") return fmt::format("{:.1f} GiB", value / (1_GiB).real());
  if (key.ends_with("_bytes")) return rounded((1_B).scaled(value));
  if (key == "mfu" || key == "efficiency" || key.ends_with("_share")) return percent_text(value);
  if (key == "parameters" && value >= 1e9) return fmt::format("{:.1f} billion", value / 1e9);
  return with_commas(std::llround(value));
}

std::vector<std::string> figure_lines(const JobResult& job) {
  std::vector<std::string> lines;
  if (job.figure("step_time_us")) lines = step_lines(job);
  if (job.figure("requests")) lines = request_lines(job);
  for (std::string& line : lines) line = fmt::format("{}: {}", job.name, line);
  return lines;
}

std::vector<KeyFigure> key_figures(const JobResult& job) {
  std::vector<KeyFigure> figures;
  const auto add = [&](const char* key, const char* label, std::string note) {
    if (job.figure(key)) figures.push_back({label, text_in(job, key), std::move(note)});
  };
  if (const auto exposed = job.figure("exposed_communication_us")) {
    const double share = *exposed / job.figure("step_time_us").value_or(*exposed);
    add("step_time_us", "Step time", percent_text(share) + " is exposed communication");
  }
  add("mfu", "MFU", text_in(job, "tokens_per_s") + " tokens a second");
  add("memory_per_gpu_bytes", "Memory", "on each GPU of the fullest stage");
  add("transfer_p99_us", "KV transfer, p99", "the median is " + text_in(job, "transfer_p50_us"));
  add("first_token_p50_us", "First token, median",
      text_in(job, "transfer_share") + " is the transfer");
  return figures;
}

Section training_section(const Scenario& scenario, const Results& results) {
  const std::vector<const JobResult*> jobs = jobs_with(results, "compute_us");
  Section section{"Training step"};
  if (jobs.empty()) return section;
  const JobResult& first = *jobs[0];
  const Job& job = scenario.jobs[static_cast<std::size_t>(&first - results.jobs.data())];
  if (auto timeline = stage_timeline(dynamic_cast<const TrainingJob&>(*job.workload), first)) {
    section.add(std::move(*timeline));
  }
  section.add(step_parts_chart(first));
  section.add(page_only(figures_table(jobs,
                                      {{"step_time_us", "Step time"},
                                       {"exposed_communication_us", "Exposed communication"},
                                       {"tokens_per_s", "Tokens a second"},
                                       {"mfu", "MFU"},
                                       {"efficiency", "Efficiency of matrix products"},
                                       {"parameters", "Parameters"},
                                       {"memory_per_gpu_bytes", "Memory on each GPU"}},
                                      "The mean step")));
  return section;
}

Section inference_section(const Results& results) {
  const std::vector<const JobResult*> jobs = jobs_with(results, "transfer_p50_us");
  if (jobs.empty()) return {"Inference"};
  return {"Inference",
          {page_only(figures_table(jobs,
                                   {{"requests", "Requests"},
                                    {"kv_cache_bytes", "KV cache of a request"},
                                    {"transfer_p50_us", "Transfer, median"},
                                    {"transfer_p99_us", "Transfer, p99"},
                                    {"transfer_max_us", "Transfer, longest"},
                                    {"prefill_us", "Prefill"},
                                    {"first_token_p50_us", "Time to the first token, median"},
                                    {"first_token_p99_us", "Time to the first token, p99"},
                                    {"transfer_share", "The transfer's share of that time"}},
                                   "A transfer lasts until its slowest shard has arrived"))}};
}

}  // namespace weft::report
