#pragma once

#include "analysis/lab/bench.hpp"
#include "analysis/lab/outcome.hpp"

/// Each fills in its procedure first, then what it measures. docs/lab.md explains the limits.
namespace weft::lab {

using Unit = Measurement::Unit;

void path_imbalance(const Bench& bench, LabOutcome& outcome);
void reordering(const Bench& bench, LabOutcome& outcome);
void incast(const Bench& bench, LabOutcome& outcome);
void microbursts(const Bench& bench, LabOutcome& outcome);
void fail_slow(const Bench& bench, LabOutcome& outcome);
void collectives(const Bench& bench, LabOutcome& outcome);
void failures(const Bench& bench, LabOutcome& outcome);
void transports(const Bench& bench, LabOutcome& outcome);

}  // namespace weft::lab
