#include "runtime/coordinator.hpp"

#include <algorithm>
#include <array>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"

namespace weft {

namespace {

/// The faults that have begun, the likeliest cause first: those that lose packets, then those that
/// still last, then those on the links of the two hosts.
std::vector<const Fault*> suspects_for(const Scenario& scenario, const Notice& failure) {
  std::vector<std::pair<std::array<bool, 3>, const Fault*>> ranked;
  for (const Fault& fault : scenario.faults) {
    if (fault.at > failure.at || (!fault.is_active(failure.at) && !fault.loses_packets())) continue;
    const bool is_near = std::ranges::any_of(fault.links, [&](LinkId id) {
      const Link& link = scenario.graph.links()[id];
      return link.a == failure.host || link.b == failure.host || link.a == failure.number ||
             link.b == failure.number;
    });
    ranked.push_back({{!fault.loses_packets(), !fault.is_active(failure.at), !is_near}, &fault});
  }
  std::ranges::sort(ranked);
  std::vector<const Fault*> suspects;
  suspects.reserve(ranked.size());
  for (const auto& [rank, fault] : ranked) suspects.push_back(fault);
  return suspects;
}

std::string explain(const Scenario& scenario, const Notice& failure) {
  const Graph& graph = scenario.graph;
  const auto peer = static_cast<HostId>(failure.number);
  // A connection into the switches that reduce leads back to its own host.
  std::string reason =
      fmt::format("{} gave up on {}: {}", graph.name(failure.host),
                  peer == failure.host ? "its reduction tree" : graph.name(peer), failure.reason);
  const std::vector<const Fault*> suspects = suspects_for(scenario, failure);
  // The last retry may have fallen into an outage that is over by the time it is given up.
  if (!suspects.empty() && !suspects[0]->is_active(failure.at)) {
    reason += fmt::format(", after a fault that ended at {} ({})", rounded(suspects[0]->until),
                          suspects[0]->description);
  }
  constexpr int kFaultsNamed = 3;
  int named = 0;
  for (const Fault* fault : suspects) {
    if (!fault->is_active(failure.at) || named == kFaultsNamed) continue;
    reason += (named++ == 0 ? ", while " : " and ") + fault->description;
  }
  return reason;
}

}  // namespace

Coordinator::Coordinator(const Scenario& scenario, Tell tell, Time through)
    : scenario_(scenario),
      tell_(std::move(tell)),
      jobs_(scenario.jobs.size()),
      started_through_(through) {
  for (std::size_t index = 0; index < jobs_.size(); ++index) {
    const Job& job = scenario.jobs[index];
    if (!job.background) ++unsettled_;
    if (job.after) {
      jobs_[*job.after].successors.push_back(static_cast<JobId>(index));
    } else {
      start_job(static_cast<JobId>(index), Time{});
    }
  }
}

Time Coordinator::start_jobs(Time through) {
  started_through_ = through;
  for (; !held_back_.empty(); held_back_.pop()) {
    const Time start = scenario_.jobs[held_back_.top()].start;
    if (start > through) return start;
    begin_iteration(held_back_.top(), start);
  }
  return kNever;
}

Time Coordinator::stop_time() const {
  return std::min(
      {end_ == kNever ? kNever : end_ + scenario_.barrier, scenario_.until, limits::kHorizon});
}

void Coordinator::take(const Notice& notice) {
  JobState& state = jobs_[notice.job];
  if (state.progress.settled != kNever || notice.at > end_) return;
  if (notice.what == Notice::What::iteration) return finish_rank(notice);
  if (notice.what == Notice::What::failure) {
    return settle(notice.job, notice.at, {Stop::Cause::gave_up, explain(scenario_, notice)});
  }
  for (const Trigger::Waiter& waiter :
       state.triggers->fire(static_cast<std::uint32_t>(notice.number))) {
    tell_({notice.at + scenario_.barrier, waiter.host, notice.job, waiter.flow});
  }
}

void Coordinator::start_job(JobId job, Time earliest) {
  const Time start = scenario_.jobs[job].start;
  if (start > std::max(earliest, started_through_)) return held_back_.push(job);
  begin_iteration(job, std::max(start, earliest));
}

void Coordinator::begin_iteration(JobId job, Time at) {
  JobState& state = jobs_[job];
  const Workload& workload = *scenario_.jobs[job].workload;
  state.progress.start = std::min(state.progress.start, at);
  if (workload.triggers() != nullptr) state.triggers.emplace(*workload.triggers());
  for (const HostId host : workload.hosts()) tell_({at, host, job});
}

void Coordinator::finish_rank(const Notice& notice) {
  JobState& state = jobs_[notice.job];
  const Job& job = scenario_.jobs[notice.job];
  state.progress.furthest = std::max(state.progress.furthest, notice.number + 1);
  if (++state.ranks_done[notice.number] < job.workload->hosts().size()) return;
  state.ranks_done.erase(notice.number);
  state.progress.iteration_ends.push_back(notice.at);
  if (notice.number + 1 == job.repetition.iterations) return settle(notice.job, notice.at, {});
  if (!job.workload->is_collective()) begin_iteration(notice.job, notice.at + scenario_.barrier);
}

void Coordinator::settle(JobId job, Time at, const Stop& failure) {
  JobState& state = jobs_[job];
  state.progress.settled = at;
  state.progress.failure = failure;
  if (!scenario_.jobs[job].background && --unsettled_ == 0) end_ = at;
  for (const JobId next : state.successors) {
    if (!failure) {
      start_job(next, at + scenario_.barrier);
    } else {
      settle(next, at,
             {Stop::Cause::predecessor, fmt::format("it waits for job {}, which did not finish",
                                                    in_quotes(scenario_.jobs[job].name))});
    }
  }
}

}  // namespace weft
