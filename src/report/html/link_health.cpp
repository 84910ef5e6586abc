// Charts of the bit errors at the worst ports.
#include <cmath>

#include "report/html/time_charts.hpp"

namespace weft::report {
namespace {

/// Up to this pre-FEC BER, RS(544,514) keeps independent errors within Ethernet's loss target.
constexpr double kFecLimit = 2.4e-4;
constexpr std::size_t kPortsDrawn = 4;

double pre_fec(const Telemetry& telemetry, PortIndex port, Interval interval) {
  const auto ratios = BitErrors(telemetry, port).between(interval.from, interval.to);
  return ratios ? ratios->pre_fec : 0;
}

Chart codeword_histogram(const Telemetry& telemetry, PortIndex port) {
  Chart made{.title = "FEC histogram of " + receiving_name(telemetry, port),
             .x = {"Symbols corrected in a codeword", "", false, 0, kFecBins + 1},
             .y = {"Codewords", "", true},
             .curves = {{}},
             .note = "FEC repairs up to 15 symbols; a tail that nears 15 is about to lose frames"};
  for (int symbols = 1; symbols <= kFecBins; ++symbols) {
    const std::int64_t count = rise(telemetry[fec_bin(symbols)].of(port));
    if (count <= 0) continue;
    made.curves[0].x.push_back(symbols);
    made.curves[0].y.push_back(static_cast<double>(count));
  }
  return made;
}

}  // namespace

Chart TimeCharts::error_ratios(const std::vector<PortIndex>& ports) const {
  const Axis ratio{"Pre-FEC BER", "errors per bit", true};
  Chart made =
      chart("Pre-FEC BER", ratio, "The worst ports, named by the way that the bits travel");
  made.y_marks = {{"FEC's limit, 2.4e-4", kFecLimit}};
  if (intervals_.empty()) {
    made.kind = Chart::Kind::bars;
    made.curves = {{}};
  }
  for (const PortIndex port : ports) {
    if (intervals_.empty()) {
      made.categories.push_back(receiving_name(telemetry_, port));
      made.curves[0].y.push_back(pre_fec(telemetry_, port, whole_record(telemetry_)));
      continue;
    }
    std::vector<double> ratios;
    for (const Interval interval : intervals_) {
      const double value = pre_fec(telemetry_, port, interval);
      ratios.push_back(value > 0 ? value : std::nan(""));
    }
    made.curves.push_back(curve(receiving_name(telemetry_, port), std::move(ratios)));
  }
  return made;
}

Section TimeCharts::link_health() const {
  Section section{"Link health"};
  if (telemetry_.times.empty()) return section;
  const std::vector<PortIndex> worst =
      heaviest(telemetry_[Metric::fec_corrected_bits].ports(), kPortsDrawn,
               [&](PortIndex port) { return pre_fec(telemetry_, port, whole_record(telemetry_)); });
  if (worst.empty()) return section;
  section.add(error_ratios(worst));
  Chart histogram = codeword_histogram(telemetry_, worst[0]);
  if (histogram.curves[0].x.size() > 2) section.add(std::move(histogram));
  return section;
}

}  // namespace weft::report
