#include <sstream>

#include "report/json.hpp"
#include "report/tables.hpp"
#include "scenario/presets.hpp"
#include "support.hpp"

namespace weft {
namespace {

std::string all_output(const Scenario& scenario, const Results& results) {
  std::ostringstream out;
  out << results_json(scenario, results);
  write_flows_csv(out, results);
  write_ports_csv(out, scenario.graph, results);
  write_trace_csv(out, scenario.graph, results);
  for (const Series& series : results.telemetry->metrics) {
    for (const PortIndex port : series.ports()) {
      out << fmt::format("{}: {}\n", port, fmt::join(series.of(port), " "));
    }
  }
  return out.str();
}

/// Whole scenarios of 16 hosts, drawn from a seed.
class ScenarioDraw {
 public:
  explicit ScenarioDraw(int seed) : random_(mix(static_cast<std::uint64_t>(seed))) {}

  std::string text() {
    std::string yaml = fmt::format("seed: {}\nverify: true\n", random_.below(1000));
    yaml += "barrier: " + one_of({"1us", "300ns", "20us"}) + "\n";
    yaml += "topology: " +
            one_of({star(16), leaf_spine(2, 2, 8, "planes: 2"), leaf_spine(4, 2, 4, "parallel: 2"),
                    "{kind: fat-tree, k: 4}",
                    leaf_spine(4, 2, 4, "link: {delay: 5ns}, uplink: {delay: 1us}"),
                    leaf_spine(2, 3, 8,
                               "uplink: {rate: 100G, length: 50m}, overrides: [{link: [leaf0, "
                               "spine1], delay: 9us}]"),
                    "{kind: clos, pods: 2, leaves_per_pod: 2, spines_per_pod: 2, cores: 2, "
                    "hosts_per_leaf: 4, link: {rate: 56G}}"});
    yaml += "\nplatform: " + platforms()[random_.below(platforms().size())].name;
    yaml +=
        "\nswitch:\n  convergence: 50us\n  " +
        one_of({"latency: 0", "routing: random", "routing: {kind: adaptive, neighbours: true}",
                "flow_control: {kind: pfc, xoff: 30KB, watchdog: 1ms}",
                "routing: {kind: subnet-manager, engine: ftree, rebalance: 20us, reaction: 10us}",
                "ecn: {min: 20KB, max: 200KB}"});
    yaml += "\n  buffer: " + one_of({"{size: 400KB}", "{size: 20MB}", "{kind: rate, size: 4MB}",
                                     "{kind: static, size: 4MB}"});
    yaml += "\nnic:\n  retries: 2000\n  timeout: 400us\n  " +
            one_of({"mtu: 4096", "mtu: 1500", "cc: switch-rate", "cc: hpcc", "cc: dcqcn-paper",
                    "cc: ib-cc", "plane_balancing: round-robin"});
    const std::string links = ", links: {tier: all, share: 0.1}";
    const std::string fault = one_of(
        {"", "", "", "link-down, for: 30us" + links, "link-slow, factor: 0.3" + links,
         "loss, probability: 0.01" + links, "ber, ber: 1.3e-3, ramp: 20us, from: 1e-4" + links,
         "link-flap, period: 20us, for: 90us" + links, "host-slow, host: 5, factor: 0.3, for: 50us",
         "receiver-slow, host: 5, factor: 0.2", "receiver-slow, host: 5, factor: 0, for: 60us"});
    if (!fault.empty()) yaml += "\nfaults: [{at: 11us, kind: " + fault + "}]";
    yaml += "\ndrain: " + one_of({"none", "{poll: 10us, uncorrectable: 2, flaps: 2}"});
    yaml += "\njobs:\n" + job("first", "");
    yaml += job("second", one_of({"", "after: first", "background: true", "start: 13us"}));
    return yaml;
  }

 private:
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[random_.below(choices.size())];
  }

  std::string job(const std::string& name, const std::string& more) {
    std::string keys =
        one_of({"permutation", "incast, to: 5", "shift, by: 7", "allreduce",
                "allreduce, algorithm: tree, hosts: 1-13",
                "allreduce, algorithm: halving-doubling, hosts: 0-10", "alltoall", "broadcast",
                "allgather, channels: 2", "poisson, load: 0.9, duration: 100us"});
    keys += fmt::format(", size: {}", 20'000 + random_.below(200'000));
    keys += ", priority: " + one_of({"3", "5"});
    keys += ", " + one_of({"qps: 1", "qps: 3", "iterations: 2, compute: 3us"});
    return fmt::format("- {{name: {}, kind: {}, {}}}\n", name, keys, more);
  }

  Random random_;
};

/// WEFT_FIRST_SEED draws other scenarios than those that CI runs.
int first_seed() {
  const char* seed = std::getenv("WEFT_FIRST_SEED");
  return seed == nullptr ? 0 : std::stoi(seed);
}

class RandomScenario : public testing::TestWithParam<int> {};

/// `simulate` also audits each run.
TEST_P(RandomScenario, EndsWholeAndRepeatsExactly) {
  const std::string yaml = ScenarioDraw(first_seed() + GetParam()).text();
  SCOPED_TRACE(yaml);
  const Scenario scenario = load(yaml);
  const Results results = simulate(scenario, {.threads = 1, .traced_job = 0, .telemetry = true});
  EXPECT_TRUE(results.completed) << results.jobs[0].reason << results.jobs[1].reason;
  EXPECT_GT(results.checked, 0_B);
  EXPECT_EQ(results.corrupt, 0_B);
  if (scenario.switches[0].classes[3].lossless && scenario.faults.empty()) {
    EXPECT_EQ(results.counters.drops, 0);
  }
  const std::string expected = all_output(scenario, results);
  EXPECT_TRUE(all_output(scenario,
                         simulate(scenario, {.threads = 3, .traced_job = 0, .telemetry = true})) ==
              expected)
      << "three threads";
  EXPECT_TRUE(all_output(scenario, simulate(scenario, {.threads = 2,
                                                       .window_divisor = 2,
                                                       .traced_job = 0,
                                                       .telemetry = true})) == expected)
      << "half windows";
  EXPECT_TRUE(all_output(scenario, simulate(scenario, {.threads = 1,
                                                       .window_divisor = 7,
                                                       .traced_job = 0,
                                                       .telemetry = true})) == expected)
      << "short windows";
  const Scenario saved = load(to_yaml(scenario.settings));
  EXPECT_EQ(results_json(saved, simulate(saved)), results_json(scenario, results));
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomScenario, testing::Range(0, 60));

}  // namespace
}  // namespace weft
