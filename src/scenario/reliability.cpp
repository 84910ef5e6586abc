#include "scenario/reliability.hpp"

#include "control/faults.hpp"
#include "core/limits.hpp"
#include "settings/resolve.hpp"

namespace weft {
namespace {

Param failures_param() {
  const Param link_tier =
      param::word("tier", "all", {"host", "spine", "core", "fabric", "all"},
                  "The links of hosts, from leaves to spines, from spines to cores, between any "
                  "switches, or all");
  const Param switch_tier =
      param::word("tier", "all", {"leaf", "spine", "core", "all"}, "The switches that fail so");
  const Param factor = param::number("factor", "", "The share of its speed that is left")
                           .required()
                           .range(kSlowestHost, 1);
  return param::list(
      "failures", "What fails, and how often. By default it follows published rates",
      param::choice("", "", "",
                    {{"link-down", "A link is down, for hours or as a flap", {link_tier}},
                     {"link-slow", "A link runs at a share of its rate", {link_tier, factor}},
                     {"switch-down", "All of a switch's links are down", {switch_tier}},
                     {"nic-down", "All of a NIC's links are down, in every plane", {}},
                     {"host-slow", "A GPU computes, and feeds its NIC, slowly", {factor}}},
                    {param::number("per_year", "", "How often, for each link, switch, NIC or GPU")
                         .required()
                         .range(0, 1e6),
                     param::time("for", "", "The time until it is repaired")
                         .required()
                         .range(1_us, limits::kHorizon)}));
}

/// No repair time is published, nor how often one link flaps.
std::vector<Failure> default_failures() {
  constexpr Time kRepair = 3'600_s * 4;
  constexpr Time kFlap = 5_s;
  constexpr const char* kHpn = "Alibaba HPN, SIGCOMM 2024";
  return {{"link-down", "host", 0.0068, kRepair, 1, kHpn, false, true},
          {"link-down", "fabric", 0.0068, kRepair, 1, "", true, true},
          {"link-down", "all", 2, kFlap, 1, "", true, true},
          {"switch-down", "leaf", 0.0061, kRepair, 1, kHpn, false, true},
          {"switch-down", "spine", 0.0061, kRepair, 1, "", true, true},
          {"switch-down", "core", 0.0061, kRepair, 1, "", true, true},
          {"nic-down", "", 0.0029, kRepair, 1, "Llama 3, table 5", false, true}};
}

}  // namespace

Param reliability_param() {
  return param::group(
             "reliability", "For `availability`: what fails over months, and how the job goes on",
             {param::group(
                  "checkpoint", "A job that dies goes back to the last one",
                  {param::time("every", "auto", "The work between two; `auto` is the best interval")
                       .range(1_s, limits::kHorizon)
                       .or_word("auto"),
                   param::time("takes", "100s", "How long one holds the job up")
                       .range(1_ms, limits::kDuration)
                       .source("Alibaba HPN, SIGCOMM 2024")}),
              param::time("restart", "10min", "From a job's death until it runs again")
                  .range(0_s, limits::kDuration)
                  .source("Meta reports 5 to 20 minutes, in arXiv 2410.21680"),
              param::time("watchdog", "10min", "A job that stalls for this long is killed")
                  .range(1_ms, limits::kDuration),
              param::boolean("spares", "true",
                             "A job restarts on spare servers. Without any, it awaits the repair"),
              param::number("other_stops", "0",
                            "How often the job dies of other causes than the network, for each GPU "
                            "and year. Llama 3 had 0.16")
                  .range(0, 1e6),
              failures_param()})
      .optional();
}

Reliability read_reliability(const Value& settings) {
  const Value keys = settings["reliability"].given()
                         ? settings["reliability"]
                         : resolve(Value(Value::Map{}), reliability_param(), "");
  Reliability reliability{keys["checkpoint"]["every"].if_is<Time>(),
                          keys["checkpoint"]["takes"].time(),
                          keys["restart"].time(),
                          keys["watchdog"].time(),
                          keys["spares"].boolean(),
                          keys["other_stops"].number()};
  if (!keys["failures"].given()) reliability.failures = default_failures();
  for (const Value& failure : keys["failures"].items()) {
    reliability.failures.push_back({failure.kind(), failure["tier"].text(),
                                    failure["per_year"].number(), failure["for"].time(),
                                    failure["factor"].value_or(1.0)});
  }
  return reliability;
}

}  // namespace weft
