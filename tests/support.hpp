#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "scenario/scenario_file.hpp"
#include "settings/quantity_text.hpp"
#include "settings/yaml.hpp"
#include "simulation/simulation.hpp"

namespace weft {

template <class Unit>
void PrintTo(const Quantity<Unit>& quantity, std::ostream* out) {
  *out << to_text(quantity);
}

using Sets = std::vector<std::string>;
using testing::HasSubstr;

inline Sets operator+(Sets sets, const Sets& more) {
  sets.insert(sets.end(), more.begin(), more.end());
  return sets;
}

inline auto between(double low, double high) {
  return testing::AllOf(testing::Ge(low), testing::Le(high));
}

inline Scenario load(const std::string& yaml, const Sets& sets = {},
                     const Catalog& catalog = builtin_catalog()) {
  return ScenarioSource(yaml, Where("test.yaml"), {}, sets, true, catalog).load();
}

/// The message with which `action` refuses its input.
template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

inline std::string refusal(const std::string& yaml, const Sets& sets = {}) {
  return refusal_of([&] { load(yaml, sets); });
}

inline std::string star(int hosts) { return fmt::format("{{kind: star, hosts: {}}}", hosts); }

inline std::string leaf_spine(int leaves, int spines, int hosts_per_leaf,
                              const std::string& more = "") {
  return fmt::format("{{kind: leaf-spine, leaves: {}, spines: {}, hosts_per_leaf: {}, {}}}", leaves,
                     spines, hosts_per_leaf, more);
}

inline std::string flow(int src, int dst, const std::string& size, const std::string& more = "") {
  return fmt::format("{{kind: flows, flows: [{{src: {}, dst: {}, size: {}}}], {}}}", src, dst, size,
                     more);
}

/// No pipeline delays, so that times follow from the links alone: 400 Gb/s and 1 us.
inline std::string bare(const std::string& topology, const std::string& jobs,
                        const std::string& platform = "roce-ecmp") {
  return fmt::format(
      "platform: {}\ntopology: {}\nswitch: {{latency: 0}}\nnic: {{latency: 0}}\njobs: [{}]\n",
      platform, topology, jobs);
}

inline Results run(const std::string& yaml, const Sets& sets = {}, const RunOptions& options = {}) {
  return simulate(load(yaml, sets), options);
}

/// How long a message occupies a 400G link under RoCE's 82 B headers.
inline Time roce_wire_time(Bytes size) {
  return wire_time(Framing{4096_B, 82_B}.on_wire(size), 400_Gbps);
}

}  // namespace weft
