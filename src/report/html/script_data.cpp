#include "report/html/script_data.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "core/spelling.hpp"
#include "report/json.hpp"

namespace weft::report {
namespace {

constexpr std::size_t kDistributionSteps = 200;

/// The share of the samples at or below each. The tail keeps every sample, as it sets a job's time.
Curve cumulative(const Curve& curve) {
  std::vector<double> samples = curve.x;
  std::erase_if(samples, [](double sample) { return !std::isfinite(sample); });
  std::ranges::sort(samples);
  Curve shares{.name = curve.name};
  const std::size_t count = samples.size();
  if (count == 0) return shares;
  shares.x.push_back(samples[0]);
  shares.y.push_back(0);
  for (std::size_t rank = 1; rank <= count;) {
    shares.x.push_back(samples[rank - 1]);
    shares.y.push_back(100.0 * static_cast<double>(rank) / static_cast<double>(count));
    rank += std::max<std::size_t>(1, std::min(count / kDistributionSteps, (count - rank) / 8));
  }
  return shares;
}

Json axis_json(const Axis& axis) {
  return {
      {"label", axis.label},      {"unit", axis.unit},        {"logarithmic", axis.logarithmic},
      {"min", or_null(axis.min)}, {"max", or_null(axis.max)}, {"skips", skips_json(axis.skips)}};
}

Json curve_json(const Curve& curve) {
  return {{"name", curve.name}, {"x", curve.x},       {"y", curve.y},
          {"low", curve.low},   {"high", curve.high}, {"notes", curve.notes}};
}

double to_six_digits(double number) {
  if (!std::isnormal(number)) return number;
  const double places = 5 - std::floor(std::log10(std::abs(number)));
  const double scale = std::pow(10, std::abs(places));
  return places < 0 ? std::round(number / scale) * scale : std::round(number * scale) / scale;
}

void prepare(Json& data) {
  if (data.is_number_float()) data = to_six_digits(data.get<double>());
  if (data.is_string()) data = printable(data.get_ref<const std::string&>());
  if (!data.is_structured()) return;
  for (Json& item : data) prepare(item);
}

}  // namespace

std::string script_text(Json data) {
  prepare(data);
  return boost::algorithm::replace_all_copy(dump_line(data), "<", "\\u003c");
}

Json skips_json(const std::vector<Skip>& skips) {
  Json json = Json::array();
  for (const Skip& skip : skips) json.push_back({{"at", skip.at}, {"length", skip.length}});
  return json;
}

Json marks_json(const std::vector<Mark>& marks) {
  Json json = Json::array();
  for (const Mark& mark : marks) {
    json.push_back({{"label", mark.label}, {"at", mark.at}, {"until", or_null(mark.until)}});
  }
  return json;
}

Json chart_json(const Chart& chart) {
  static constexpr std::array kKinds = {"line",        "steps",        "scatter", "bars",
                                        "stackedBars", "distribution", "timeline"};
  const bool shares = chart.kind == Chart::Kind::distribution;
  const Axis share{chart.y.label.empty() ? "Share at or below" : chart.y.label, "%", false, 0, 100};
  Json curves = Json::array();
  for (const Curve& curve : chart.curves) {
    curves.push_back(curve_json(shares ? cumulative(curve) : curve));
  }
  return {{"kind", kKinds.at(static_cast<std::size_t>(chart.kind))},
          {"x", axis_json(chart.x)},
          {"y", axis_json(shares ? share : chart.y)},
          {"categories", chart.categories},
          {"curves", std::move(curves)},
          {"xMarks", marks_json(chart.x_marks)},
          {"yMarks", marks_json(chart.y_marks)}};
}

}  // namespace weft::report
