#include "studies/replay/replay.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "studies/replay/log_settings.hpp"
#include "studies/replay/placement.hpp"

namespace weft {
namespace {

constexpr std::string_view kJobName = "replay";

using Communicators = std::vector<std::vector<HostId>>;

Communicators communicators_of(const NcclRun& run, const std::vector<HostId>& hosts) {
  std::map<std::uint32_t, std::vector<HostId>> by_group;
  for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
    by_group[run.ranks.empty() ? 0 : run.ranks[rank].group].push_back(hosts[rank]);
  }
  Communicators groups;
  for (const auto& [group, members] : by_group) groups.push_back(members);
  return groups;
}

/// The keys of the job that moves the same bytes.
Changes job_keys(const std::string& collective, const std::vector<HostId>& hosts, Bytes size) {
  if (collective == "gather" || collective == "scatter") {
    const bool gathers = collective == "gather";
    Value::List flows;
    for (const HostId other : std::span(hosts).subspan(1)) {
      flows.push_back(map_of({{"src", gathers ? other : hosts[0]},
                              {"dst", gathers ? hosts[0] : other},
                              {"size", size / std::ssize(hosts)}}));
    }
    return {{"kind", "flows"}, {"flows", flows}};
  }
  // A reduce runs down the same chain as a broadcast.
  return {{"kind", collective == "reduce" ? "broadcast" : collective},
          {"hosts", hosts},
          {"size", size}};
}

bool may_use_flows(const Scenario& fabric) {
  return fabric.settings["engine"].text() != "packet" && need_for_packets(fabric).empty();
}

/// The largest size at which the run's rows put a few million packets on the fabric. Its smallest
/// row gets more room, as many logs have only one.
Bytes quick_size(const ReplayedRun& run, std::size_t communicators) {
  constexpr Bytes kBudget = 12_GB;
  constexpr int kRoomForOneRow = 10;
  const std::string& collective = run.logged.collective;
  const std::size_t senders =
      collective == "alltoall" ? run.ranks : std::min(run.ranks, run.servers);
  const double copies =
      bus_factor(collective, run.ranks) * static_cast<double>(senders * communicators);
  std::set<Bytes> sizes;
  for (const NcclRun::Row& row : run.logged.rows) sizes.insert(row.size);
  Bytes largest;
  double total = 0;
  for (const Bytes size : sizes) {
    total += size.real() * copies;
    if (total <= kBudget.real() * (largest == 0_B ? kRoomForOneRow : 1)) largest = size;
  }
  return largest;
}

/// False if the run is another test than the one asked for.
bool settle_collective(NcclRun& run, const std::string& wanted) {
  if (wanted.empty()) return true;
  const bool may_be = run.collective.empty() || std::ranges::count(run.alternatives, wanted) > 0;
  if (run.collective != wanted && !may_be) return false;
  run.collective = wanted;
  run.alternatives.clear();
  return true;
}

void note_doubts(ReplayedRun& run) {
  const NcclRun& logged = run.logged;
  if (!logged.alternatives.empty()) {
    run.notes.push_back(fmt::format(
        "The log does not name its test. The rows also fit {}, which --collective chooses.",
        fmt::join(logged.alternatives, " and ")));
  } else if (!logged.is_named) {
    run.notes.push_back(
        fmt::format("The log does not name its test. It is taken for {}.", logged.collective));
  }
  if (!logged.has_footer && logged.failure.empty()) {
    run.notes.emplace_back(
        "The run has no footer, so it was cut short, hung or killed after its last row.");
  }
}

}  // namespace

Replay::Replay(std::vector<NcclRun> log, const Scenario& fabric, const ReplayOptions& options)
    : fabric_(fabric), options_(options) {
  std::vector<std::string> others;
  for (NcclRun& logged : log) {
    if (!settle_collective(logged, options.collective)) {
      others.push_back(logged.collective);
      continue;
    }
    const std::size_t ranks = logged.ranks.size();
    std::set<std::string> servers;
    for (const NcclRun::Rank& rank : logged.ranks) servers.insert(rank.server);
    runs_.push_back({std::move(logged), ranks, servers.size()});
    setups_.emplace_back();
    if (!runs_.back().logged.rows.empty()) plan(runs_.back(), setups_.back());
  }
  if (runs_.empty()) {
    refuse(Where("--collective " + options.collective), "the log has no such run; it has {}",
           printable(some_of(others)));
  }
  // The longest first, so that the cores finish together.
  std::ranges::stable_sort(trials_, std::greater(), &Trial::size);
}

/// A job for each communicator. The user's changes come last, and so win over the log's.
Changes Replay::changes_for(const NcclRun& run, const Setup& setup, Bytes size) const {
  Value::List jobs;
  Changes changes;
  for (const std::vector<HostId>& hosts : communicators_of(run, setup.placement.hosts)) {
    const std::string name =
        fmt::format("{}{}", kJobName, jobs.empty() ? "" : std::to_string(jobs.size()));
    jobs.push_back(map_of(job_keys(run.collective, hosts, size) + Changes{{"name", name}}));
    for (const Change& change : setup.job) {
      changes.emplace_back(fmt::format("jobs.{}.{}", name, change.key), change.value);
    }
    for (Change change : options_.job_changes) {
      const std::size_t named = change.key.find(kJobName);
      if (named != std::string::npos) change.key.replace(named, kJobName.size(), name);
      changes.push_back(std::move(change));
    }
  }
  return Changes{{"jobs", placed_at(Value(jobs), run.where)}} + changes + setup.placement.changes +
         setup.fabric;
}

