// The lab's eight tests.
#pragma once

#include "studies/lab/fabric_under_test.hpp"
#include "studies/lab/outcome.hpp"

/// Each fills in its procedure first, then what it measures. docs/lab.md explains the limits.
namespace weft::lab {

using Unit = Measurement::Unit;

void path_imbalance(const FabricUnderTest& fabric, LabOutcome& outcome);
void reordering(const FabricUnderTest& fabric, LabOutcome& outcome);
void incast(const FabricUnderTest& fabric, LabOutcome& outcome);
void microbursts(const FabricUnderTest& fabric, LabOutcome& outcome);
void fail_slow(const FabricUnderTest& fabric, LabOutcome& outcome);
void collectives(const FabricUnderTest& fabric, LabOutcome& outcome);
void failures(const FabricUnderTest& fabric, LabOutcome& outcome);
void transports(const FabricUnderTest& fabric, LabOutcome& outcome);

}  // namespace weft::lab
