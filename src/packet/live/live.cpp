#include "packet/live/live.hpp"

#include <sys/resource.h>

#include "core/spelling.hpp"
#include "packet/live/slowdown.hpp"
#include "packet/live/supervisor.hpp"

namespace weft {
namespace {

/// The supervisor holds both ends of each link, and a channel and a bell for each node.
void allow_descriptors(const Scenario& scenario) {
  constexpr rlim_t kOthers = 64;
  const rlim_t needed = 2 * (scenario.graph.links().size() + scenario.graph.nodes()) + kOthers;
  rlimit limit{};
  checked(getrlimit(RLIMIT_NOFILE, &limit), "getrlimit");
  if (limit.rlim_max < needed) {
    refuse(scenario.settings["topology"].where(),
           "to run live this fabric needs {} open files, past the system's limit of {}; raise "
           "ulimit -Hn, or use a smaller fabric",
           needed, limit.rlim_max);
  }
  limit.rlim_cur = std::max(limit.rlim_cur, needed);
  checked(setrlimit(RLIMIT_NOFILE, &limit), "setrlimit");
}

}  // namespace

void check_live(const Scenario& scenario) {
  const Graph& graph = scenario.graph;
  if (graph.nodes() > limits::kLiveNodes || std::ssize(graph.links()) > limits::kLiveLinks) {
    refuse(scenario.settings["topology"].where(),
           "this fabric has {} hosts and switches and {} links, past the limit of {} and {} for a "
           "live run; use a smaller one, or weft run",
           with_commas(graph.nodes()), with_commas(std::ssize(graph.links())),
           with_commas(limits::kLiveNodes), with_commas(limits::kLiveLinks));
  }
  if (scenario.credits() || scenario.manager()) {
    refuse(scenario.settings["platform"].where(),
           "a live run sends Ethernet frames, and has no credits or subnet manager; choose a RoCE "
           "or MRC platform, or use weft run");
  }
}

Results run_live(Scenario& scenario, const LiveOptions& options) {
  check_live(scenario);
  require_packets(scenario, "a live run sends every packet");
  allow_descriptors(scenario);
  const double slowdown =
      options.slowdown ? *options.slowdown : choose_slowdown(scenario, measure_machine(scenario));
  return Supervisor(scenario, options, slowdown).run();
}

}  // namespace weft
