#include "checks.hpp"

#include <algorithm>
#include <sstream>

#include "core/limits.hpp"
#include "report/html/page.hpp"
#include "report/json.hpp"
#include "report/run_report.hpp"
#include "report/summary.hpp"
#include "report/tables.hpp"
#include "scenario/scenario_file.hpp"
#include "settings/yaml.hpp"
#include "simulation/simulation.hpp"
#include "telemetry/folder/folder.hpp"

namespace weft {
namespace {

template <class... Args>
void require(bool holds, fmt::format_string<Args...> otherwise, Args&&... args) {
  if (!holds) throw std::logic_error(fmt::format(otherwise, std::forward<Args>(args)...));
}

bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

std::string all_output(const Scenario& scenario, const Results& results) {
  std::ostringstream out;
  out << results_json(scenario, results) << summary_text(scenario, results);
  write_flows_csv(out, results);
  write_ports_csv(out, scenario.graph, results);
  write_probes_csv(out, results);
  write_trace_csv(out, scenario.graph, results);
  for (const OutputFile& file : telemetry_files(results.telemetry.value())) {
    if (file.write) file.write(out);
  }
  return out.str();
}

void require_same(const std::string& expected, const std::string& found, const std::string& how) {
  if (expected == found) return;
  const auto place =
      static_cast<std::size_t>(std::ranges::mismatch(expected, found).in1 - expected.begin());
  const auto line_of = [start = expected.rfind('\n', place - 1) + 1](const std::string& text) {
    return text.substr(start, text.find('\n', start) - start);
  };
  require(false, "the output differs {}\n  {}\n  {}", how, line_of(expected), line_of(found));
}

/// A watchdog drops on purpose, and headroom is sized for links that are as fast both ways.
bool is_lossless(const Scenario& scenario) {
  for (const auto& variant : scenario.switches.variants) {
    for (const int priority : scenario.priorities) {
      if (!variant.config.classes.at(static_cast<std::size_t>(priority)).lossless) return false;
    }
    if (variant.config.watchdog) return false;
  }
  const auto loses = [](const Fault& fault) {
    return fault.down || fault.loss > 0 || fault.ber || fault.only_from;
  };
  const auto is_of_headroom = [](const std::string& text) { return mentions(text, "headroom"); };
  return std::ranges::none_of(scenario.faults, loses) &&
         std::ranges::none_of(scenario.warnings, is_of_headroom);
}

void check_job(const Job& job, const JobResult& result) {
  for (const FlowResult& flow : result.flows) {
    require(!flow.completed() || flow.record.active >= flow.ideal,
            "a flow beat its lower bound\n  {} to {} in {}: {} against {}", flow.record.src,
            flow.record.dst, job.name, to_text(flow.record.active), to_text(flow.ideal));
    require(!result.completed || flow.completed(), "a job completed without one of its flows");
  }
  require(!result.completed || std::ssize(result.iterations) == job.repetition.iterations,
          "a job completed without all of its iterations");
  require(result.completed || !result.stop.text().empty(), "a job failed without a reason");
}

/// `simulate` has audited the packets, buffers, credits and the jobs' lower bounds.
void check_results(const Scenario& scenario, const Results& results) {
  require(results.simulated < limits::kHorizon, "the run stalled until the end of the clock");
  require(results.corrupt == 0_B, "verify found corrupt bytes");
  require(results.counters.drops == 0 || !is_lossless(scenario), "a lossless fabric dropped");
  for (std::size_t id = 0; id < scenario.jobs.size(); ++id) {
    const JobResult& result = results.jobs[id];
    check_job(scenario.jobs[id], result);
    require(!result.completed || result.bytes == 0_B || !scenario.jobs[id].repetition.verify ||
                results.checked > 0_B,
            "verify checked nothing");
  }
  std::int64_t lost = 0;
  for (const FaultResult& fault : results.faults) {
    lost += fault.lost_packets;
    require(fault.recovery || !results.completed, "the jobs completed, but a fault never healed");
    require(fault.recovery.value_or(kNever) >= fault.bypass, "a fault healed before its last loss");
  }
  require(lost <= results.counters.drops, "the faults lost more packets than were dropped");
}

/// With nothing set, the devices suit any rate and distance.
void check_defaults(const Draw& draw, const Scenario& scenario, const Results& results) {
  const Counters& counters = results.counters;
  const Transport& transport = scenario.nics[0].transport;
  // Flowlets that overtake each other are taken for a loss, as they are by real NICs.
  const bool has_cause = counters.drops + counters.trims > 0 ||
                         (counters.out_of_order > 0 && !transport.takes_any_order);
  // A kernel's TCP resends its tail when a queue grows suddenly, and starts slowly.
  if (transport.kernel_latency > Time{}) return;
  require(counters.retransmits == 0 || has_cause, "packets were resent though none was lost");
  if (!draw.lone) return;
  const JobResult& job = results.jobs[0];
  const std::int64_t planes_shunned =
      transport.takes_any_order ? 0 : std::ssize(scenario.graph.ports(0)) - 1;
  const Time sending =
      wire_time(scenario.nics[0].framing.on_wire(job.bytes), scenario.graph.total_rate(0));
  const double slowdown = job.time / (job.ideal + sending * planes_shunned);
  require(slowdown < 1.05, "a lone flow did not fill its path\n  {:.3f} times its time", slowdown);
}

std::string kind_of_ending(const Results& results) {
  for (const JobResult& job : results.jobs) {
    for (const char* cause : {"deadlock", "retries are spent", "could send nothing", "until"}) {
      if (!job.completed && !job.background && mentions(job.stop.text(), cause)) return cause;
    }
  }
  return "other";
}

/// Why a scenario that is not harsh may still fail to complete. Empty if it may not.
std::string excuse(const Scenario& scenario, const Results& results, const std::string& ending) {
  const auto lasts = [](const Fault& fault) { return fault.down && fault.until == kNever; };
  const auto is_blind = [](const auto& variant) { return variant.config.routing_name == "source"; };
  if (std::ranges::any_of(scenario.faults, lasts) &&
      std::ranges::any_of(scenario.switches.variants, is_blind)) {
    return "source routes stay on a dead link";
  }
  if (std::ranges::any_of(scenario.faults, lasts) &&
      std::ranges::any_of(results.jobs, [](const JobResult& job) {
        return mentions(job.stop.text(), "its reduction tree");
      })) {
    return "reduction trees stay on a dead link";
  }
  const bool may_loop =
      !scenario.faults.empty() || scenario.settings["topology"].kind() == "custom";
  return ending == "deadlock" && may_loop ? "routes that are not up and then down" : "";
}

std::string outcome_of(const Draw& draw, const Scenario& scenario, const Results& results) {
  if (results.completed) return "completed";
  const std::string ending = kind_of_ending(results);
  const std::string why = draw.harsh ? "harsh" : excuse(scenario, results, ending);
  require(!why.empty(), "it should have completed: {}\n{}", ending,
          summary_text(scenario, results));
  return fmt::format("unfinished ({}): {}", why, ending);
}

void add_events(const Results& results, std::vector<std::string>& labels) {
  const Counters& counters = results.counters;
  for (const auto& [name, count] : {std::pair("drops", counters.drops),
                                    {"timeouts", counters.timeouts},
                                    {"reordering", counters.out_of_order},
                                    {"trims", counters.trims},
                                    {"ECN marks", counters.ecn_marks},
                                    {"PFC pauses", counters.pfc_pauses},
                                    {"pause storms", counters.pfc_storms},
                                    {"credit stalls", counters.credit_stalls},
                                    {"new tables", counters.table_updates},
                                    {"drains", std::ssize(results.drains)}}) {
    if (count > 0) labels.push_back(fmt::format("with {}", name));
  }
}

/// The flow engine finishes what packets do, moves the same bytes, and keeps to the lower bounds.
void check_flows(Draw& draw, Scenario scenario, const Results& packets) {
  scenario.probes.clear();
  if (scenario.verify) scenario = scenario.with({{"verify", false}, {"probes", Value::List{}}});
  if (!need_for_packets(scenario).empty()) return;
  scenario.engine = EngineKind::flow;
  // Only a large run can afford samples.
  if (draw.dice.chance(0.3)) scenario.packets = 1e7;
  if (draw.dice.chance(0.2)) scenario.zoom = {packets.simulated / 3, 20_us};
  const Results flows = simulate(scenario, {.threads = 1, .telemetry = true});
  require(flows.simulated < limits::kHorizon, "the flows stalled until the end of the clock");
  require(flows.completed || !packets.completed || draw.harsh || !scenario.faults.empty(),
          "a job of flows did not complete");
  for (std::size_t id = 0; id < flows.jobs.size(); ++id) {
    const JobResult& job = flows.jobs[id];
    if (!job.completed || !packets.jobs[id].completed) continue;
    require(job.time >= job.ideal, "flows beat their lower bound\n  {}: {} against {}", job.name,
            to_text(job.time), to_text(job.ideal));
    // Pieces that differ by a byte are all taken for the smallest.
    const Bytes sent = packets.jobs[id].bytes;
    require(job.bytes <= sent && (job.bytes >= sent.scaled(0.99) || sent < 10_MB),
            "flows moved other bytes\n  {}: {} against {}", job.name, job.bytes.count(),
            sent.count());
  }
  diagnose(flows.telemetry.value());
  require_same(all_output(scenario, flows),
               all_output(scenario, simulate(scenario, {.threads = 3, .telemetry = true})),
               "for flows on three threads");
}

}  // namespace

std::vector<std::string> check_scenario(Draw& draw) {
  const Scenario scenario = draw.load();
  RunOptions options{.threads = 1, .telemetry = true};
  if (draw.dice.chance(0.15)) options.traced_job = 0;
  const Results results = simulate(scenario, options);
  check_results(scenario, results);
  std::vector<std::string> labels = {outcome_of(draw, scenario, results)};
  add_events(results, labels);
  if (draw.plain) {
    check_defaults(draw, scenario, results);
    labels.emplace_back(draw.lone ? "with a lone flow" : "with nothing set");
  }
  if (is_lossless(scenario)) labels.emplace_back("with a lossless fabric");

  const Diagnosis diagnosis = diagnose(results.telemetry.value());
  if (draw.dice.chance(0.25)) {
    std::ostringstream page;
    write_page(page, report::run_document(scenario, results, diagnosis));
  }

  const std::string expected = all_output(scenario, results);
  options.threads = 3;
  require_same(expected, all_output(scenario, simulate(scenario, options)), "on three threads");
  options.threads = 1;
  options.window_divisor = draw.dice.among<int>({2, 3, 7});
  require_same(expected, all_output(scenario, simulate(scenario, options)), "with shorter windows");

  const Scenario saved =
      ScenarioSource(to_yaml(scenario.settings), Where("saved"), draw.folder).load();
  require_same(results_json(scenario, results), results_json(saved, simulate(saved)),
               "for the saved scenario, with nothing recorded");
  check_flows(draw, scenario, results);
  return labels;
}

}  // namespace weft
