// Judges a replayed run by how its measured rows compare with the simulated ones.
#include <algorithm>

#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"
#include "studies/replay/replay.hpp"

namespace weft {
namespace {

/// Rows that differ by less are on one plateau.
constexpr double kLevel = 0.1;
/// Below this, launching the kernel takes longer than the fabric does.
constexpr Bytes kLeastTellingSize = 16_MB;
/// A test's bandwidth rises to a plateau, so a fall to this share of its peak is a fault.
constexpr double kCollapse = 0.75;

Bytes size_of(const ReplayedRow& row) { return row.measured.size; }

bool judge_failure(ReplayedRun& run) {
  const NcclRun& logged = run.logged;
  const auto wrong = std::ranges::find_if(logged.rows, &NcclRun::Row::is_wrong);
  if (!logged.failure.empty()) {
    const bool is_network = logged.failure.find("network error") != std::string::npos ||
                            logged.failure.find("system error") != std::string::npos;
    run.reason =
        fmt::format("{} says: {}. {}", logged.failed_at.text(), logged.failure,
                    is_network ? "A rank died or a link failed: run it again with NCCL_DEBUG=WARN, "
                                 "and give the ports' counters to weft diagnose"
                               : "Run it again with NCCL_DEBUG=WARN to see why");
  } else if (wrong != logged.rows.end()) {
    run.reason = fmt::format("the test found wrong values at {}, so data was corrupted",
                             nominal_size(wrong->size));
  } else if (logged.rows.empty()) {
    run.reason = fmt::format(
        "the run at {} stops before its first row: it hung or was killed, or the log is cut short",
        logged.where.text());
  } else {
    return false;
  }
  run.verdict = ReplayVerdict::failed;
  return true;
}

/// The longer time over the shorter that is no sign of a fault. docs/replay.md has the sources.
double tolerance(const ReplayedRun& run, bool on_plateau) {
  struct Spread {
    double below;  ///< the plateau
    double on;
  };
  constexpr Spread kOwnError{1.4, 1.1};
  Spread healthy{1.45, run.servers > 2 ? 1.22 : 1.09};
  if (run.gpu != nullptr && run.gpu->generation == Generation::ampere) healthy = {1.36, 1.26};
  if (run.servers == 1 || run.servers >= run.ranks) healthy = {1.09, 1.06};
  return on_plateau ? std::max(kOwnError.on, healthy.on) : std::max(kOwnError.below, healthy.below);
}

/// The row whose share is the median of the last three that are level with the largest, so that
/// one noisy row decides nothing.
std::size_t typical_row(const std::vector<ReplayedRow>& rows, const ReplayedRow& largest) {
  std::vector<std::size_t> level;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const bool is_level =
        rows[index].busbw_gbytes >= (1 - kLevel) * largest.busbw_gbytes &&
        rows[index].measured.busbw_gbytes >= (1 - kLevel) * largest.measured.busbw_gbytes;
    if (is_level && size_of(rows[index]) >= kLeastTellingSize) level.push_back(index);
  }
  std::ranges::stable_sort(level, std::greater(),
                           [&](std::size_t index) { return size_of(rows[index]); });
  if (level.size() < 3) return level[0];
  level.resize(3);
  std::ranges::sort(level, {}, [&](std::size_t index) { return rows[index].share(); });
  return level[1];
}

void judge_share(ReplayedRun& run, double share, const std::string& place, bool on_plateau) {
  const double allowed = tolerance(run, on_plateau);
  run.share = share;
  if (share > allowed) {
    run.verdict = ReplayVerdict::faster;
    run.reason = fmt::format(
        "measured is {:.0f}% above simulated {}; the cluster has more or faster links than its "
        "scenario, or reduces in its switches",
        100 * (share - 1), place);
  } else if (share >= 1 / allowed) {
    run.verdict = ReplayVerdict::healthy;
    run.reason = fmt::format("measured is {:.0f}% of simulated {}", 100 * share, place);
    if (share < 1 - kLevel) {
      run.reason += fmt::format("; healthy clusters go as low as {:.0f}% there", 100 / allowed);
    }
  } else {
    run.verdict = ReplayVerdict::short_of_it;
    run.reason = fmt::format("measured is {:.0f}% below simulated {}", 100 * (1 - share), place);
  }
}

/// Until the bandwidth levels off, GPUs and software set it as much as the fabric does.
bool reaches_plateau(const ReplayedRun& run, const ReplayedRow& largest) {
  constexpr Bytes kLeastSize = 250_MiB;
  double before = 0;
  for (const ReplayedRow& row : run.rows) {
    const bool is_just_before =
        size_of(row) < size_of(largest) && size_of(row) * 4 >= size_of(largest);
    if (is_just_before) before = std::max(before, row.measured.busbw_gbytes);
  }
  const bool rises = before > 0 && largest.measured.busbw_gbytes > (1 + kLevel) * before;
  return size_of(largest) >= kLeastSize && !rises;
}

void judge_bandwidth(ReplayedRun& run, const ReplayedRow& largest) {
  const std::vector<NcclRun::Row>& rows = run.logged.rows;
  const NcclRun::Row& peak = *std::ranges::max_element(rows, {}, &NcclRun::Row::busbw_gbytes);
  const NcclRun::Row& last = *std::ranges::max_element(rows, {}, &NcclRun::Row::size);
  const bool on_plateau = reaches_plateau(run, largest);
  const std::string simulated_at = nominal_size(size_of(largest));
  run.judged = static_cast<std::size_t>(&largest - run.rows.data());
  const auto judge_by = [&](const NcclRun::Row& row) {
    judge_share(run, row.busbw_gbytes / largest.busbw_gbytes,
                row.size == size_of(largest)
                    ? "at " + simulated_at
                    : fmt::format("({:.2f} GB/s at {}, against {:.2f} at {})", row.busbw_gbytes,
                                  nominal_size(row.size), largest.busbw_gbytes, simulated_at),
                on_plateau);
  };
  const double least_healthy = largest.busbw_gbytes / tolerance(run, on_plateau);
  const bool collapses = last.size > peak.size && last.busbw_gbytes < kCollapse * peak.busbw_gbytes;
  const bool rises_unsimulated = peak.size > size_of(largest) &&
                                 peak.busbw_gbytes > (1 + kLevel) * largest.measured.busbw_gbytes;
  if (collapses) {
    run.notes.push_back(fmt::format(
        "The measured bandwidth falls from {:.2f} GB/s at {} to {:.2f} at {}, where it should "
        "level off.",
        peak.busbw_gbytes, nominal_size(peak.size), last.busbw_gbytes, nominal_size(last.size)));
  }
  if (collapses && last.busbw_gbytes < least_healthy) return judge_by(last);
  if (rises_unsimulated && peak.busbw_gbytes < least_healthy) return judge_by(peak);
  run.judged = typical_row(run.rows, largest);
  const ReplayedRow& typical = run.rows[run.judged];
  judge_share(run, typical.share(), "at " + nominal_size(size_of(typical)), on_plateau);
  if (!on_plateau && run.skipped.empty()) {
    run.notes.emplace_back(
        "The log may end before its bandwidth levels off, so only a wide gap counts. Run the test "
        "with a larger -e.");
  }
  if (!rises_unsimulated || run.verdict == ReplayVerdict::healthy) return;
  run.verdict = ReplayVerdict::inconclusive;
  run.reason = fmt::format(
      "measured is {:.0f}% of simulated at {}, but goes on rising to {:.2f} GB/s at {}; raise "
      "--max-size",
      100 * largest.share(), simulated_at, peak.busbw_gbytes, nominal_size(peak.size));
}

/// Gaps that may be none of the cluster's doing.
void doubt_gap(ReplayedRun& run) {
  constexpr double kOneChannelGBps = 14;
  const bool is_short = run.verdict == ReplayVerdict::short_of_it;
  if (run.guesses_nvlink && (is_short || run.verdict == ReplayVerdict::faster)) {
    run.verdict = ReplayVerdict::inconclusive;
    run.reason +=
        ", but weft does not know what joins the GPUs of these servers; set topology.gpu or "
        "topology.nvlink.rate";
  } else if (run.logged.collective == "sendrecv" && run.servers > 1 && is_short &&
             run.rows[run.judged].measured.busbw_gbytes >= (1 - kLevel) * kOneChannelGBps) {
    run.verdict = ReplayVerdict::inconclusive;
    run.reason += fmt::format(
        ", but NCCL may give a peer as little as one channel of {} GB/s; judge the fabric by an "
        "all-reduce",
        kOneChannelGBps);
  }
}

}  // namespace

