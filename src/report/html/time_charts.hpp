// Charts over the time of one record of telemetry, all with the same marks.
#pragma once

#include "report/document.hpp"
#include "report/html/samples.hpp"

namespace weft::report {

/// Hosts whose rates are drawn as one curve, such as the senders of a job.
struct Senders {
  std::string name;
  std::vector<DeviceIndex> hosts;
};

class TimeCharts {
 public:
  /// Unless `timed`, the samples' times are unknown, and only totals are drawn.
  TimeCharts(const Telemetry& telemetry, std::vector<Mark> marks, bool timed = true);

  /// Throughput, senders' rates, queues, congestion signals and losses, as far as they are known.
  Section traffic(const std::vector<Senders>& groups) const;
  /// Pre-FEC BER, over time or as bars, and the worst port's codewords.
  Section link_health() const;

 private:
  Chart chart(std::string title, Axis y, std::string note) const;
  /// A value for each interval, drawn at its middle.
  Curve curve(std::string name, std::vector<double> values) const;
  /// Adds the counter's rise for each microsecond, times `factor`.
  void add_rates(std::vector<double>& sums, std::span<const std::int64_t> row, double factor) const;
  std::vector<double> zeros() const { return std::vector<double>(intervals_.size()); }

  Chart throughput() const;
  Chart sender_rates(const std::vector<Senders>& groups) const;
  Chart queues() const;
  Chart counts(const char* title,
               const std::vector<std::pair<const char*, std::vector<Metric>>>& counters) const;
  Chart error_ratios(const std::vector<PortIndex>& ports) const;

  const Telemetry& telemetry_;
  std::vector<Mark> marks_;
  std::vector<Interval> intervals_;
};

}  // namespace weft::report
