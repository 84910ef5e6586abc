#include "studies/design/design.hpp"

#include <algorithm>
#include <map>

#include "core/limits.hpp"
#include "core/tally.hpp"
#include "scenario/presets.hpp"
#include "scenario/scenario_file.hpp"
#include "settings/quantity_text.hpp"
#include "studies/design/topology_keys.hpp"
#include "studies/report_parts.hpp"
#include "studies/statistics.hpp"
#include "studies/variations.hpp"

namespace weft {
namespace {

constexpr std::int64_t kUsualPorts = 64;
constexpr std::size_t kMostDesignRuns = 10'000;
/// A series is not thinned further once it is this much slower than would do.
constexpr double kHopelessShare = 0.25;

/// Lists the candidates for one row.
class DesignBrief {
 public:
  DesignBrief(DesignStudy& study, std::size_t row, const ScenarioSource& source,
              const DesignOptions& options)
      : study_(study),
        row_(row),
        options_(options),
        written_(source.check(study.rows[row].changes +
                              Changes{{"jobs", Value::List{}}, {"probes", Value::List{}}})),
        graph_(written_.graph),
        nic_rate_(graph_.total_rate(0)),
        servers_(count_servers()),
        chip_(read_chip()) {}

  void add_candidates() {
    const std::size_t first = study_.candidates.size();
    if (servers_ * graph_.servers().gpus == graph_.hosts() && fits_chip()) {
      add("as written", std::nullopt, graph_.planes(), {});
    }
    for (const std::int64_t planes : plane_counts()) add_shapes(planes);
    if (study_.candidates.size() > first) return;
    refuse(written_.settings["topology"].where(),
           "switches of {} with ports of up to {} cannot join {} with NICs of {} in three tiers; "
           "choose another switch.model, or give --planes",
           to_text(chip_.capacity), to_text(chip_.fastest_port), count_of(servers_, "server"),
           to_text(nic_rate_));
  }

 private:
  std::int64_t count_servers() const {
    const std::int64_t each = graph_.servers().gpus;
    const std::int64_t gpus = options_.gpus > 0 ? options_.gpus : graph_.hosts();
    if (gpus % each == 0) return gpus / each;
    refuse(Where(fmt::format("--gpus {}", gpus)),
           "that is no whole number of servers of {} GPUs; give {}", each,
           divide_up(gpus, each) * each);
  }

  PortLimits read_chip() {
    if (nic_rate_ == Rate{}) {
      refuse(written_.settings["topology"].where(),
             "{} has no link, so its NIC's rate is unknown; cable it", printable(graph_.name(0)));
    }
    const Model* model = find_preset(switch_models(), written_.settings["switch"]["model"].text());
    if (model != nullptr) return model->ports;
    add_once(
        study_.notes,
        fmt::format("The scenario names no switch.model, so a switch is taken to have {} ports "
                    "of {}, and is priced by those in use.",
                    kUsualPorts, to_text(nic_rate_)));
    return {nic_rate_ * kUsualPorts, nic_rate_, nic_rate_ / 4};
  }

  bool fits_chip() const {
    for (NodeId node = graph_.hosts(); node < graph_.nodes(); ++node) {
      if (graph_.total_rate(node) > chip_.capacity) return false;
    }
    return true;
  }

  /// Those that the chip can split its ports for. Planes are an Ethernet design, so InfiniBand
  /// keeps the scenario's.
  std::vector<std::int64_t> plane_counts() const {
    if (!options_.planes.empty()) return options_.planes;
    std::vector<std::int64_t> counts = {graph_.planes()};
    for (const std::int64_t planes : {1, 2, 4, 8}) {
      const Rate rate = nic_rate_ / planes;
      const bool is_usual = planes == 1 || rate >= chip_.least_port;
      if (is_usual && planes != graph_.planes() && !written_.credits()) counts.push_back(planes);
    }
    std::ranges::sort(counts);
    return counts;
  }

