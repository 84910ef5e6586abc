// A fabric that is damaged: fail-slow, failures and transports.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "diagnosis/diagnosis.hpp"
#include "settings/quantity_text.hpp"
#include "studies/lab/exchange.hpp"
#include "studies/lab/tests.hpp"

namespace weft::lab {
namespace {

/// FEC hides the first of these, and loses about one full frame in 800 at the second.
constexpr double kCorrectedBer = 1e-4;
constexpr double kLossyBer = 1e-3;

Results run_with_errors(const FabricUnderTest& fabric, const Exchange& exchange, NodePort link,
                        double ber) {
  Trial trial = exchange.trial(fmt::format("at a BER of {:.0e}", ber));
  trial.faults = {map_of(fabric.selector_of(link) +
                         Changes{{"name", "lab-errors"}, {"kind", "ber"}, {"ber", ber}})};
  trial.telemetry = true;
  return fabric.run(trial);
}

/// Whether a diagnosis, from the telemetry alone, blames that link's optics.
bool raises_alert(const FabricUnderTest& fabric, const Results& results, NodePort link) {
  const Graph& graph = fabric.scenario().graph;
  const std::vector<std::string> ends = {graph.name(link.node),
                                         graph.name(fabric.end_of(link).peer)};
  return std::ranges::any_of(
      diagnose(results.telemetry.value()).findings, [&](const Finding& finding) {
        return (finding.cause == "degrading-link" || finding.cause == "lossy-link") &&
               std::ranges::is_permutation(finding.where, ends);
      });
}

/// As an operator would work it out, from the corrected bits.
double counted_ber(const FabricUnderTest& fabric, const Results& results, NodePort link) {
  constexpr double kBitsWithParity = 8 * 544.0 / 512;
  const Telemetry& telemetry = results.telemetry.value();
  const auto corrected = telemetry[Metric::fec_corrected_bits].of(fabric.index_of(link));
  if (corrected.empty()) return 0;
  return static_cast<double>(corrected.back()) /
         (bytes_in(telemetry.times.back(), fabric.rate_of(link)).real() * kBitsWithParity);
}

Changes link_down(const FabricUnderTest& fabric, NodePort link) {
  return fabric.selector_of(link) + Changes{{"kind", "link-down"}};
}

/// The time of a step once routes and senders have left the link.
Time step_without(const FabricUnderTest& fabric, const Exchange& exchange, NodePort link) {
  const Scenario& scenario = fabric.scenario();
  const Time settling = (scenario.manager() ? scenario.manager()->reaction
                                            : scenario.switch_config(link.node).convergence) +
                        1_ms;
  Trial trial = exchange.trial("with the link shut", 2, std::min(settling, 100_s));
  trial.faults = {map_of(link_down(fabric, link) + Changes{{"name", "lab-shut"}})};
  return fabric.run(trial).jobs[0].iterations[1] - std::min(settling, 100_s);
}

/// Measures the recovery. Traffic that never recovers fails the test, which still goes on.
std::optional<LabOutage> try_outage(LabOutcome& outcome, const std::string& key,
                                    const std::string& label,
                                    const std::function<LabOutage()>& run) {
  std::optional<LabOutage> outage;
  try {
    outage = run();
  } catch (const TrafficStalled& stalled) {
    if (outcome.reason.empty()) outcome.reason = stalled.what();
  }
  outcome.add(key + "_recovery_us", label + ": recovery", Unit::us,
              outage ? in_us(outage->recovery) : INFINITY);
  outcome.at_most(in_us(kLongestRecovery));
  return outage;
}

/// `share_left` is what the cabling still allows.
void add_outage(LabOutcome& outcome, const std::string& what, const LabOutage& outage, Time healthy,
                double share_left) {
  outcome.add(what + "_redistributed", what + " down: throughput after, of what is left",
              Unit::share, healthy / outage.step_after / share_left);
  outcome.at_least(kLeastAfterFailure);
  outcome.count(what + "_lost_packets", what + " down: packets lost", outage.lost_packets);
  outcome.add(what + "_delay_us", what + " down: delay to the job's step", Unit::us,
              in_us(std::max(outage.step_hit - healthy, Time{})));
  LabPlot& steps = outcome.plots[0];
  steps.categories.insert(steps.categories.end(),
                          {"as the " + what + " fails", "without the " + what});
  steps.rows[0].values.insert(steps.rows[0].values.end(),
                              {in_us(outage.step_hit), in_us(outage.step_after)});
}

LabPlot redistribution_plot(const Exchange& exchange, const Results& healthy,
                            const LabOutage& outage) {
  std::vector<double> after = exchange.uplink_bytes(outage.results);
  for (double& bytes : after) bytes /= kOutageSteps;
  return exchange.uplink_plot(
      "What each uplink carries in a step", "Data", "B",
      {{"Healthy", exchange.uplink_bytes(healthy)}, {"With a link down", after}});
}

void add_transport(const FabricUnderTest& fabric, LabOutcome& outcome, const std::string& platform,
                   const std::string& name) {
  const TestScope& scope = fabric.scope();
  const Exchange exchange(fabric, {{"platform", platform}});
  const Results healthy = fabric.run(exchange.trial("under " + name));
  const JobResult& job = healthy.jobs[0];
  std::string key = platform;
  std::ranges::replace(key, '-', '_');
  const auto plot = [&](std::size_t index, double value) {
    outcome.plots[index].categories.push_back(name);
    outcome.plots[index].rows[0].values.push_back(value);
  };
  outcome.add(key + "_efficiency", name + ": throughput, of what the cabling allows", Unit::share,
              exchange.efficiency(healthy));
  outcome.at_least(kLeastEfficiency);
  outcome.add(key + "_gbps", name + ": slowest flow", Unit::gbps, exchange.gbps(job.time));
  plot(0, exchange.gbps(job.time));
  outcome.add(key + "_p99_us", name + ": p99 latency", Unit::us, in_us(p99_latency(job)));
  outcome.at_most(std::ceil(in_us(std::max(scope.round_trip * 4, 100_us))));
  plot(1, in_us(p99_latency(job)));
  if (scope.uplinks.size() < 2) return;
  const std::optional<LabOutage> outage = try_outage(outcome, key, name, [&] {
    return exchange.run_outage("with a link down under " + name,
                               link_down(fabric, exchange.busiest_link(healthy)));
  });
  if (outage) plot(2, in_us(outage->recovery));
}

}  // namespace

void fail_slow(const FabricUnderTest& fabric, LabOutcome& outcome) {
  const Exchange exchange(fabric);
  const bool can_shut = fabric.scope().uplinks.size() >= 2;
  outcome.procedure = fmt::format("{}. One link has a pre-FEC BER of {:.0e}, then of {:.0e}{}.",
                                  exchange.description(), kCorrectedBer, kLossyBer,
                                  can_shut ? ", and then is shut" : "");
  outcome.advice =
      "The transport must outlast some losses, and the routing must make use of the links that are "
      "left. Check nic.retries, and see path-imbalance.";
  const Results healthy = exchange.run_healthy();
  const NodePort link = exchange.busiest_link(healthy);
  const Results corrected = run_with_errors(fabric, exchange, link, kCorrectedBer);
  const Results lossy = run_with_errors(fabric, exchange, link, kLossyBer);
  const Time usual = healthy.jobs[0].time;

  outcome.add("early_alert", "alert while FEC still corrects", Unit::flag,
              raises_alert(fabric, corrected, link) ? 1 : 0);
  outcome.at_least(1);
  outcome.add("loss_alert", "alert once frames are lost", Unit::flag,
              raises_alert(fabric, lossy, link) ? 1 : 0);
  outcome.at_least(1);
  LabPlot plot{"Effective bandwidth of the slowest flow",
               "Goodput",
               "Gb/s",
               {"healthy", "FEC corrects", "frames are lost"}};
  plot.rows = {{"Goodput",
                {exchange.gbps(usual), exchange.gbps(corrected.jobs[0].time),
                 exchange.gbps(lossy.jobs[0].time)}}};
  if (can_shut) {
    const Time step = step_without(fabric, exchange, link);
    outcome.add("restored", "bandwidth once it is shut, of what is left", Unit::share,
                usual / step / exchange.share_without(link));
    outcome.at_least(kLeastAfterFailure);
    plot.categories.emplace_back("link shut");
    plot.rows[0].values.push_back(exchange.gbps(step));
  } else {
    outcome.notes.emplace_back("There is no other path, so the link cannot be shut.");
  }
  outcome.add("corrected_ber", "pre-FEC BER from the counters, at first", Unit::ber,
              counted_ber(fabric, corrected, link));
  outcome.add("corrected_bandwidth", "bandwidth while FEC corrects, of healthy", Unit::share,
              usual / corrected.jobs[0].time);
  outcome.add("lossy_ber", "pre-FEC BER from the counters, later", Unit::ber,
              counted_ber(fabric, lossy, link));
  outcome.add("lossy_bandwidth", "bandwidth while frames are lost, of healthy", Unit::share,
              usual / lossy.jobs[0].time);
  outcome.count("lost_packets", "frames lost", lossy.faults[0].lost_packets);
  outcome.count("retransmits", "retransmissions", lossy.counters.retransmits);
  outcome.notes.push_back(fmt::format("The link is {}.", fabric.name_of(link)));
  outcome.plots = {plot};
}

void failures(const FabricUnderTest& fabric, LabOutcome& outcome) {
  const Exchange exchange(fabric);
  const std::uint32_t planes = fabric.scenario().graph.planes();
  const bool has_paths = fabric.scope().uplinks.size() >= 2;
  if (planes == 1) exchange.require_paths();
  outcome.procedure = fmt::format(
      "{}, in each of three steps. In the first, {} fails.", exchange.description(),
      planes == 1 ? "the busiest uplink"
                  : (has_paths ? "the busiest uplink or, in another run, a plane" : "a plane"));
  outcome.advice =
      "Losses go on until the routes have converged, and are made good only after a timeout. Lower "
      "switch.convergence and nic.timeout, or let the senders choose the paths, as mrc does.";
  const Results healthy = exchange.run_healthy();
  const Time usual = healthy.jobs[0].time;
  outcome.plots = {
      {"The time of a step", "Time", "us", {"healthy"}, {}, {{"Step", {in_us(usual)}}}}};
  if (has_paths) {
    const NodePort link = exchange.busiest_link(healthy);
    const std::optional<LabOutage> outage = try_outage(outcome, "link", "link down", [&] {
      return exchange.run_outage("with a link down", link_down(fabric, link));
    });
    if (outage) {
      add_outage(outcome, "link", *outage, usual, exchange.share_without(link));
      outcome.plots.push_back(redistribution_plot(exchange, healthy, *outage));
    }
  } else {
    outcome.notes.emplace_back("There are no uplinks, so none was failed.");
  }
  if (planes == 1) {
    outcome.notes.emplace_back("There is one plane, so none was failed.");
    return;
  }
  const std::optional<LabOutage> outage = try_outage(outcome, "plane", "plane down", [&] {
    return exchange.run_outage("with a plane down", {{"kind", "plane-down"}, {"plane", 0}});
  });
  if (outage) add_outage(outcome, "plane", *outage, usual, (planes - 1.0) / planes);
}

void transports(const FabricUnderTest& fabric, LabOutcome& outcome) {
  const bool has_paths = fabric.scope().uplinks.size() >= 2;
  outcome.procedure = fmt::format("On this cabling, under platform spectrum-x and under mrc, {}.{}",
                                  Exchange(fabric).description(),
                                  has_paths ? " Then the busiest uplink fails." : "");
  outcome.advice =
      "Spectrum-X needs the routes to converge before it recovers, and MRC does not: see "
      "switch.convergence. Low throughput under both points to a slow link.";
  outcome.plots = {{"Slowest flow", "Goodput", "Gb/s", {}, {}, {{"Goodput"}}},
                   {"Tail latency", "99th percentile", "us", {}, {}, {{"Latency"}}}};
  if (has_paths) {
    outcome.plots.push_back(
        {"Recovery from a link's failure", "Time", "us", {}, {}, {{"Recovery"}}});
  } else {
    outcome.notes.emplace_back("There is no other path, so no link was failed.");
  }
  add_transport(fabric, outcome, "spectrum-x", "Spectrum-X");
  add_transport(fabric, outcome, "mrc", "MRC");
  std::erase_if(outcome.plots, [](const LabPlot& plot) { return plot.categories.empty(); });
}

}  // namespace weft::lab
