#include "telemetry/prometheus/series.hpp"

#include <cmath>

#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

/// NaN and the infinities mark samples that are missing.
void add_sample(const ParsedJson& pair, Samples& samples) {
  constexpr double kLatest = 1e11;
  const auto seconds = pair.at(0).get<double>();
  const auto text = pair.at(1).get<std::string>();
  char* end = nullptr;
  const long double value = std::strtold(text.c_str(), &end);
  if (text.empty() || *end != '\0' || seconds < 0 || seconds > kLatest) {
    throw BadText(in_quotes(pair.dump()) + " is no sample; give Prometheus's answer unchanged");
  }
  if (std::isfinite(value)) samples[std::llround(seconds * 1000)] = value;
}

}  // namespace

std::string label_of(const Labels& labels, const std::string& name) {
  const auto found = labels.find(name);
  return found == labels.end() ? "" : found->second;
}

void add_answer(const ParsedJson& answer, SeriesSet& series) {
  if (answer.at("status") != "success") {
    throw BadText(fmt::format("Prometheus refused this query with {}; correct it and ask again",
                              in_quotes(answer.value("error", ""))));
  }
  for (const ParsedJson& result : answer.at("data").at("result")) {
    const auto labels = result.at("metric").get<Labels>();
    if (!labels.contains("__name__")) {
      throw BadText(
          "a series has no name, as after rate() or sum(); query the counters themselves");
    }
    Samples samples;
    if (result.contains("value")) add_sample(result["value"], samples);
    for (const ParsedJson& pair : result.value("values", ParsedJson::array())) {
      add_sample(pair, samples);
    }
    if (!samples.empty()) series[labels].merge(samples);
  }
}

}  // namespace weft
