#include "report/summary.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <span>

#include <functional>
#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "report/figures.hpp"
#include "report/job_figures_report.hpp"
#include "report/text.hpp"
#include "report/wording.hpp"
#include "settings/quantity_text.hpp"

namespace weft::report {
namespace {

constexpr std::size_t kJobsInText = 6;
constexpr std::size_t kLinesShown = 3;
constexpr std::size_t kRowsOnPage = 30;

template <class Item, class Describe>
auto first_of(const std::vector<Item>& items, std::size_t most, Describe describe) {
  std::vector<std::invoke_result_t<Describe, const Item&>> described;
  for (const Item& item : std::span(items).first(std::min(items.size(), most))) {
    described.push_back(describe(item));
  }
  return described;
}

std::string more_text(std::size_t count) {
  return fmt::format("and {} more, which --json lists", count);
}

template <class Item, class Describe>
std::vector<std::string> first_few(const std::vector<Item>& items, Describe describe) {
  std::vector<std::string> lines = first_of(items, kLinesShown, describe);
  if (items.size() > lines.size()) lines.push_back(more_text(items.size() - lines.size()));
  return lines;
}

/// The page has room for two more columns.
Table job_table(std::vector<const JobResult*> jobs, Medium medium) {
  using enum Column::Align;
  Table table{{"Job",
               {"Kind", left, 13},
               {"Time", right, 10},
               {"Ideal", right, 10},
               {"Ratio", right, 7},
               {"Bus bandwidth", right, 13},
               {"p99 flow", right, 10}}};
  const bool on_page = medium == Medium::page;
  if (on_page) table.columns.insert(table.columns.end(), {"Flows", "Payload"});
  const std::size_t most = on_page ? kRowsOnPage : kJobsInText;
  if (jobs.size() > most) {
    std::stable_partition(jobs.begin(), jobs.end(),
                          [](const JobResult* job) { return !job->completed && !job->background; });
    jobs.resize(most);
  }
  for (const JobResult* job : jobs) {
    const Cell unfinished = job->background ? Cell("stopped") : Cell("unfinished", Tone::bad);
    table.rows.push_back(
        {job->name, job->kind + (on_page && job->background ? ", in the background" : ""),
         job->completed ? Cell(rounded(job->time)) : unfinished, rounded(job->ideal),
         job->completed && job->ideal > Time{} ? fmt::format("{:.2f}x", job->time / job->ideal)
                                               : "-",
         job->collective && job->busbw_gbytes > 0 ? fmt::format("{:.2f} GB/s", job->busbw_gbytes)
                                                  : "-",
         job->fct_us.p99 > 0 ? microseconds_text(job->fct_us.p99) : "-"});
    if (!on_page) continue;
    table.rows.back().insert(table.rows.back().end(),
                             {with_commas(std::ssize(job->flows)), rounded(job->bytes)});
  }
  return table;
}

std::string counted_text(const Results& results, std::int64_t count) {
  return results.has_packets() ? with_commas(count) : "-";
}

std::vector<Cell> fault_row(const Results& results, const FaultResult& fault) {
  Cell recovery = fault.recovery ? Cell(rounded(*fault.recovery)) : Cell("never", Tone::bad);
  if (fault.connections_hit == 0) recovery = "-";
  return {fault.name,
          fault.description,
          rounded(fault.at),
          counted_text(results, fault.lost_packets),
          with_commas(fault.connections_hit),
          recovery};
}

std::vector<Cell> tenant_row(const Results& results, const TenantResult& tenant) {
  return {tenant.name,
          with_commas(tenant.hosts),
          with_commas(tenant.flows),
          rounded(tenant.bytes),
          fmt::format("{:.4g} Gb/s", tenant.goodput_gbps.min),
          counted_text(results, tenant.retransmits)};
}

/// Adds a table that has rows for some of `count` items.
void add_page_table(Section& section, Table table, const char* caption, std::size_t count) {
  table.caption = caption;
  if (count > table.rows.size()) {
    table.caption += fmt::format(": {} of the {} that results.json lists", table.rows.size(),
                                 with_commas(static_cast<std::int64_t>(count)));
  }
  if (count > 0) section.add(page_only(std::move(table)));
}

Section results_section(const Results& results) {
  std::vector<const JobResult*> jobs;
  for (const JobResult& job : results.jobs) jobs.push_back(&job);
  Section section{"Results", {text_only(job_table(jobs, Medium::text))}};
  if (jobs.size() > kJobsInText) section.add(text_only(Line{more_text(jobs.size() - kJobsInText)}));
  add_page_table(section, job_table(jobs, Medium::page), "Jobs", jobs.size());
  add_page_table(
      section,
      {{"Fault", "What happens", "From", "Packets lost", "Connections hit", "Recovery"},
       first_of(results.faults, kRowsOnPage, std::bind_front(fault_row, std::cref(results)))},
      "Faults in the scenario", results.faults.size());
  add_page_table(
      section,
      {{"Tenant", "Hosts", "Flows", "Payload", "Slowest flow", "Retransmissions"},
       first_of(results.tenants, kRowsOnPage, std::bind_front(tenant_row, std::cref(results)))},
      "Tenants", results.tenants.size());
  return section;
}

std::vector<std::string> slowest_flow(const Graph& graph, const Results& results) {
  const JobResult* owner = nullptr;
  const FlowResult* slowest = nullptr;
  for (const JobResult& job : results.jobs) {
    for (const FlowResult& flow : job.flows) {
      if (!flow.completed() || (slowest != nullptr && flow.slowdown() <= slowest->slowdown())) {
        continue;
      }
      owner = &job;
      slowest = &flow;
    }
  }
  if (slowest == nullptr) return {};
  const FlowRecord& record = slowest->record;
  return {fmt::format("{} -> {} ({}): {} in {}, {:.4g} Gb/s, {:.2f}x its ideal",
                      graph.name(record.src), graph.name(record.dst), owner->name,
                      rounded(record.bytes), rounded(record.active), slowest->goodput_gbps(),
                      slowest->slowdown())};
}

/// The deepest queues, as a link can be full without holding anything up.
std::vector<std::string> hottest_links(const Graph& graph, const Results& results) {
  std::vector<PortResult> hottest(kLinesShown);
  const auto heat = [](const PortResult& port) {
    return std::pair(port.counters.peak_queue, port.counters.tx_bytes);
  };
  hottest.erase(
      std::ranges::partial_sort_copy(results.ports, hottest, std::greater(), heat, heat).out,
      hottest.end());
  std::vector<std::string> lines;
  for (const PortResult& port : hottest) {
    const PortCounters& counters = port.counters;
    if (counters.tx_packets == 0) continue;
    std::string line = fmt::format("{} -> {}: {:.0f}% busy", graph.name(port.node),
                                   peer_name(graph, port.node, port.port),
                                   100 * utilisation(graph, port, results.simulated));
    if (results.has_packets()) line += ", peak queue " + rounded(counters.peak_queue);
    if (counters.ecn_marks > 0) line += ", " + count_of(counters.ecn_marks, "mark");
    if (counters.drops > 0) line += ", " + count_of(counters.drops, "drop");
    if (counters.paused_time > Time{}) line += ", paused " + rounded(counters.paused_time);
    lines.push_back(line);
  }
  return lines;
}

std::string fault_line(const Results& results, const FaultResult& fault) {
  std::string what =
      fmt::format("{} from {}: {}", fault.description, rounded(fault.at),
                  results.has_packets() ? count_of(fault.lost_packets, "packet") + " lost"
                                        : count_of(fault.connections_hit, "connection") + " cut");
  if (fault.connections_hit == 0) return what;
  return what + (fault.recovery ? ", recovered in " + rounded(*fault.recovery) : ", not recovered");
}

std::vector<std::string> straggler_lines(const Graph& graph, const Results& results) {
  std::vector<const JobResult*> held_up;
  for (const JobResult& job : results.jobs) {
    if (job.straggler) held_up.push_back(&job);
  }
  return first_few(held_up, [&graph](const JobResult* job) {
    const Straggler& straggler = *job->straggler;
    const double waited = straggler.gpu_us_lost / 1e3;
    const std::string cause =
        straggler.link
            ? fmt::format("at {} -> {}", graph.name(straggler.link->first),
                          peer_name(graph, straggler.link->first, straggler.link->second))
            : "computing";
    return fmt::format(
        "{}: rank {} ({}) lost {} {}; the others waited {} GPU-ms", job->name, straggler.rank,
        graph.name(straggler.host), rounded(straggler.delay), cause,
        waited < 100 ? fmt::format("{:.3g}", waited) : with_commas(std::llround(waited)));
  });
}

std::vector<std::string> drain_lines(const Graph& graph, const Results& results) {
  return first_few(results.drains, [&graph](const DrainResult& drain) {
    const Link& link = graph.links()[drain.link];
    return fmt::format("link [{}, {}] at {}{}", graph.name(link.a), graph.name(link.b),
                       rounded(drain.at),
                       drain.drained ? "" : ": not done, as there is no other way");
  });
}

std::vector<std::string> all_figure_lines(const Results& results) {
  std::vector<std::string> lines;
  std::size_t jobs = 0;
  for (const JobResult& job : results.jobs) {
    const std::vector<std::string> own = figure_lines(job);
    if (own.empty() || ++jobs > kLinesShown) continue;
    lines.insert(lines.end(), own.begin(), own.end());
  }
  if (jobs > kLinesShown) lines.push_back(more_text(jobs - kLinesShown));
  return lines;
}

std::string tenant_line(const TenantResult& tenant) {
  return fmt::format("{}: {} in {}, the slowest at {:.4g} Gb/s", tenant.name, rounded(tenant.bytes),
                     count_of(tenant.flows, "flow"), tenant.goodput_gbps.min);
}

std::vector<std::string> nonzero_counters(const Counters& counters) {
  std::vector<std::string> items;
  for (const auto& [name, count] : counters.named()) {
    if (count.value_or(0) != 0) items.push_back(fmt::format("{} {}", name, with_commas(*count)));
  }
  return items;
}

std::vector<std::string> zoom_items(const Results& results) {
  if (!results.zoom) return {};
  std::vector<std::string> items = nonzero_counters(results.zoom->counters);
  items.insert(items.begin(),
               fmt::format("{} from {} as packets, after a warm-up", rounded(results.zoom->length),
                           rounded(results.zoom->at)));
  return items;
}

LabelledLines highlights(const Scenario& scenario, const Results& results) {
  const Graph& graph = scenario.graph;
  std::vector<std::string> partial;
  if (results.interrupted) {
    partial = {fmt::format("interrupted at {}; all figures are of the run so far",
                           rounded(results.simulated))};
  }
  std::vector<std::string> extrapolated;
  if (results.extrapolation) extrapolated = extrapolation_lines(*results.extrapolation);
  std::vector<std::string> integrity;
  if (scenario.verify) {
    integrity = {count_of(results.checked.count(), "byte") + " checked",
                 with_commas(results.corrupt.count()) + " corrupt"};
  }
  return {{{"Partial", partial},
           {"Engine", {engine_text(results.engine)}},
           {"Figures", all_figure_lines(results)},
           {"Extrapolated", extrapolated},
           {"Slowest flow", slowest_flow(graph, results)},
           {"Straggler", straggler_lines(graph, results)},
           {"Hottest links", hottest_links(graph, results)},
           {"Faults", first_few(results.faults, std::bind_front(fault_line, std::cref(results)))},
           {"Drained", drain_lines(graph, results)},
           {"Tenants", first_few(results.tenants, tenant_line)},
           {"Counters", nonzero_counters(results.counters), true},
           {"Zoom", zoom_items(results), true},
           {"Integrity", integrity, true}}};
}

}  // namespace
}  // namespace weft::report

