// What a comparison comes to, in words.
#include "studies/compare/compare_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/spelling.hpp"
#include "report/parts_report.hpp"
#include "report/wording.hpp"
#include "studies/compare/row_causes.hpp"
#include "studies/compare/sweep.hpp"
#include "studies/report_parts.hpp"

namespace weft {
namespace {

using ComparedRows = std::vector<const ComparedRow*>;

/// A bare number means little without its key.
std::string title_of(const Comparison& comparison, const ComparedRow& row) {
  if (comparison.keys.empty() || comparison.keys == std::vector<std::string>{"platform"}) {
    return row.name;
  }
  return changes_text(row.changes, " ");
}

double run_slowdown(const ComparedRow* row) { return row->slowdown.share; }

bool varies(const Comparison& comparison, const char* key) {
  return std::ranges::count(comparison.keys, key) > 0;
}

void note_nic_rates(const Comparison& comparison, std::vector<std::string>& notes) {
  if (!comparison.nic_rates_differ()) return;
  std::map<Rate, ComparedRows> by_rate;
  std::set<std::uint32_t> planes;
  for (const ComparedRow& row : comparison.rows) {
    if (!row.scenario) continue;
    planes.insert(row.scenario->graph.planes());
    ComparedRows& alike = by_rate[row.nic_rate];
    if (row.completed()) alike.push_back(&row);
  }
  notes.push_back(fmt::format(
      "The rows differ in NIC bandwidth, from {} to {} for each host, so their slowdowns and "
      "prices include that difference.{}",
      nic_rate_text(by_rate.begin()->first), nic_rate_text(by_rate.rbegin()->first),
      planes.size() > 1 ? " Each plane adds a link to every NIC. To compare the planes alone, use "
                          "variants that divide topology.link.rate by their number."
                        : ""));
  for (const auto& [rate, rows] : by_rate) {
    if (rows.size() < 2) continue;
    const auto [best, worst] = std::ranges::minmax(rows, {}, run_slowdown);
    notes.push_back(
        fmt::format("Among the rows at {}, {} is the fastest, and the slowest takes {} longer.",
                    nic_rate_text(rate), title_of(comparison, *best),
                    percent_text((1 + run_slowdown(worst)) / (1 + run_slowdown(best)) - 1)));
  }
}

void note_work(const Comparison& comparison, std::vector<std::string>& notes) {
  if (compares_other_work(comparison)) {
    notes.emplace_back(
        "The rows do different work, so a longer time is no sign of a worse network.");
    return;
  }
  std::set<std::size_t> hosts;
  std::set<std::string> sizes;
  std::set<std::int64_t> iterations;
  for (const ComparedRow* row : comparison.completed_rows()) {
    const Job& job = row->scenario->jobs[row->job];
    hosts.insert(job.workload->hosts().size());
    sizes.insert(one_line(row->scenario->settings["jobs"].items()[row->job]["size"]));
    iterations.insert(job.repetition.iterations);
  }
  if (hosts.size() > 1 || sizes.size() > 1) {
    notes.push_back(fmt::format(
        "The rows do different work: the job's {} not the same. A longer time is then no sign of "
        "a worse network, so compare their bus bandwidth.",
        hosts.size() > 1 ? "number of hosts is" : "size is"));
  }
  if (iterations.size() > 1) {
    notes.emplace_back(
        "The rows differ in their number of iterations. The price compares one iteration of each.");
  }
}

void note_single_draw(const Comparison& comparison, std::vector<std::string>& notes) {
  const auto hashes_flows = [](const ComparedRow* row) {
    const Scenario& scenario = *row->scenario;
    return scenario.graph.switches() > scenario.graph.planes() &&
           scenario.settings["switch"]["routing"].kind() == "ecmp";
  };
  if (comparison.seeds == 1 && !varies(comparison, "seed") &&
      std::ranges::any_of(comparison.completed_rows(), hashes_flows)) {
    notes.emplace_back(
        "Under ECMP one seed is one draw of the hash collisions. Use --seeds before you decide.");
  }
}

std::string winner_headline(const Comparison& comparison, const ComparedRow& fastest) {
  const double time = fastest.mean(&JobFigures::time_us);
  const std::string name = title_of(comparison, fastest);
  const std::string figures = fmt::format("{}, {:.2f}x its ideal", microseconds_text(time),
                                          time / fastest.mean(&JobFigures::ideal_us));
  if (comparison.rows.size() == 1) return fmt::format("{} takes {}", name, figures);
  const ComparedRows rows = comparison.completed_rows();
  const ComparedRow& slowest = *std::ranges::max(rows, {}, run_slowdown);
  if (rows.size() > 1 && slowest.slowdown.share == 0) {
    return "Every run that finished takes the same time";
  }
  if (rows.size() > 1 && std::ranges::all_of(rows, [](const ComparedRow* row) {
        return row->slowdown.share == 0 || row->slowdown.tied || row->slowdown.uncertain;
      })) {
    return fmt::format("These {} prove no row faster than another. {} takes {}",
                       comparison.has_flows() ? "runs" : "seeds", name, figures);
  }
  const Rate least = std::ranges::min(rows, {}, &ComparedRow::nic_rate)->nic_rate;
  if (fastest.nic_rate > least) {
    return fmt::format("The fastest row has {:.4g}x the NIC bandwidth of another: {} takes {}",
                       fastest.nic_rate / least, name, figures);
  }
  return fmt::format("{} is the fastest: {}", name, figures);
}

/// Where faults make a run differ from a day's work.
void add_prices_apart(report::Verdict& verdict, const Comparison& comparison) {
  const ComparedRows rows = comparison.completed_rows();
  const auto add = [&](double (ComparedRow::*cost)() const, const char* label, const char* what,
                       const char* when) {
    const ComparedRow& dearest = *std::ranges::max(rows, {}, cost);
    if (rounded_dollars((dearest.*cost)()) == 0) return;
    const std::string price = dollars_text((dearest.*cost)());
    verdict.paragraphs.push_back(
        fmt::format("{} {} the most: {} {}.", what, title_of(comparison, dearest), price, when));
    verdict.figures.push_back({label, price, dearest.name});
  };
  add(&ComparedRow::cost_per_day, "Cost a day", "What recurs costs", "a day");
  add(&ComparedRow::cost_once, "Cost once", "The faults with an end cost", "once");
  add(&ComparedRow::cost_at_onset, "At onset", "The onset of the lasting faults costs", "once");
}

void add_losers(report::Verdict& verdict, const Comparison& comparison,
                const ComparedRow& fastest) {
  const ComparedRows rows = comparison.completed_rows();
  const ComparedRow& slowest = *std::ranges::max(rows, {}, run_slowdown);
  const bool prices_apart =
      recurring_differs(comparison) || std::ranges::any_of(rows, [](const ComparedRow* row) {
        return rounded_dollars(row->cost_once() + row->cost_at_onset()) > 0;
      });
  if (slowest.slowdown.share > 0) {
    const std::string longer = percent_text(slowest.slowdown.share);
    const std::string price = dollars_text(slowest.cost_per_day());
    verdict.paragraphs.push_back(
        fmt::format("The slowest, {}, takes {} longer{}.", title_of(comparison, slowest), longer,
                    prices_apart ? " in this run" : ", which costs " + price + " a day"));
    if (const RowCause cause = cause_of(comparison, slowest);
        is_behind(slowest) && !cause.phrase.empty()) {
      verdict.paragraphs.push_back(fmt::format("The likeliest cause is {}.{}{}", cause.phrase,
                                               cause.advice.empty() ? "" : " ", cause.advice));
    }
    verdict.figures.push_back(
        {"Slowest", microseconds_text(slowest.mean(&JobFigures::time_us)), slowest.name});
    verdict.figures.push_back({"Slowdown", longer, "against " + fastest.name});
    if (!prices_apart) {
      verdict.figures.push_back(
          {"Cost a day", price, fmt::format("on {} GPUs", with_commas(slowest.rates.gpus))});
    }
  } else if (!prices_apart) {
    return;
  }
  if (prices_apart) add_prices_apart(verdict, comparison);
  verdict.paragraphs.push_back(
      cost_basis_text(slowest.rates, slowest.mean(&JobFigures::communication_share)));
}

void add_fabric_costs(report::Verdict& verdict, const Comparison& comparison,
                      const ComparedRow& fastest) {
  if (!comparison.fabric_costs_differ()) return;
  const ComparedRow& cheapest =
      *std::ranges::min(comparison.completed_rows(), {}, &ComparedRow::total_per_day);
  const std::string total = dollars_text(cheapest.total_per_day());
  verdict.paragraphs.push_back(fmt::format(
      "With the fabric's own cost, {} costs least: {} a day{}. {}", title_of(comparison, cheapest),
      total,
      &cheapest == &fastest
          ? ""
          : fmt::format(", against {} for the fastest", dollars_text(fastest.total_per_day())),
      price_basis_text(cheapest.parts)));
  verdict.figures.push_back({"Least in all, a day", total, cheapest.name});
}

void explain_marks(report::Verdict& verdict, const Comparison& comparison) {
  const ComparedRows rows = comparison.completed_rows();
  const auto any_is = [&rows](bool Slowdown::*mark) {
    return std::ranges::any_of(rows, [mark](const ComparedRow* row) {
      return row->slowdown.*mark || row->recurring.*mark;
    });
  };
  if (any_is(&Slowdown::tied) && comparison.has_flows()) {
    verdict.paragraphs.emplace_back(
        "A tie is a slowdown within the two rows' margins, which only engine: packet can settle.");
  }
  if (any_is(&Slowdown::tied) && comparison.seeds > 1) {
    verdict.paragraphs.emplace_back(
        "A tie is a small slowdown that these seeds cannot tell from chance, at 95% confidence.");
  }
  if (any_is(&Slowdown::uncertain)) {
    verdict.paragraphs.emplace_back(
        "An uncertain slowdown is large, but differs too much from seed to seed for these to prove "
        "it at 95% confidence. Raise --seeds.");
  }
}

}  // namespace

report::Verdict comparison_verdict(const Comparison& comparison) {
  report::Verdict verdict{report::Tone::bad, "No run finished"};
  if (const std::optional<Sweep> sweep = sweep_of(comparison); sweep && sweep->changes_work) {
    verdict = sweep_verdict(comparison, *sweep);
    if (!comparison.completed()) verdict.tone = report::Tone::warning;
  } else if (comparison.fastest) {
    const ComparedRow& fastest = comparison.rows[*comparison.fastest];
    const bool is_even = comparison.completed() && !comparison.nic_rates_differ();
    verdict.tone = is_even ? report::Tone::plain : report::Tone::warning;
    verdict.headline = winner_headline(comparison, fastest);
    verdict.figures.push_back(
        {"Fastest", microseconds_text(fastest.mean(&JobFigures::time_us)), fastest.name});
    add_losers(verdict, comparison, fastest);
    add_fabric_costs(verdict, comparison, fastest);
    explain_marks(verdict, comparison);
  }
  if (comparison.fastest) {
    std::ranges::move(comparison_notes(comparison), std::back_inserter(verdict.paragraphs));
  }
  for (const ComparedRow& row : comparison.rows) {
    if (!row.completed()) verdict.points.push_back(title_of(comparison, row) + ": " + row.failure);
  }
  if (comparison.fastest && !verdict.points.empty()) {
    verdict.paragraphs.push_back(fmt::format("That leaves out {} of the {} rows, which failed:",
                                             verdict.points.size(), comparison.rows.size()));
  }
  return verdict;
}

std::vector<std::string> comparison_notes(const Comparison& comparison) {
  std::vector<std::string> notes;
  note_nic_rates(comparison, notes);
  note_work(comparison, notes);
  note_single_draw(comparison, notes);
  return notes;
}

bool recurring_differs(const Comparison& comparison) {
  return std::ranges::any_of(comparison.completed_rows(), [](const ComparedRow* row) {
    return percent_text(row->recurring.share) != percent_text(row->slowdown.share);
  });
}

std::string nic_rate_text(Rate rate) { return fmt::format("{:.6g} Gb/s", in_gbps(rate)); }

}  // namespace weft
