// The samples of one metric.
#pragma once

#include <cstdint>
#include <span>
#include <vector>
#include "core/error.hpp"

namespace weft {

/// Counts all ports of a fabric, device after device.
using PortIndex = std::uint32_t;

/// One metric over time, for the ports that have a row. All rows are equally long.
class Series {
 public:
  /// Empty if the port has no row.
  std::span<const std::int64_t> of(PortIndex port) const {
    if (port >= row_after_.size() || row_after_[port] == 0) return {};
    return row(row_after_[port] - 1);
  }
  /// The ports that have a row, in the order in which they were added.
  const std::vector<PortIndex>& ports() const { return ports_; }
  std::span<const std::int64_t> row(std::size_t index) const {
    return {values_.data() + index * samples_, samples_};
  }
  /// The port's row, which starts as zeros. It is valid until the next call.
  std::span<std::int64_t> edit(PortIndex port, std::size_t samples) {
    WEFT_CHECK(ports_.empty() || samples == samples_, "a series has rows of two lengths");
    samples_ = samples;
    if (port >= row_after_.size()) row_after_.resize(port + 1);
    if (row_after_[port] == 0) {
      ports_.push_back(port);
      row_after_[port] = static_cast<std::uint32_t>(ports_.size());
      values_.resize(values_.size() + samples);
    }
    return {values_.data() + (row_after_[port] - 1) * samples, samples};
  }

  /// If so, every port was read, and one without a row stayed at 0 or, for `link_up` and `speed`,
  /// up and at its nominal rate. If not, nothing is known of such a port.
  bool covers_all = false;

 private:
  std::size_t samples_ = 0;
  std::vector<PortIndex> ports_;
  std::vector<std::uint32_t> row_after_;  // by port: its row's index plus one, or 0
  std::vector<std::int64_t> values_;
};

}  // namespace weft
