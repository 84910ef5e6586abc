#include <fmt/ranges.h>

#include "support.hpp"

namespace weft {
namespace {

std::vector<std::string> routing_names() {
  const Catalog catalog = builtin_catalog();
  std::vector<std::string> names;
  for (const Kind& kind : catalog.routing.kinds()) names.push_back(kind.name);
  return names;
}

class Combinations : public testing::TestWithParam<std::string> {};

/// An incast into a small buffer, over paths of unequal length.
TEST_P(Combinations, WorkOrAreRefusedWithTheReason) {
  const Catalog catalog = builtin_catalog();
  const std::string yaml =
      bare(leaf_spine(2, 2, 4, "overrides: [{link: [leaf0, spine0], delay: 2us}]"),
           "{kind: incast, hosts: 0-4, to: 7, size: 300001}");
  for (const std::string flow_control : {"pfc", "credit", "none"}) {
    for (const Kind& transport : catalog.transports.kinds()) {
      for (const Kind& cc : catalog.controls.kinds()) {
        const Sets sets = {"switch.routing=" + GetParam(),
                           "switch.flow_control=" + flow_control,
                           "nic.transport=" + transport.name,
                           "nic.cc=" + cc.name,
                           "verify=true",
                           "switch.trimming=true",
                           "switch.buffer.size=600KB",
                           "switch.ecn={min: 30KB, max: 150KB}"};
        SCOPED_TRACE(fmt::format("{}", fmt::join(sets, " ")));
        if (transport.name == "udp" && refusal(yaml, sets) != "(accepted)") {
          EXPECT_THAT(refusal(yaml, sets), HasSubstr("needs ACKs"));
          continue;
        }
        const Results results = run(yaml, sets);
        ASSERT_TRUE(results.completed) << results.jobs[0].stop.text();
        ASSERT_EQ(results.checked, transport.name == "udp" ? 0_B : 1'500'005_B);
        ASSERT_EQ(results.corrupt, 0_B);
        ASSERT_TRUE(flow_control == "none" || results.counters.drops == 0);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Routing, Combinations, testing::ValuesIn(routing_names()));

}  // namespace
}  // namespace weft
