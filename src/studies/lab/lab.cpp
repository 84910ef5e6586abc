#include "studies/lab/lab.hpp"

#include <algorithm>
#include <array>

#include "core/spelling.hpp"
#include "studies/lab/tests.hpp"

namespace weft {
namespace {

struct LabTest {
  const char* name;
  const char* question;
  void (*run)(const FabricUnderTest&, LabOutcome&);
};

constexpr std::array<LabTest, 8> kLabTests = {{
    {"path-imbalance", "Is the load spread over all paths?", lab::path_imbalance},
    {"reordering", "Does data out of order land intact, without resends?", lab::reordering},
    {"incast", "Does the queue stay short, and the link full?", lab::incast},
    {"microbursts", "Does the buffer take a burst without harm to others?", lab::microbursts},
    {"fail-slow", "Is a failing optic found, and does shutting it help?", lab::fail_slow},
    {"collectives", "Do collectives get the bandwidth that was paid for?", lab::collectives},
    {"failures", "Does a job ride out the loss of a path or a plane?", lab::failures},
    {"transports", "How do Spectrum-X and MRC fare on this cabling?", lab::transports},
}};

LabOutcome run_test(const LabTest& test, const FabricUnderTest& fabric) {
  using enum LabOutcome::Verdict;
  LabOutcome outcome;
  try {
    test.run(fabric, outcome);
    outcome.verdict =
        std::ranges::all_of(outcome.measurements, &Measurement::holds) ? passed : failed;
  } catch (const TrafficStalled& stalled) {
    outcome.verdict = failed;
    outcome.reason = stalled.what();
    outcome.plots.clear();
  } catch (const NotApplicable& why) {
    outcome = {};
    outcome.verdict = skipped;
    outcome.reason = why.what();
  }
  outcome.name = test.name;
  outcome.question = test.question;
  return outcome;
}

}  // namespace

const char* default_lab_fabric() {
  return R"(name: built-in fabric
platform: spectrum-x
topology: {kind: leaf-spine, leaves: 4, spines: 8, hosts_per_leaf: 8, planes: 2, link: {rate: 200Gbps}}
switch: {convergence: 1ms}
)";
}

std::vector<std::string> lab_test_names() {
  std::vector<std::string> names;
  names.reserve(kLabTests.size());
  for (const LabTest& test : kLabTests) names.emplace_back(test.name);
  return names;
}

std::vector<std::string> choose_lab_tests(const std::vector<std::string>& names) {
  std::vector<std::string> known = lab_test_names();
  if (names.empty()) return known;
  std::vector<std::string> chosen;
  for (const std::string& name : names) {
    const auto match = std::ranges::find_if(
        known, [&name](const std::string& test) { return same_name(test, trimmed(name)); });
    if (match == known.end()) {
      const bool is_file = name.find_first_of("./") != std::string::npos;
      refuse({}, "{} is not a lab test; {}", in_quotes(name),
             is_file ? "give a scenario with --fabric" : suggest(name, known));
    }
    if (std::ranges::count(chosen, *match) == 0) chosen.push_back(*match);
  }
  return chosen;
}

std::size_t LabReport::count(LabOutcome::Verdict verdict) const {
  return static_cast<std::size_t>(std::ranges::count(tests, verdict, &LabOutcome::verdict));
}

LabReport run_lab(const FabricUnderTest& fabric, const std::vector<std::string>& tests,
                  Batch& batch) {
  std::vector<std::optional<LabOutcome>> outcomes(tests.size());
  batch.for_each_until_interrupted(tests.size(), [&](std::size_t index) {
    outcomes[index] = run_test(*std::ranges::find(kLabTests, tests[index], &LabTest::name), fabric);
  });
  LabReport report;
  for (std::size_t index = 0; index < tests.size(); ++index) {
    if (std::optional<LabOutcome>& outcome = outcomes[index]) {
      report.tests.push_back(std::move(*outcome));
    } else {
      report.not_run.push_back(tests[index]);
    }
  }
  return report;
}

}  // namespace weft
