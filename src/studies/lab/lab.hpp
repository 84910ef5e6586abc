// The acceptance plan: chooses the tests and runs them.
#pragma once

#include <string>
#include <vector>

#include "studies/lab/fabric_under_test.hpp"
#include "studies/lab/outcome.hpp"

namespace weft {

/// The scenario of the fabric that the lab tests unless it is given another.
const char* default_lab_fabric();

std::vector<std::string> lab_test_names();

/// The tests of these names in their proper spelling, once each, or all for none.
std::vector<std::string> choose_lab_tests(const std::vector<std::string>& names);

struct LabReport {
  std::vector<LabOutcome> tests;
  std::vector<std::string> not_run;  ///< the tests that an interruption left without a verdict

  std::size_t count(LabOutcome::Verdict verdict) const;
};

/// `tests` comes from `choose_lab_tests`.
LabReport run_lab(const FabricUnderTest& fabric, const std::vector<std::string>& tests,
                  Batch& batch);

}  // namespace weft
