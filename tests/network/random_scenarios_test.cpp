#include <sstream>

#include "report/json.hpp"
#include "report/tables.hpp"
#include "support.hpp"

namespace weft {
namespace {

std::string all_output(const Scenario& scenario, const Results& results) {
  std::ostringstream out;
  out << results_json(scenario, results);
  write_flows_csv(out, results);
  write_ports_csv(out, scenario.graph, results);
  write_trace_csv(out, scenario.graph, results);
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
            one_of({star(16), leaf_spine(4, 2, 4, "parallel: 2"), "{kind: fat-tree, k: 4}",
                    leaf_spine(2, 3, 8,
                               "uplink: {rate: 100G, length: 50m}, overrides: [{link: [leaf0, "
                               "spine1], delay: 9us}]"),
                    "{kind: clos, pods: 2, leaves_per_pod: 2, spines_per_pod: 2, cores: 2, "
                    "hosts_per_leaf: 4, link: {rate: 56G}}"});
    yaml += "\nswitch:\n  routing: " + one_of({"ecmp", "random", "adaptive"});
    yaml += "\n  flow_control: " + one_of({"pfc", "none", "{kind: pfc, xoff: 30KB}"});
    yaml += "\n  buffer: {size: " + one_of({"400KB", "20MB"}) + "}\n  ecn: {min: 20KB, max: 200KB}";
    yaml +=
        "\nnic:\n  retries: 2000\n  timeout: 400us\n  transport: " + one_of({"go-back-n", "ddp"});
    yaml += "\n  cc: " + one_of({"none", "dcqcn", "dcqcn-paper"});
    yaml += "\n  mtu: " + one_of({"4096", "1500"});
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

class RandomScenario : public testing::TestWithParam<int> {};

/// `simulate` also audits each run.
TEST_P(RandomScenario, EndsWholeAndRepeatsExactly) {
  const std::string yaml = ScenarioDraw(GetParam()).text();
  SCOPED_TRACE(yaml);
  const Scenario scenario = load(yaml);
  const Results results = simulate(scenario, {.threads = 1, .traced_job = 0});
  EXPECT_TRUE(results.completed) << results.jobs[0].reason << results.jobs[1].reason;
  EXPECT_GT(results.checked, 0_B);
  EXPECT_EQ(results.corrupt, 0_B);
  if (scenario.switches[0].classes[3].lossless) {
    EXPECT_EQ(results.counters.drops, 0);
  }
  const std::string expected = all_output(scenario, results);
  EXPECT_TRUE(all_output(scenario, simulate(scenario, {.threads = 3, .traced_job = 0})) == expected)
      << "three threads";
  EXPECT_TRUE(
      all_output(scenario,
                 simulate(scenario, {.threads = 2, .window_divisor = 2, .traced_job = 0})) ==
      expected)
      << "half windows";
  EXPECT_TRUE(
      all_output(scenario,
                 simulate(scenario, {.threads = 1, .window_divisor = 7, .traced_job = 0})) ==
      expected)
      << "short windows";
  const Scenario saved = load(to_yaml(scenario.settings));
  EXPECT_EQ(results_json(saved, simulate(saved)), results_json(scenario, results));
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomScenario, testing::Range(0, 40));

}  // namespace
}  // namespace weft