std::string nominal_size(Bytes size) {
  for (const auto& [unit, name] :
       {std::pair(1_GiB, "GiB"), std::pair(1_MiB, "MiB"), std::pair(1_KiB, "KiB")}) {
    if (size.real() >= 0.999 * unit.real()) return fmt::format("{:.4g} {}", size / unit, name);
  }
  return fmt::format("{} B", size.count());
}

double ReplayedRow::share() const {
  // The log rounds a small bandwidth, and a long time, to very few digits.
  return measured.busbw_gbytes >= 1 ? measured.busbw_gbytes / busbw_gbytes
                                    : time_us / measured.time_us;
}

void judge(ReplayedRun& run) {
  if (judge_failure(run) || !run.reason.empty()) return;
  const auto unfinished = std::ranges::find(run.rows, 0.0, &ReplayedRow::time_us);
  const auto largest = std::ranges::max_element(run.rows, {}, size_of);
  if (unfinished != run.rows.end()) {
    run.reason = fmt::format("the simulation of {} did not finish: {}",
                             nominal_size(size_of(*unfinished)), unfinished->unfinished);
  } else if (largest == run.rows.end() || size_of(*largest) < kLeastTellingSize) {
    run.reason = fmt::format(
        "a verdict needs a row of {} or more, as software sets the time of smaller ones; {}",
        to_text(kLeastTellingSize),
        run.skipped.empty() ? "run the test with -e 1G" : "raise --max-size");
  } else {
    judge_bandwidth(run, *largest);
    doubt_gap(run);
  }
}

}  // namespace weft
