// Reads the samples of a time range from a Prometheus server.
#pragma once

#include <string>
#include <vector>

#include "telemetry/prometheus/series.hpp"

namespace weft {

struct PrometheusQuery {
  std::string url;  ///< may hold a user and a password
  std::string token = {};
  std::int64_t from_ms = 0;
  std::int64_t to_ms = 0;
  std::string match = {};  ///< label matchers, such as instance=~"dgx.*"
  Time timeout = 30_s;     ///< of each request

  /// The server's address without any credentials, for messages.
  Where where() const;
};

/// Unix seconds, RFC 3339, "now", or a time ago such as "now-2h". Throws BadText.
std::int64_t parse_moment_ms(const std::string& text, std::int64_t now_ms);

/// The stored samples of every counter that weft knows. `notes` gains the server's warnings.
SeriesSet fetch_series(const PrometheusQuery& query, std::vector<std::string>& notes);

}  // namespace weft