/// NCCL also passes over a setting that does not suit the collective or the cluster.
void Replay::take_logged_settings(ReplayedRun& run, Setup& setup) const {
  std::vector<std::string> taken;
  std::vector<std::string> unsuited;
  for (const LoggedSetting& setting : logged_settings(run.logged, fabric_.settings)) {
    const Setup tried{setup.placement, setup.job + setting.job, setup.fabric + setting.fabric};
    try {
      fabric_.source->check(changes_for(run.logged, tried, 1_MiB));
      setup = tried;
      taken.push_back(setting.variable);
    } catch (const InputError&) {
      unsuited.push_back(setting.variable);
    }
  }
  if (!taken.empty()) {
    run.notes.push_back(fmt::format("As in the log, NCCL runs with {}.", fmt::join(taken, ", ")));
  }
  if (!unsuited.empty()) {
    run.notes.push_back(fmt::format("This test on this fabric cannot follow the log's {}.",
                                    fmt::join(unsuited, ", ")));
  }
  if (const Time floor = launch_floor(run.logged); floor > Time{}) {
    run.notes.push_back(
        fmt::format("One process launches {} GPUs in turn, so no row takes under {:.0f} us.",
                    run.logged.gpus_per_process, in_us(floor)));
  }
}

void Replay::plan(ReplayedRun& run, Setup& setup) {
  const NcclRun& logged = run.logged;
  if (logged.ranks.size() == 1) {
    run.reason = "one rank sends nothing; run the test under mpirun, built with MPI=1";
    return;
  }
  if (logged.collective.empty()) {
    refuse(logged.where,
           "the log does not name this test, and its rows fit none on {} ranks; name it, like "
           "--collective allreduce",
           logged.ranks.size());
  }
  if (logged.collective == "hypercube" ||
      std::ranges::count(nccl_collectives(), logged.collective) == 0) {
    run.reason = fmt::format("weft does not simulate {}", logged.collective);
    return;
  }
  setup.placement = place_ranks(logged, fabric_, options_.hosts);
  const RankPlacement& placement = setup.placement;
  const Communicators groups = communicators_of(logged, placement.hosts);
  run.ranks = groups[0].size();
  run.servers = placement.servers;
  if (std::ranges::any_of(groups, [](const auto& group) { return group.size() < 2; })) {
    run.reason = "a group of one rank sends nothing";
    return;
  }
  run.notes = placement.notes;
  if (groups.size() > 1) {
    run.notes.push_back(
        fmt::format("{} groups run at once, and their mean time counts.", groups.size()));
  }
  run.gpu =
      fabric_.graph.servers().gpu != nullptr ? fabric_.graph.servers().gpu : gpu_called(logged.gpu);
  run.guesses_nvlink = placement.guesses_nvlink;
  take_logged_settings(run, setup);
  note_doubts(run);
  const Bytes affordable = may_use_flows(fabric_) ? Bytes::max() : quick_size(run, groups.size());
  const Bytes max_size = std::min(options_.max_size.value_or(affordable), limits::kMessageSize);
  for (const NcclRun::Row& row : logged.rows) {
    if (std::cmp_less(row.size.count(), run.ranks)) continue;  // not a byte for each
    if (row.size > max_size) {
      run.skipped.push_back(row);
      continue;
    }
    Changes changes = changes_for(logged, setup, row.size);
    const std::string key =
        fmt::format("{} {}", logged.gpus_per_process, fingerprint(map_of(changes)));
    const auto known = std::ranges::find(trials_, key, &Trial::fingerprint);
    Trial& trial = known == trials_.end()
                       ? trials_.emplace_back(Trial{std::move(changes), key, row.size})
                       : *known;
    trial.rows.emplace_back(runs_.size() - 1, run.rows.size());
    run.rows.push_back({row});
  }
}

void Replay::simulate(Batch& batch, const Changes& changes, const ReplayedRun& run,
                      ReplayedRow& row) const {
  // A log has dozens of rows, so packets are only for those that take a fraction of a second.
  constexpr double kMostPackets = 300'000;
  Scenario scenario = fabric_.with(changes);
  if (scenario.packets > kMostPackets && may_use_flows(scenario)) {
    scenario.engine = EngineKind::flow;
  }
  const Results results = batch.run(scenario);
  double time_us = 0;
  row.unfinished.clear();
  for (const JobResult& job : results.jobs) {
    time_us +=
        in_us(job.time) /
        static_cast<double>(std::max<std::size_t>(job.iterations.size(), 1) * results.jobs.size());
    if (!job.completed) row.unfinished = job.stop.text();
  }
  if (!results.completed) return;
  row.time_us = std::max(time_us, in_us(launch_floor(run.logged)));
  row.engine = results.engine;
  row.busbw_gbytes =
      row.measured.size.real() / row.time_us / 1000 * bus_factor(run.logged.collective, run.ranks);
}

std::vector<ReplayedRun> Replay::run(Batch& batch) const {
  std::vector<ReplayedRun> runs = runs_;
  for (ReplayedRun& replayed : runs) {
    for (ReplayedRow& row : replayed.rows) row.unfinished = BatchInterrupted::kReason;
  }
  batch.for_each_until_interrupted(trials_.size(), [&](std::size_t index) {
    const Trial& trial = trials_[index];
    ReplayedRow simulated{{trial.size}};
    simulate(batch, trial.changes, runs[trial.rows[0].first], simulated);
    for (const auto& [number, place] : trial.rows) {
      simulated.measured = runs[number].rows[place].measured;
      runs[number].rows[place] = simulated;
    }
  });
  for (std::size_t number = 0; number < runs.size(); ++number) {
    judge(runs[number]);
    if (runs[number].verdict == ReplayVerdict::short_of_it) {
      find_ceilings(batch, runs[number], setups_[number]);
    }
  }
  return runs;
}

}  // namespace weft
