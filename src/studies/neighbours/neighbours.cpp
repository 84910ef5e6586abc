#include "studies/neighbours/neighbours.hpp"

#include <algorithm>
#include <functional>

#include "core/spelling.hpp"
#include "scenario/scenario_file.hpp"
#include "studies/report_parts.hpp"
#include "studies/variations.hpp"

namespace weft {
namespace {

/// Each job takes two runs, and its load on every port is kept.
constexpr std::size_t kMostNeighbours = 200;
constexpr double kLeastSlowdown = 0.005;

/// What one run of some of the jobs gave.
struct SubsetRun {
  std::vector<double> time_us;  ///< by the job's place in the whole scenario
  double margin = 0;
  std::string failure = {};
  std::vector<Bytes> sent = {};  ///< by port
};

/// A job whose predecessor is missing starts when it did among all.
SubsetRun run_subset(const Scenario& whole, const Results& together,
                     const std::function<bool(JobId)>& is_kept, Batch& batch) {
  std::vector<JobId> kept;
  Value::List jobs;
  for (JobId id = 0; id < static_cast<JobId>(whole.jobs.size()); ++id) {
    if (!is_kept(id)) continue;
    const std::optional<JobId> after = whole.jobs[id].after;
    kept.push_back(id);
    jobs.push_back(after && !is_kept(*after) ? job_keys_from(whole, id, together.jobs[id].start)
                                             : whole.settings["jobs"].items()[id]);
  }
  // A run needs a job to end with, and background jobs alone are run only to see what they load.
  const bool is_background =
      std::ranges::all_of(kept, [&](JobId id) { return whole.jobs[id].background; });
  if (is_background) jobs[0].edit("background") = Value(false);
  Scenario scenario = whole.with({{"jobs", jobs}, {"probes", Value::List{}}});
  scenario.engine = whole.engine;
  if (is_background) scenario.until = together.simulated;
  const Results results = batch.run(scenario);
  SubsetRun run{std::vector<double>(whole.jobs.size()), results.engine.margin};
  for (JobId place = 0; place < static_cast<JobId>(kept.size()); ++place) {
    run.time_us[kept[place]] = in_us(results.jobs[place].time);
  }
  if (!is_background) {
    run.failure = job_figures(scenario, results, choose_job(scenario, "")).failure;
  }
  if (kept.size() > 1) return run;
  for (const PortResult& port : results.ports) run.sent.push_back(port.counters.tx_bytes);
  return run;
}

/// Ports that carry only a job's ACKs do not count. The first is the longest in use by both.
std::vector<SharedLink> shared_links(const Graph& graph, const std::vector<Bytes>& own,
                                     const std::vector<Bytes>& others) {
  constexpr std::int64_t kTrifle = 20;
  const Bytes own_least = std::ranges::max(own) / kTrifle;
  const Bytes others_least = std::ranges::max(others) / kTrifle;
  std::vector<SharedLink> links;
  std::size_t index = 0;
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    for (PortId port = 0; port < graph.ports(node).size(); ++port, ++index) {
      if (own[index] > own_least && others[index] > others_least) {
        links.push_back({node, port, own[index], others[index]});
      }
    }
  }
  std::ranges::stable_sort(links, std::greater(), [&graph](const SharedLink& link) {
    return wire_time(link.own + link.others, graph.cable(graph.ports(link.node)[link.port]).rate);
  });
  return links;
}

/// The job whose absence helps most. Where each hides behind another, the one that shares most.
void find_worst(NeighbouredJob& victim, const Graph& graph, const std::vector<SubsetRun>& alone) {
  const double least = kLeastSlowdown + victim.margin;
  if (victim.slowdown() <= least) return;
  std::pair<double, Bytes> most(-1, 0_B);
  for (JobId other = 0; other < static_cast<JobId>(alone.size()); ++other) {
    if (other == victim.job) continue;
    std::vector<SharedLink> links = shared_links(graph, alone[victim.job].sent, alone[other].sent);
    const double relief = victim.slowdown_by(other);
    const std::pair blame(relief > least ? relief : 0, links.empty() ? 0_B : links[0].others);
    if (blame <= most) continue;
    most = blame;
    victim.worst = other;
    victim.links = std::move(links);
  }
}

/// Adds one seed's part to the means, and returns each job's run alone. Sets `failure` if need be.
std::vector<SubsetRun> add_seed(const Scenario& scenario, double weight,
                                std::vector<NeighbouredJob>& victims, std::string& failure,
                                Batch& batch) {
  const Results together = batch.run(scenario);
  failure = job_figures(scenario, together, victims[0].job).failure;
  if (!failure.empty()) return {};
  const std::size_t count = scenario.jobs.size();
  std::vector<SubsetRun> alone(count);
  std::vector<SubsetRun> without(count);
  // Of two jobs, one without the other is alone.
  batch.for_each(count == 2 ? count : 2 * count, [&](std::size_t index) {
    const auto job = static_cast<JobId>(index % count);
    const bool is_alone = index < count;
    if (!is_alone && victims.size() == 1 && victims[0].job == job) return;
    (is_alone ? alone : without)[job] = run_subset(
        scenario, together, [&](JobId id) { return (id == job) == is_alone; }, batch);
  });
  if (count == 2) without = {alone[1], alone[0]};
  for (JobId id = 0; id < static_cast<JobId>(count); ++id) {
    const std::string name = in_quotes(scenario.jobs[id].name);
    if (!without[id].failure.empty()) {
      failure = fmt::format("without job {}, {}", name, without[id].failure);
    }
    if (!alone[id].failure.empty()) failure = "alone, " + alone[id].failure;
  }
  for (NeighbouredJob& victim : victims) {
    victim.time_us += weight * in_us(together.jobs[victim.job].time);
    victim.alone_us += weight * alone[victim.job].time_us[victim.job];
    victim.margin += weight * (together.engine.margin + alone[victim.job].margin);
    victim.without_us.resize(count);
    for (JobId other = 0; other < static_cast<JobId>(count); ++other) {
      if (other != victim.job) {
        victim.without_us[other] += weight * without[other].time_us[victim.job];
      }
    }
  }
  return alone;
}

void time_neighbours(NeighbourRow& row, const CompareOptions& options, Batch& batch) {
  const Scenario& first = row.scenario;
  std::vector<NeighbouredJob> victims;
  for (JobId id = 0; id < static_cast<JobId>(first.jobs.size()); ++id) {
    const bool is_timed =
        options.job.empty() ? !first.jobs[id].background : first.jobs[id].name == options.job;
    if (is_timed) victims.push_back({id, cost_rates(first, id)});
  }
  std::string failure;
  std::vector<SubsetRun> alone;
  // The links are those of the first seed, which so comes last.
  for (std::size_t seed = options.seeds; seed-- > 0 && failure.empty();) {
    Scenario scenario = seed == 0 ? first : first.with({{"seed", later_seed(first.seed, seed)}});
    scenario.engine = first.engine;
    alone = add_seed(scenario, 1 / static_cast<double>(options.seeds), victims, failure, batch);
  }
  row.failure = failure;
  if (!failure.empty()) return;
  for (NeighbouredJob& victim : victims) find_worst(victim, first.graph, alone);
  row.jobs = std::move(victims);
}

void check_neighbours(const Scenario& scenario, const std::string& job) {
  if (scenario.jobs[choose_job(scenario, job)].background) {
    refuse(Where("--job " + printable(job)),
           "that job is in the background, so it has no time to compare; name another");
  }
  const Where& where = scenario.settings["jobs"].where();
  if (scenario.jobs.size() < 2) {
    refuse(where, "--neighbours needs two or more jobs; add the one that shares the fabric");
  }
  if (scenario.jobs.size() <= kMostNeighbours) return;
  refuse(where, "{} jobs are past the limit of {} for --neighbours; use fewer",
         scenario.jobs.size(), kMostNeighbours);
}

}  // namespace