  void add_shapes(std::int64_t planes) {
    const Rate rate = nic_rate_ / planes;
    if (rate > chip_.fastest_port) return;
    const std::int64_t ports = chip_.capacity.count() / std::max(rate, chip_.least_port).count();
    for (const ShapeSeries& series : cable_shapes(servers_, graph_.servers(), ports)) {
      std::optional<std::size_t> previous;
      for (const FabricShape& shape : series) {
        add(describe(shape) + (planes > 1 ? ", " + count_of(planes, "plane") : ""), shape, planes,
            {{"topology", topology_change(written_, shape, servers_, planes, rate)}});
        study_.candidates.back().follows = std::exchange(previous, study_.candidates.size() - 1);
      }
    }
  }

  /// What names the scenario's own links and switches has no place in another fabric.
  Changes removals(bool is_other_fabric) {
    Changes changes;
    const auto remove = [&](const char* key, const Value& value) {
      if (value.items().empty()) return;
      changes.emplace_back(key, Value::List{});
      add_once(study_.notes, fmt::format("The designs leave out the scenario's {}.", key));
    };
    remove("faults", written_.settings["faults"]);
    if (is_other_fabric) remove("switch.overrides", written_.settings["switch"]["overrides"]);
    return changes;
  }

  void add(const std::string& name, const std::optional<FabricShape>& shape, std::int64_t planes,
           const Changes& changes) {
    const Alternative& row = study_.rows[row_];
    study_.candidates.push_back({row.name.empty() ? name : row.name + ": " + name, row_, shape,
                                 planes, row.changes + changes + removals(shape.has_value())});
  }

