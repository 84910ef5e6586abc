#include "scenario/warnings.hpp"

#include <algorithm>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "scenario/link_buffers.hpp"
#include "settings/quantity_text.hpp"
#include "topology/subnet/engines.hpp"

namespace weft {
namespace {

/// A fabric without jobs is checked for any that it may get.
Bytes frame_to_check(const Scenario& scenario) {
  return scenario.jobs.empty() ? scenario.nics[0].framing.frame() : scenario.largest_frame;
}

std::optional<std::string> short_credits(const Scenario& scenario) {
  const auto is_fixed = [](const auto& variant) {
    return variant.config.credits && variant.config.credits->buffer;
  };
  if (std::ranges::none_of(scenario.switches.variants, is_fixed)) return std::nullopt;
  const Graph& graph = scenario.graph;
  double least_share = 0.99;
  std::optional<std::string> warning;
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    for (const Graph::End& end : graph.ports(node)) {
      const Cable& cable = graph.cable(end);
      const CreditLoop loop =
          credit_loop(scenario, node, end.peer, cable, frame_to_check(scenario));
      if (loop.rate / cable.rate >= least_share) continue;
      least_share = loop.rate / cable.rate;
      warning = fmt::format(
          "a credit buffer of {} leaves each lane {:.4g} of the {:.4g} Gb/s from {} to {}; that "
          "link "
          "needs a switch.flow_control.buffer of {}",
          to_text(loop.buffer), in_gbps(loop.rate), in_gbps(cable.rate),
          printable(graph.name(node)), printable(graph.name(end.peer)), to_text(loop.needed));
    }
  }
  return warning;
}

std::optional<std::string> short_headroom(const Scenario& scenario) {
  const Graph& graph = scenario.graph;
  const Bytes frame = frame_to_check(scenario);
  const std::vector<int> priorities =
      scenario.jobs.empty() ? std::vector{0, 1, 2, 3, 4, 5, 6, 7} : scenario.priorities;
  Bytes most_needed;
  std::optional<std::string> warning;
  for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
    for (const int priority : priorities) {
      const ClassConfig& lane =
          scenario.switch_config(node).classes.at(static_cast<std::size_t>(priority));
      if (!lane.lossless || !lane.headroom) continue;
      for (const Graph::End& port : graph.ports(node)) {
        const Cable& cable = graph.cable(port);
        const Bytes needed =
            pfc_headroom(cable.rate, cable.delay, pipeline_delay(scenario, port.peer, node), frame);
        if (needed <= std::max(*lane.headroom, most_needed)) continue;
        most_needed = needed;
        warning =
            fmt::format("PFC headroom of {} can drop packets: {} needs {} for priority {} from {}",
                        to_text(*lane.headroom), printable(graph.name(node)), to_text(needed),
                        priority, printable(graph.name(port.peer)));
      }
    }
  }
  return warning;
}

std::optional<std::string> no_tree(const Scenario& scenario) {
  if (!scenario.manager() || scenario.manager()->engine != "ftree" || is_tree(scenario.graph)) {
    return std::nullopt;
  }
  return "the fabric is not a tree, so ftree falls back to minhop, as OpenSM does";
}

std::optional<std::string> idle_trimming(const Scenario& scenario) {
  if (!scenario.switches.variants[0].config.trimming) return std::nullopt;
  for (const Job& job : scenario.jobs) {
    const bool lossy = !scenario.switches.variants[0]
                            .config.classes.at(static_cast<std::size_t>(job.priority))
                            .lossless;
    if (lossy && std::ranges::any_of(job.nics, [](const auto& nic) {
          return nic->transport.make_spray != nullptr;
        })) {
      return std::nullopt;
    }
  }
  return scenario.jobs.empty()
             ? std::nullopt
             : std::optional<std::string>(
                   "nothing will be trimmed: that takes transport mrc in a lossy class");
}

std::optional<std::string> uncabled(const Scenario& scenario) {
  const Graph& graph = scenario.graph;
  for (HostId host = 0; host < graph.hosts(); ++host) {
    if (graph.nic_ports(host).empty()) {
      return fmt::format("{} has no link; is its name misspelt in topology.links?",
                         printable(graph.name(host)));
    }
  }
  return std::nullopt;
}

std::optional<std::string> unverified(const Scenario& scenario) {
  const auto job = std::ranges::find_if(scenario.jobs, &Job::datagrams);
  if (!scenario.verify || job == scenario.jobs.end()) return std::nullopt;
  return fmt::format("verify leaves out job {}, as udp does not promise to deliver",
                     in_quotes(job->name));
}

std::optional<std::string> reordering(const Scenario& scenario) {
  if (std::ranges::none_of(scenario.switches.variants, [](const auto& variant) {
        return variant.config.routing.reorders_all;
      })) {
    return std::nullopt;
  }
  for (const Job& job : scenario.jobs) {
    const auto needs_order = [&](HostId host) {
      return !job.datagrams && !scenario.nic_config(job, host).transport.takes_any_order;
    };
    if (std::ranges::none_of(job.workload->hosts(), needs_order)) continue;
    return fmt::format(
        "the routing reorders packets, which the transport of job {} takes for losses; use "
        "transport ddp, or adaptive routing with eligible: reordering",
        in_quotes(job.name));
  }
  return std::nullopt;
}

/// Before there are jobs, the NICs themselves are checked.
std::optional<std::string> nics_that_need_order(const Scenario& scenario) {
  const auto& switches = scenario.switches.variants;
  const auto sprays = [](const auto& variant) { return variant.config.routing.reorders_all; };
  const auto adapts = [](const auto& variant) { return variant.config.routing_name == "adaptive"; };
  if (!scenario.jobs.empty()) return std::nullopt;
  std::vector<std::string> hosts;
  for (HostId host = 0; host < scenario.graph.hosts(); ++host) {
    const Transport& transport = scenario.nics[host].transport;
    if (!transport.takes_any_order && transport.has_acks()) {
      hosts.push_back(scenario.graph.name(host));
    }
  }
  if (hosts.empty()) return std::nullopt;
  if (std::ranges::any_of(switches, sprays)) {
    return fmt::format(
        "the routing sprays packets towards NICs that cannot reorder them ({}); use transport ddp, "
        "or "
        "adaptive routing with eligible: reordering",
        printable(some_of(hosts)));
  }
  if (hosts.size() < scenario.graph.hosts() || std::ranges::none_of(switches, adapts)) {
    return std::nullopt;
  }
  return "the NICs cannot reorder packets, so adaptive routing will spray none of their traffic";
}

}  // namespace

std::vector<std::string> find_warnings(const Scenario& scenario) {
  std::vector<std::string> warnings;
  for (const std::optional<std::string>& warning :
       {short_headroom(scenario), short_credits(scenario), reordering(scenario),
        nics_that_need_order(scenario), unverified(scenario), uncabled(scenario), no_tree(scenario),
        idle_trimming(scenario)}) {
    if (warning) warnings.push_back(*warning);
  }
  for (const Job& job : scenario.jobs) {
    for (const std::string& warning : job.workload->warnings()) {
      warnings.push_back(fmt::format("job {} {}", in_quotes(job.name), warning));
    }
  }
  return warnings;
}

}  // namespace weft
