#include "studies/replay/baseline.hpp"

#include <algorithm>
#include <set>

#include "core/tally.hpp"

namespace weft {
namespace {

constexpr double kBaselineTolerance = 0.1;
/// Below this, launching the kernel takes longer than the fabric does.
constexpr Bytes kLeastComparedSize = 16_MB;

std::vector<std::string> servers_in(const NcclRun& run) {
  std::set<std::string> servers;
  for (const NcclRun::Rank& rank : run.ranks) servers.insert(machine_key(rank.server));
  servers.erase("");
  return {servers.begin(), servers.end()};
}

bool has_failed(const NcclRun& run) {
  return run.rows.empty() || !run.failure.empty() ||
         std::ranges::any_of(run.rows, &NcclRun::Row::is_wrong);
}

/// A log without "# Rank" lines may be of any shape. A run that is in the baseline itself is set
/// against all of its like.
std::vector<const NcclRun*> like_runs(const ComparedRun& run, const std::vector<NcclRun>& baseline,
                                      const std::vector<std::vector<std::string>>& servers) {
  std::vector<const NcclRun*> like;
  std::vector<const NcclRun*> same;
  const NcclRun& logged = run.logged;
  bool is_own_baseline = false;
  for (std::size_t index = 0; index < baseline.size(); ++index) {
    const NcclRun& other = baseline[index];
    const bool is_same_test = other.collective == logged.collective ||
                              std::ranges::count(other.alternatives, logged.collective) > 0 ||
                              std::ranges::count(logged.alternatives, other.collective) > 0;
    const bool is_same_shape =
        logged.ranks.empty() || other.ranks.empty() ||
        (other.ranks.size() == logged.ranks.size() && servers[index].size() == run.servers.size());
    if (!is_same_test || !is_same_shape || has_failed(other)) continue;
    like.push_back(&other);
    if (servers[index] == run.servers) same.push_back(&other);
    is_own_baseline = is_own_baseline || other.where.text() == logged.where.text();
  }
  return same.empty() || is_own_baseline ? like : same;
}

/// By size. Of an even number of rows it is the faster of the middle two.
std::map<Bytes, NcclRun::Row> median_rows(const std::vector<const NcclRun*>& runs) {
  std::map<Bytes, std::vector<NcclRun::Row>> all;
  for (const NcclRun* run : runs) {
    for (const NcclRun::Row& row : run->rows) all[row.size].push_back(row);
  }
  std::map<Bytes, NcclRun::Row> medians;
  for (auto& [size, rows] : all) {
    std::ranges::sort(rows, std::greater(), &NcclRun::Row::time_us);
    medians[size] = rows[rows.size() / 2];
  }
  return medians;
}

void add_compared_rows(ComparedRun& run, const std::map<Bytes, NcclRun::Row>& earlier) {
  for (const auto& [size, row] : median_rows({&run.logged})) {
    if (size == 0_B || !earlier.contains(size)) continue;
    const NcclRun::Row& before = earlier.at(size);
    // The log rounds a small bandwidth, and a long time, to very few digits.
    run.rows.push_back({size, row.busbw_gbytes, before.busbw_gbytes,
                        before.busbw_gbytes >= 1 ? row.busbw_gbytes / before.busbw_gbytes
                                                 : before.time_us / row.time_us});
  }
}

void judge_against(ComparedRun& run, const std::vector<const NcclRun*>& like) {
  const std::map<Bytes, NcclRun::Row> earlier = median_rows(like);
  add_compared_rows(run, earlier);
  if (has_failed(run.logged)) {
    ReplayedRun failed{run.logged};
    judge(failed);
    run.verdict = failed.verdict;
    run.reason = failed.reason;
  } else if (like.empty()) {
    run.reason = fmt::format("the baseline has no sound {} of {} on {}", run.logged.collective,
                             count_of(run.logged.ranks.size(), "rank"),
                             count_of(run.servers.size(), "server"));
  } else if (run.rows.empty() || run.rows.back().size < kLeastComparedSize) {
    run.reason = fmt::format("a verdict needs a row of {} or more that both logs have",
                             nominal_size(16_MiB));
  } else {
    const double share = run.share.emplace(run.rows.back().share);
    run.verdict = share < 1 - kBaselineTolerance   ? ReplayVerdict::short_of_it
                  : share > 1 + kBaselineTolerance ? ReplayVerdict::faster
                                                   : ReplayVerdict::healthy;
    run.reason = fmt::format("it reaches {:.0f}% of the baseline at {}", 100 * share,
                             nominal_size(run.rows.back().size));
    if (run.is_slow() || run.logged.has_footer || earlier.rbegin()->first == run.rows.back().size) {
      return;
    }
    run.verdict = ReplayVerdict::inconclusive;
    run.reason += ", but stops there: it hung or was killed, or the log is cut short";
  }
}

/// A change of settings or of GPUs explains a change of speed as well as any fault.
void note_differences(const NcclRun& now, const NcclRun& before, std::set<std::string>& notes) {
  if (!now.gpu.empty() && !before.gpu.empty() && now.gpu != before.gpu) {
    notes.insert(fmt::format("The GPUs are {}, and in the baseline {}.", now.gpu, before.gpu));
  }
  std::map<std::string, std::string> all = now.environment;
  all.insert(before.environment.begin(), before.environment.end());
  for (const auto& setting : all) {
    const auto value = [&setting](const NcclRun& run) {
      return run.environment.contains(setting.first) ? run.environment.at(setting.first)
                                                     : "not shown";
    };
    if (value(now) == value(before)) continue;
    notes.insert(
        fmt::format("{} is {}, and in the baseline {}.", setting.first, value(now), value(before)));
  }
}

}  // namespace

BaselineComparison compare_with_baseline(std::vector<NcclRun> log,
                                         const std::vector<NcclRun>& baseline,
                                         const Cabling* fabric) {
  std::vector<std::vector<std::string>> servers(baseline.size());
  std::ranges::transform(baseline, servers.begin(), servers_in);
  BaselineComparison comparison;
  std::set<std::string> notes;
  for (NcclRun& logged : log) {
    ComparedRun& run = comparison.runs.emplace_back(ComparedRun{std::move(logged)});
    run.servers = servers_in(run.logged);
    const std::vector<const NcclRun*> like = like_runs(run, baseline, servers);
    judge_against(run, like);
    if (!like.empty()) note_differences(run.logged, *like[0], notes);
  }
  comparison.notes.assign(notes.begin(), notes.end());
  find_shared_parts(comparison, fabric);
  return comparison;
}

}  // namespace weft