  DesignStudy& study_;
  std::size_t row_;
  const DesignOptions& options_;
  Scenario written_;
  const Graph& graph_;
  Rate nic_rate_;
  std::int64_t servers_;
  PortLimits chip_;
};

/// Probes may name links that a design lacks, and change no time.
Changes without_probes(const Changes& changes) {
  return changes + Changes{{"probes", Value::List{}}};
}

void time_design(Design& design, const ScenarioSource& source, const DesignOptions& options,
                 Batch& batch) {
  try {
    const Scenario first = source.load(without_probes(design.changes));
    const JobId job = choose_job(first, options.job);
    std::vector<JobFigures> runs;
    for (std::size_t seed = 0; seed < options.seeds && design.left_out.empty(); ++seed) {
      const Scenario scenario =
          seed == 0 ? first : first.with({{"seed", later_seed(first.seed, seed)}});
      design.left_out = runs.emplace_back(job_figures(scenario, batch.run(scenario), job)).failure;
    }
    design.time_us = mean_of(times_us(runs));
    design.margin = mean_of(samples_of(runs, &JobFigures::margin));
    design.communication_share = mean_of(samples_of(runs, &JobFigures::communication_share));
    design.has_run = design.left_out.empty();
  } catch (const InputError& error) {
    design.left_out = error.what();
  }
}

/// The candidates whose thicker forerunner has been settled, unless that was hopeless already.
std::vector<Design*> next_designs(std::vector<Design>& all, double within) {
  std::map<std::size_t, double> fastest;
  for (const Design& design : all) {
    if (!design.has_run) continue;
    double& least = fastest.try_emplace(design.row, design.time_us).first->second;
    least = std::min(least, design.time_us);
  }
  std::vector<Design*> next;
  for (Design& design : all) {
    if (design.has_run || !design.left_out.empty()) continue;
    std::optional<std::size_t> thicker = design.follows;
    while (thicker && !all[*thicker].left_out.empty()) thicker = all[*thicker].follows;
    if (thicker && !all[*thicker].has_run) continue;
    if (thicker && all[*thicker].time_us > fastest[design.row] * (1 + within + kHopelessShare)) {
      design.left_out = "it is thinner than a design that is far too slow";
    } else {
      next.push_back(&design);
    }
  }
  return next;
}

void rank_designs(DesignStudy& study, double within) {
  for (Design& design : std::exchange(study.candidates, {})) {
    if (!design.has_run && design.left_out.empty()) design.left_out = BatchInterrupted::kReason;
    (design.has_run ? study.designs : study.left_out).push_back(std::move(design));
  }
  std::vector<Design>& designs = study.designs;
  if (designs.empty()) return;
  std::ranges::stable_sort(designs, {}, [](const Design& design) {
    return std::pair(design.parts.dollars, design.step_us());
  });
  const auto fastest = std::ranges::min_element(designs, {}, &Design::step_us);
  for (Design& design : designs) design.slowdown = design.step_us() / fastest->step_us() - 1;
  const auto best = std::ranges::find_if(
      designs, [within](const Design& design) { return design.slowdown <= within; });
  study.fastest = static_cast<std::size_t>(fastest - designs.begin());
  study.best = static_cast<std::size_t>(best - designs.begin());
}

void price_design(DesignStudy& study, Design& design, const Scenario& scenario,
                  const DesignOptions& options) {
  const JobId job = choose_job(scenario, options.job);
  study.name = scenario.name;
  study.job = scenario.jobs[job].name;
  design.topology = scenario.settings["topology"];
  design.parts = count_parts(scenario);
  design.rates = cost_rates(scenario, job);
  design.gpus = scenario.graph.hosts();
  design.iterations = scenario.jobs[job].repetition.iterations;
  if (options.seeds == 1 && scenario.settings["switch"]["routing"].kind() == "ecmp") {
    add_once(
        study.notes,
        "Under ECMP one seed is one draw of the hash collisions. Use --seeds before you decide.");
  }
}

}  // namespace

DesignStudy plan_designs(const ScenarioSource& source, const DesignOptions& options, Batch& batch) {
  DesignStudy study;
  study.rows = study_rows(source, options.varied, options.variants);
  for (std::size_t row = 0; row < study.rows.size(); ++row) {
    DesignBrief(study, row, source, options).add_candidates();
    if (study.candidates.size() * options.seeds <= kMostDesignRuns) continue;
    refuse(Where("weft design"), "that is past the limit of {} runs; use fewer seeds or values",
           with_commas(kMostDesignRuns));
  }
  std::vector<std::optional<Scenario>> checked(study.candidates.size());
  std::vector<std::optional<InputError>> refusals(checked.size());
  batch.for_each(checked.size(), [&](std::size_t index) {
    try {
      checked[index] = source.check(without_probes(study.candidates[index].changes));
    } catch (const InputError& error) {
      study.candidates[index].left_out = refusals[index].emplace(error).what();
    }
  });
  std::vector<const Scenario*> valid;
  for (const std::optional<Scenario>& scenario : checked) {
    if (scenario) valid.push_back(&*scenario);
  }
  if (valid.empty()) throw InputError(refusals[0].value());
  const EngineKind engine = engine_for_runs(valid, static_cast<double>(options.seeds));
  for (std::size_t index = 0; index < checked.size(); ++index) {
    const std::optional<Scenario>& scenario = checked[index];
    if (!scenario) continue;
    Design& design = study.candidates[index];
    price_design(study, design, *scenario, options);
    const Changes change = engine_change(*scenario, engine);
    design.changes = design.changes + change;
    study.has_flows =
        study.has_flows || (change.empty() ? scenario->engine : engine) == EngineKind::flow;
  }
  study.warnings = valid[0]->warnings;
  return study;
}

void run_designs(DesignStudy& study, const ScenarioSource& source, const DesignOptions& options,
                 Batch& batch) {
  while (!batch.is_partial()) {
    const std::vector<Design*> next = next_designs(study.candidates, options.within);
    if (next.empty()) break;
    batch.for_each_until_interrupted(
        next.size(), [&](std::size_t index) { time_design(*next[index], source, options, batch); });
  }
  rank_designs(study, options.within);
}

}  // namespace weft
