// What a lab test measured, and its verdict.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weft {

/// One figure of a lab test. Those with a limit make up its criterion.
struct Measurement {
  enum class Unit { share, ratio, count, gbps, gbytes, us, bytes, ber, flag };

  std::string key;
  std::string label;
  Unit unit = Unit::count;
  double value = 0;
  std::optional<double> at_least = {};
  std::optional<double> at_most = {};

  bool has_limit() const { return at_least || at_most; }
  bool holds() const {
    return value >= at_least.value_or(value) && value <= at_most.value_or(value);
  }
};

/// Bars if it has categories, else lines over time.
struct LabPlot {
  struct Row {
    std::string name;
    std::vector<double> values = {};
  };

  std::string title;
  std::string quantity;
  std::string unit;  ///< "Gb/s", "us" or "B"
  std::vector<std::string> categories = {};
  std::vector<double> times_us = {};
  std::vector<Row> rows = {};
};

struct LabOutcome {
  enum class Verdict { passed, failed, skipped };

  std::string name;
  std::string question;
  std::string procedure;
  std::vector<Measurement> measurements;
  std::vector<LabPlot> plots;
  std::vector<std::string> notes;
  std::string advice;  ///< shown if it fails
  Verdict verdict = Verdict::passed;
  std::string reason;  ///< why it was skipped, or why its traffic did not finish

  void add(std::string key, std::string label, Measurement::Unit unit, double value) {
    measurements.push_back({std::move(key), std::move(label), unit, value});
  }
  void count(std::string key, std::string label, std::int64_t value) {
    add(std::move(key), std::move(label), Measurement::Unit::count, static_cast<double>(value));
  }
  /// These two put a limit on the last measurement.
  void at_least(double limit) { measurements.back().at_least = limit; }
  void at_most(double limit) { measurements.back().at_most = limit; }
};

}  // namespace weft
