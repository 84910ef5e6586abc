#include "scenario/observation.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "scenario/fleet.hpp"
#include "scenario/scenario.hpp"
#include "topology/builders.hpp"

namespace weft {
namespace {

std::vector<Probe> queue_probes(const Value& keys, const Graph& graph) {
  Value selector = keys;
  selector.edit("link") = keys["queue"];
  const std::vector<LinkId> links = select_links(graph, selector);
  const NodeId node = find_node(graph, keys["queue"].items()[0]);
  if (graph.is_host(node)) {
    refuse(
        keys["queue"].where(),
        "queue: {} is a host, and NICs hold no queue; name the switch first, like [leaf0, host3]",
        in_quotes(graph.name(node)));
  }
  if (keys["job"].given()) refuse(keys["job"].where(), "job goes with flow, not queue; remove it");
  std::vector<Probe> probes;
  for (const LinkId link : links) {
    const PortId port = graph.port_of(node, link);
    const std::string name =
        fmt::format("{}->{}{}", graph.name(node), graph.name(graph.ports(node)[port].peer),
                    links.size() > 1 ? fmt::format(" port {}", port) : "");
    probes.push_back({name, node, port});
  }
  return probes;
}

Probe flow_probe(const Value& keys, const Graph& graph, const std::vector<Job>& jobs) {
  const Value& ends = keys["flow"];
  const std::vector<HostId> hosts = select_hosts(graph, ends, "flow");
  if (hosts.size() != 2) refuse(ends.where(), "a flow has a sender and a receiver, like [0, 5]");
  if (keys["index"].given()) refuse(keys.where(), "index goes with queue, not flow; remove it");
  Probe probe{graph.name(hosts[0]) + "->" + graph.name(hosts[1]), hosts[0], {}, hosts[1]};
  std::vector<std::string> names;
  bool exists = false;
  for (const Job& job : jobs) {
    names.push_back(job.name);
    if (keys["job"].given() && keys["job"].text() != job.name) continue;
    if (keys["job"].given()) probe.job = static_cast<JobId>(names.size() - 1);
    job.workload->for_each_pair([&](HostId from, HostId to) {
      exists = exists || (from == probe.node && to == probe.peer);
    });
  }
  if (keys["job"].given() && !probe.job) {
    refuse(keys["job"].where(), "job: none is called {}; {}", in_quotes(keys["job"].text()),
           suggest(keys["job"].text(), names));
  }
  if (!exists && !jobs.empty()) {
    refuse(ends.where(), "flow: {} sends nothing to {}; name a sender and its receiver",
           printable(graph.name(probe.node)), printable(graph.name(probe.peer)));
  }
  return probe;
}

}  // namespace

Param telemetry_param() {
  return param::group(
      "telemetry", "How the counters are sampled, where a run saves them",
      {param::time("interval", "auto", "Between samples. It doubles whenever they get too many")
           .range(1_ns, limits::kDuration)
           .or_word("auto"),
       param::integer("samples", "auto", "The most that are kept")
           .range(4, 100'000)
           .or_word("auto")});
}

Param probes_param() {
  return param::list(
      "probes", "Queues and flows to record at every change",
      param::group(
          "", "",
          {param::list("queue", "A switch, and where its port leads", param::text("", "", ""))
               .instead_of("flow")
               .optional(),
           param::members("index", "Which of several parallel links, from 0. All by default"),
           param::members("flow", "A sender and its receiver").instead_of("queue"),
           param::text("job", "", "The job whose flow it is. Any by default"),
           param::time("from", "0", "When it starts to record"),
           param::time("until", "", "When it stops")}));
}

Sampling read_sampling(const Value& keys, const Graph& graph) {
  Sampling sampling;
  if (keys["interval"].is<Time>()) sampling.interval = keys["interval"].time();
  if (!keys["samples"].is<std::int64_t>()) return sampling;
  sampling.samples = keys["samples"].integer();
  const std::int64_t most =
      std::max<std::int64_t>(limits::kPortSamples / (2 * std::ssize(graph.links())), 4);
  if (*sampling.samples > most) {
    refuse(keys["samples"].where(),
           "telemetry.samples: this fabric's ports allow {} at most; ask for fewer, or use probes",
           with_commas(most));
  }
  return sampling;
}

std::vector<Probe> read_probes(const Value& list, const Graph& graph,
                               const std::vector<Job>& jobs) {
  std::vector<Probe> probes;
  for (const Value& keys : list.items()) {
    if (keys["queue"].items().empty() && !keys["flow"].given()) {
      refuse(keys.where(),
             "a probe needs \"queue\", like [leaf0, host3], or \"flow\", like [0, 5]");
    }
    for (Probe& probe : keys["flow"].given() ? std::vector{flow_probe(keys, graph, jobs)}
                                             : queue_probes(keys, graph)) {
      probe.from = keys["from"].time();
      probe.until = keys["until"].value_or(kNever);
      if (probe.until <= probe.from) refuse(keys.where(), "until must be later than from");
      probes.push_back(std::move(probe));
    }
    if (std::ssize(probes) > limits::kProbes) {
      refuse(keys.where(), "there are over {} probes; use the telemetry for so many",
             limits::kProbes);
    }
  }
  return probes;
}

}  // namespace weft
