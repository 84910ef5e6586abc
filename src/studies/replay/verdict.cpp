// Judges a replayed run by how its measured rows compare with the simulated ones.
#include <algorithm>

#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"
#include "studies/replay/replay.hpp"

namespace weft {
namespace {

constexpr double kTolerance = 0.1;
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

void judge_share(ReplayedRun& run, double share, const std::string& place) {
  run.share = share;
  if (share > 1 + kTolerance) {
    run.verdict = ReplayVerdict::faster;
    run.reason = fmt::format(
        "measured is {:.0f}% above simulated {}; the fabric has more or faster links than its "
        "scenario, "
        "or NCCL chose NVLS, SHARP or a better algorithm",
        100 * (share - 1), place);
  } else if (share >= 1 - kTolerance) {
    run.verdict = ReplayVerdict::healthy;
    run.reason = fmt::format("measured is {:.0f}% of simulated {}", 100 * share, place);
  } else {
    run.verdict = ReplayVerdict::short_of_it;
    run.reason = fmt::format("measured is {:.0f}% below simulated {}", 100 * (1 - share), place);
  }
}

/// Until the bandwidth levels off, GPUs and software set it as much as the fabric does.
void judge_bandwidth(ReplayedRun& run, const ReplayedRow& largest) {
  const std::vector<NcclRun::Row>& rows = run.logged.rows;
  const NcclRun::Row& peak = *std::ranges::max_element(rows, {}, &NcclRun::Row::busbw_gbytes);
  const NcclRun::Row& last = *std::ranges::max_element(rows, {}, &NcclRun::Row::size);
  const std::string simulated_at = nominal_size(size_of(largest));
  const auto judge_by = [&](const NcclRun::Row& row) {
    judge_share(run, row.busbw_gbytes / largest.busbw_gbytes,
                row.size == size_of(largest)
                    ? "at " + simulated_at
                    : fmt::format("({:.2f} GB/s at {}, against {:.2f} at {})", row.busbw_gbytes,
                                  nominal_size(row.size), largest.busbw_gbytes, simulated_at));
  };
  const double least_healthy = (1 - kTolerance) * largest.busbw_gbytes;
  const bool collapses = last.size > peak.size && last.busbw_gbytes < kCollapse * peak.busbw_gbytes;
  const bool still_rises = peak.size > size_of(largest) &&
                           peak.busbw_gbytes > (1 + kTolerance) * largest.measured.busbw_gbytes;
  if (collapses) {
    run.notes.push_back(fmt::format(
        "The measured bandwidth falls from {:.2f} GB/s at {} to {:.2f} at {}, where it should "
        "level off.",
        peak.busbw_gbytes, nominal_size(peak.size), last.busbw_gbytes, nominal_size(last.size)));
  }
  if (collapses && last.busbw_gbytes < least_healthy) return judge_by(last);
  if (still_rises && peak.busbw_gbytes < least_healthy) return judge_by(peak);
  judge_share(run, largest.share(), "at " + simulated_at);
  if (!still_rises || run.verdict == ReplayVerdict::healthy) return;
  run.verdict = ReplayVerdict::inconclusive;
  run.reason = fmt::format(
      "measured is {:.0f}% of simulated at {}, but goes on rising to {:.2f} GB/s at {}; raise "
      "--max-size",
      100 * largest.share(), simulated_at, peak.busbw_gbytes, nominal_size(peak.size));
}

/// Shortfalls that healthy clusters show too.
void note_other_causes(ReplayedRun& run) {
  const std::vector<NcclRun::Row>& rows = run.logged.rows;
  constexpr double kOneChannelGBps = 14;
  if (run.logged.collective == "sendrecv" &&
      rows.back().busbw_gbytes >= (1 - kTolerance) * kOneChannelGBps) {
    run.verdict = ReplayVerdict::inconclusive;
    run.reason += fmt::format(
        ", but NCCL may give a peer as little as one channel of {} GB/s; judge the fabric by an "
        "all-reduce",
        kOneChannelGBps);
  }
  if (rows.size() > 1 &&
      rows.back().busbw_gbytes > (1 + kTolerance) * rows[rows.size() - 2].busbw_gbytes) {
    run.notes.emplace_back(
        "The log ends before its bandwidth levels off, and there weft is too fast. Run the test "
        "with a larger -e.");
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
    if (run.verdict == ReplayVerdict::short_of_it) note_other_causes(run);
  }
}

}  // namespace weft
