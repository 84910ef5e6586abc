// The verdict that opens a run's page.
#include "report/run_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/spelling.hpp"
#include "report/causes.hpp"
#include "report/figures.hpp"
#include "report/job_figures_report.hpp"
#include "report/recurrence_estimate.hpp"
#include "report/wording.hpp"
#include "settings/quantity_text.hpp"

namespace weft::report {
namespace {

// The ideal is a lower bound, so a run this close to it has nothing to win.
constexpr double kNearIdeal = 1.1;
constexpr double kFarFromIdeal = 1.5;
constexpr double kSaturated = 0.8;

std::string port_text(const Graph& graph, NodeId node, PortId port) {
  return fmt::format("{} → {}", graph.name(node), peer_name(graph, node, port));
}

/// Where no fault is found, what the traffic itself ran into.
std::string bottleneck_text(const Graph& graph, const Results& results, bool held_back) {
  const auto load = [&](const PortResult& port) {
    return utilisation(graph, port, results.simulated);
  };
  const auto queue = [](const PortResult& port) { return port.counters.peak_queue; };
  const PortResult& busiest = *std::ranges::max_element(results.ports, {}, load);
  const PortResult& deepest = *std::ranges::max_element(results.ports, {}, queue);
  std::string text = fmt::format("The busiest link, {}, was {:.0f}% full over the run",
                                 port_text(graph, busiest.node, busiest.port), 100 * load(busiest));
  if (queue(deepest) > 0_B) {
    text += fmt::format(", and the deepest queue was {} at {}", rounded(queue(deepest)),
                        port_text(graph, deepest.node, deepest.port));
  }
  const bool inside =
      !graph.is_host(busiest.node) && !graph.is_host(graph.ports(busiest.node)[busiest.port].peer);
  if (!held_back || !inside || load(busiest) < kSaturated) return text + '.';
  return text + ". The links between switches are the limit, and the ideal leaves them out.";
}

std::string cause_text(const Graph& graph, const Results& results, const Diagnosis& diagnosis,
                       bool held_back) {
  if (diagnosis.findings.empty()) {
    const bool has_straggler = results.jobs[leading_job(results)].straggler.has_value();
    return fmt::format("The telemetry {}shows no fault. {}", has_straggler ? "alone " : "",
                       bottleneck_text(graph, results, held_back));
  }
  const Finding& first = diagnosis.findings[0];
  return fmt::format("{} {}. {}",
                     held_back ? "The likeliest cause is" : "Even so, the telemetry shows",
                     phrase_of(first), first.advice);
}

std::string straggler_text(const Graph& graph, const std::string& job, const Straggler& straggler) {
  const auto& link = straggler.link;
  return fmt::format(
      "The straggler was {}, rank {} of the whole job. It cost {} {} {}, and the other GPUs waited "
      "{} in all.",
      graph.name(straggler.host), straggler.rank, job, rounded(straggler.delay),
      link ? "at " + port_text(graph, link->first, link->second) : "by computing slowly",
      microseconds_text(straggler.gpu_us_lost));
}

/// Another job that fared much worse must not hide behind the first.
const JobResult* worse_job(const Results& results, double ratio) {
  const JobResult* worst = nullptr;
  ratio = std::max(ratio * kNearIdeal, kFarFromIdeal);
  for (const JobResult& job : results.jobs) {
    if (!job.completed || job.ideal == Time{} || job.time / job.ideal <= ratio) continue;
    worst = &job;
    ratio = job.time / job.ideal;
  }
  return worst;
}

Verdict unfinished_verdict(const JobResult& job) {
  return {Tone::bad,
          job.name + " did not finish",
          {fmt::format("It stopped: {}.", job.stop.text())},
          {{"Stopped after", rounded(job.time)},
           {"Ideal time", rounded(job.ideal), "the job alone on a healthy fabric"},
           {"Iterations done", with_commas(std::ssize(job.iterations))},
           {"Sent", rounded(job.bytes)}}};
}

Verdict finished_verdict(const JobResult& job, double ratio) {
  Verdict verdict;
  verdict.tone = ratio <= kNearIdeal ? Tone::good : Tone::warning;
  if (ratio > kFarFromIdeal) verdict.tone = Tone::bad;
  verdict.headline = ratio <= kNearIdeal
                         ? fmt::format("{} ran within {} of its ideal time", job.name,
                                       percent_text(std::max(ratio - 1, 0.001)))
                         : fmt::format("{} took {:.2f}× its ideal time", job.name, ratio);
  verdict.figures = {{"Job time", rounded(job.time), fmt::format("{:.2f}× the ideal", ratio)},
                     {"Ideal time", rounded(job.ideal), "alone on a healthy fabric"}};
  if (const std::vector<KeyFigure> own = key_figures(job); !own.empty()) {
    verdict.figures.insert(verdict.figures.end(), own.begin(), own.end());
  } else if (job.collective && job.busbw_gbytes > 0) {
    verdict.figures.push_back(
        {"Bus bandwidth", fmt::format("{:.2f} GB/s", job.busbw_gbytes), "as nccl-tests counts it"});
  } else if (job.fct_us.p99 > 0) {
    verdict.figures.push_back({"Flow completion, p99", microseconds_text(job.fct_us.p99),
                               "the median is " + microseconds_text(job.fct_us.p50)});
  }
  return verdict;
}

void add_price(Verdict& verdict, const Scenario& scenario, const Results& results, JobId id) {
  const JobResult& job = results.jobs[id];
  const CostRates rates = cost_rates(scenario.settings, scenario.jobs[id].workload->hosts().size());
  const auto [recurring, disturbed] = estimate_recurrence(scenario, results, id);
  if (recurring) {
    const double gap = job.ideal > Time{} ? std::max(*recurring / job.ideal - 1, 0.0) : 0;
    verdict.figures.push_back(
        {"Cost of the gap", dollars_text(rates.per_day(gap)), "for each day of work"});
  }
  if (disturbed) {
    const Time lost = std::max(job.time - recurring.value_or(job.ideal), Time{});
    verdict.figures.push_back({"Cost once", dollars_text(rates.for_delay(in_us(lost))),
                               fmt::format("for {} lost in this run", rounded(lost))});
    verdict.paragraphs.emplace_back(
        recurring ? "Outages and faults with an end are priced once. The price for each day is "
                    "that of the iterations that they did not touch."
                  : "An outage or a fault with an end touched every iteration, so the whole gap "
                    "is priced once. weft compare finds how much of it recurs.");
  }
  verdict.paragraphs.push_back(cost_basis_text(rates, communication_share(scenario.jobs[id], job)));
}

}  // namespace

JobId leading_job(const Results& results) {
  const auto rank = [](const JobResult& job) { return std::pair(job.background, job.completed); };
  return static_cast<JobId>(std::ranges::min_element(results.jobs, {}, rank) -
                            results.jobs.begin());
}

Verdict run_verdict(const Scenario& scenario, const Results& results, const Diagnosis& diagnosis) {
  const JobId id = leading_job(results);
  const JobResult& job = results.jobs[id];
  const double ratio = job.ideal > Time{} ? std::max(job.time / job.ideal, 1.0) : 1;
  Verdict verdict = job.completed ? finished_verdict(job, ratio) : unfinished_verdict(job);
  std::vector<std::string>& text = verdict.paragraphs;
  const JobResult* const worse = job.completed ? worse_job(results, ratio) : nullptr;
  if (worse != nullptr) {
    verdict.headline += fmt::format("; {} took {:.2f}×", worse->name, worse->time / worse->ideal);
  }
  if (job.straggler && verdict.tone == Tone::good && worse == nullptr) {
    verdict.headline +=
        fmt::format(", but {} held it up", scenario.graph.name(job.straggler->host));
  }
  const bool held_back = verdict.tone != Tone::good || worse != nullptr || job.straggler;
  text.push_back(cause_text(scenario.graph, results, diagnosis, held_back));
  if (job.straggler) text.push_back(straggler_text(scenario.graph, job.name, *job.straggler));
  if (job.completed) add_price(verdict, scenario, results, id);
  if (verdict.tone == Tone::good && (held_back || !diagnosis.findings.empty())) {
    verdict.tone = Tone::warning;
  }
  if (results.corrupt > 0_B) {
    verdict.tone = Tone::bad;
    text.insert(text.begin(), fmt::format("Verify found {} corrupt bytes.",
                                          with_commas(results.corrupt.count())));
  }
  return verdict;
}

}  // namespace weft::report
