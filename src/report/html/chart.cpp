#include "report/html/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "report/html/json_writer.hpp"

namespace weft::html {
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

void write_axis(JsonWriter& json, const char* name, const Axis& axis) {
  json.key(name).open('{').field("label", axis.label).field("unit", axis.unit);
  json.flag("logarithmic", axis.logarithmic).field("min", axis.min).field("max", axis.max);
  json.close('}');
}

void write_curve(JsonWriter& json, const Curve& curve) {
  json.open('{').field("name", curve.name).field("x", curve.x).field("y", curve.y);
  json.field("low", curve.low).field("high", curve.high).field("notes", curve.notes).close('}');
}

}  // namespace

void write_marks(JsonWriter& json, const char* name, const std::vector<Mark>& marks) {
  json.key(name).open('[');
  for (const Mark& mark : marks) {
    json.open('{').field("label", mark.label).field("at", mark.at).field("until", mark.until);
    json.close('}');
  }
  json.close(']');
}

std::string chart_json(const Chart& chart) {
  static constexpr std::array kKinds = {"line",        "steps",        "scatter", "bars",
                                        "stackedBars", "distribution", "timeline"};
  const bool shares = chart.kind == Chart::Kind::distribution;
  JsonWriter json;
  json.open('{').field("kind", std::string(kKinds.at(static_cast<std::size_t>(chart.kind))));
  write_axis(json, "x", chart.x);
  write_axis(
      json, "y",
      shares ? Axis{chart.y.label.empty() ? "Share at or below" : chart.y.label, "%", false, 0, 100}
             : chart.y);
  json.field("categories", chart.categories).key("curves").open('[');
  for (const Curve& curve : chart.curves) write_curve(json, shares ? cumulative(curve) : curve);
  json.close(']');
  write_marks(json, "xMarks", chart.x_marks);
  write_marks(json, "yMarks", chart.y_marks);
  return json.close('}').take();
}

}  // namespace weft::html