namespace weft {

std::string fabric_text(const Graph& graph) {
  return fmt::format("{}, {}, {}", count_of(graph.hosts(), "host"),
                     count_of(graph.switches(), "switch"),
                     count_of(std::ssize(graph.links()), "link"));
}

std::string mechanisms_text(const Scenario& scenario) {
  const auto of_switches = [&](const char* key) {
    std::set<std::string> kinds;
    for (const std::uint32_t variant :
         std::set(scenario.switches.variant_of.begin(), scenario.switches.variant_of.end())) {
      kinds.insert(scenario.switches.variants[variant].keys[key].kind());
    }
    return fmt::to_string(fmt::join(kinds, " and "));
  };
  std::set<std::string> transports;
  std::set<std::string> controls;
  for (const Job& job : scenario.jobs) {
    for (const HostId host : job.workload->hosts()) {
      transports.insert(scenario.nic_config(job, host).transport_name);
      controls.insert(scenario.nic_config(job, host).control_name);
    }
  }
  return fmt::format(
      "routing {}, flow control {}, transport {}, cc {}{}", of_switches("routing"),
      of_switches("flow_control"), fmt::join(transports, " and "), fmt::join(controls, " and "),
      scenario.graph.planes() > 1 ? ", " + count_of(scenario.graph.planes(), "plane") : "");
}

std::string engine_text(const EngineRecord& engine) {
  if (engine.kind == EngineKind::packet) {
    return "packet, which simulates every packet and has no margin";
  }
  return fmt::format("flow, with a margin of {} on job times; {} sampled",
                     percent_text(engine.margin), count_of(engine.sampled_packets, "packet"));
}

std::string estimate_text(const RunEstimate& estimate) {
  const double seconds = estimate.seconds;
  const std::string time = seconds < 1      ? "under a second"
                           : seconds < 120  ? fmt::format("{:.0f} s", seconds)
                           : seconds < 7200 ? fmt::format("{:.0f} minutes", seconds / 60)
                                            : fmt::format("{:.0f} hours", seconds / 3600);
  const double megabytes = estimate.memory_bytes / 1e6;
  return fmt::format(
      "about {} packets, {} on one thread, and {} of memory",
      estimate.packets < 1e6
          ? with_commas(std::llround(estimate.packets))
          : with_commas(std::llround(std::min(estimate.packets / 1e6, 1e18))) + " million",
      time,
      megabytes < 1000 ? fmt::format("{:.0f} MB", megabytes)
                       : fmt::format("{:.1f} GB", megabytes / 1000));
}

std::vector<std::string> extrapolation_lines(const Extrapolation& record) {
  const std::string job = record.job.empty() ? "" : record.job + ": ";
  if (record.stretches.empty()) return {fmt::format("{}nothing, as {}", job, record.reason)};
  std::vector<std::string> lines = {
      fmt::format("{}{} of {}, in {}", job, with_commas(record.extrapolated()),
                  count_of(record.extrapolated() + record.simulated, "iteration"),
                  count_of(std::ssize(record.stretches), "stretch"))};
  const double margin =
      std::ranges::max(record.stretches, {}, &Extrapolation::Stretch::margin).margin;
  lines.push_back(fmt::format("their time is known to within {:.2g}%", 100 * margin));
  if (!record.reason.empty()) lines.push_back("no more, as " + record.reason);
  lines.push_back(fmt::format("flows, links, losses and counters cover only the {} simulated",
                              with_commas(record.simulated)));
  return lines;
}

report::Document run_summary(const Scenario& scenario, const Results& results) {
  using namespace report;
  const std::string fabric = fabric_text(scenario.graph);
  const std::string mechanisms = mechanisms_text(scenario);
  return {
      .command = "run",
      .title = scenario.name,
      .subtitle = fmt::format("{} · {} · seed {}", fabric, mechanisms, scenario.seed),
      .sections = {{"",
                    {text_only(Line{scenario.name + ": " + fabric}), text_only(Line{mechanisms})}},
                   results_section(results),
                   {"", {highlights(scenario, results)}}},
      .frame = Document::Frame::none};
}

std::string summary_text(const Scenario& scenario, const Results& results) {
  return as_text(run_summary(scenario, results));
}

std::string journeys_text(const Graph& graph, const Results& results) {
  using What = TraceEvent::What;
  std::string text;
  for (const TraceRecord& step : results.trace) {
    const TraceEvent& event = step.event;
    const std::string port =
        fmt::format("port {} ({})", event.port, peer_name(graph, event.node, event.port));
    std::string what = fmt::format("{} by {}", name_of(event.what), port);
    if (event.what == What::sent || event.what == What::resent) {
      text += '\n' +
              printable(fmt::format("packet {} of {} -> {}, queue pair {}", step.psn,
                                    graph.name(step.src), graph.name(step.dst), step.connection)) +
              '\n';
    } else if (event.what == What::forwarded) {
      what += ", behind " + rounded(event.queue);
    } else if (event.what == What::placed) {
      what = fmt::format("placed at byte {} of message {}, as number {}", step.offset.count(),
                         step.message, event.order);
    } else {
      what = event.what == What::discarded ? "discarded: out of order, trimmed, or a duplicate"
                                           : fmt::format("{} at {}", name_of(event.what), port);
    }
    text += printable(fmt::format("  {:10.3f} us  {:10} {}", in_us(event.at),
                                  graph.name(event.node), what)) +
            '\n';
  }
  return text;
}

}  // namespace weft