NeighbourStudy plan_neighbours(const ScenarioSource& source, const CompareOptions& options) {
  NeighbourStudy study;
  std::size_t runs = 0;
  std::vector<const Scenario*> scenarios;
  for (Alternative& alternative : grid_of(options.varied)) {
    NeighbourRow& row = study.rows.emplace_back(NeighbourRow{std::move(alternative)});
    row.scenario = source.load(row.changes);
    row.failure = BatchInterrupted::kReason;
    check_neighbours(row.scenario, options.job);
    for (const std::string& warning : row.scenario.warnings) add_once(study.warnings, warning);
    runs += (2 * row.scenario.jobs.size() + 1) * options.seeds;
    if (runs <= kMostComparedRuns) continue;
    refuse(Where("--neighbours"),
           "that is past the limit of {} runs; use fewer seeds, jobs or values",
           with_commas(kMostComparedRuns));
  }
  for (const NeighbourRow& row : study.rows) scenarios.push_back(&row.scenario);
  const EngineKind engine = common_engine(scenarios);
  for (NeighbourRow& row : study.rows) {
    if (!engine_change(row.scenario, engine).empty()) row.scenario.engine = engine;
  }
  return study;
}

void run_neighbours(NeighbourStudy& study, const CompareOptions& options, Batch& batch) {
  try {
    for (NeighbourRow& row : study.rows) time_neighbours(row, options, batch);
  } catch (const BatchInterrupted&) {
    // The rows that are left say so.
  }
}

}  // namespace weft
