#include "telemetry/prometheus/server.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <chrono>
#include <cmath>
#include <ctime>
#include <thread>

#include "core/spelling.hpp"
#include "io/http.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

/// ethtool also has thousands of counters for its queues, which no rule reads.
constexpr const char* kWantedNames =
    "weft_.+|node_infiniband_.+|"
    "node_ethtool_(.*(phy|pri|pause|pfc|fec|fcs|crc|total_frames|discard|link_down).*|"
    "(received|transmitted)_(bytes|packets)(_total)?)|"
    "node_network_(carrier|carrier_down_changes_total|receive_errs_total|"
    "(receive|transmit)_(bytes|packets)_total)";
constexpr std::int64_t kLongestWindowMs = 3'600'000;
constexpr std::int64_t kMostSamples = 20'000'000;
constexpr int kAttempts = 3;

class RangeReader {
 public:
  RangeReader(const PrometheusQuery& query, std::vector<std::string>& notes)
      : query_(query), notes_(notes) {}

  /// A range selector gives the samples as they were stored, where query_range would resample them.
  SeriesSet read() && {
    std::int64_t window = std::min(kLongestWindowMs, query_.to_ms - query_.from_ms + 1);
    for (std::int64_t start = query_.from_ms - 1; start < query_.to_ms;) {
      const std::int64_t end = std::min(start + window, query_.to_ms);
      if (read_window(end - start, end)) {
        start = end;
      } else {
        window = (end - start + 1) / 2;
      }
    }
    return std::move(series_);
  }

 private:
  /// False if a shorter one should be tried.
  bool read_window(std::int64_t length_ms, std::int64_t end_ms) {
    const std::string selector =
        fmt::format("{{__name__=~\"{}\"{}{}}}[{}ms]", kWantedNames, query_.match.empty() ? "" : ",",
                    query_.match, length_ms);
    const HttpRequest request{
        query_.url,
        "api/v1/query",
        {{"query", selector}, {"time", fmt::format("{}.{:03}", end_ms / 1000, end_ms % 1000)}},
        query_.token,
        query_.timeout};
    for (int attempt = 1;; ++attempt) {
      const HttpReply reply = http_get(request);
      if (reply.status == 200) return take(reply.body);
      const std::string said = complaint(reply);
      const auto says = [&said](const char* words) {
        return lower_case(said).find(words) != std::string::npos;
      };
      if (reply.is_too_large || reply.status == 413 || says("too many samples") ||
          says("too large") || (says("exceed") && reply.status != 429 && !says("deadline"))) {
        if (length_ms > 1) return false;
        fail("even one moment has too many samples ({}); choose some nodes with --match", said);
      }
      if (reply.timed_out || reply.status == 504 || says("timed out")) {
        if (++timeouts_ < kAttempts) return false;
        fail(
            "no answer came within {} in {} tries, each for a shorter range; raise --timeout, or "
            "choose some nodes with --match",
            to_text(query_.timeout), kAttempts);
      }
      const bool may_pass = reply.status == 0 || reply.status == 429 || reply.status >= 500;
      if (!may_pass || attempt == kAttempts) give_up(reply, said);
      std::this_thread::sleep_for(std::chrono::milliseconds(300 * attempt * attempt));
    }
  }

  bool take(const std::string& body) {
    timeouts_ = 0;
    std::optional<JsonError> error;
    try {
      error = read_json(body, [&](const ParsedJson& answer) {
        add_answer(answer, series_);
        for (const ParsedJson& warning : answer.value("warnings", ParsedJson::array())) {
          const std::string note = "The server warns " + in_quotes(scrubbed(warning.dump()));
          if (std::ranges::count(notes_, note) == 0) notes_.push_back(note);
        }
      });
    } catch (const BadText& problem) {
      fail("{}", scrubbed(problem.what()));
    }
    if (error) fail("the answer is not Prometheus's; give the address of its API, not of a page");
    std::int64_t samples = 0;
    for (const auto& [labels, some] : series_) samples += std::ssize(some);
    if (samples > kMostSamples) {
      fail("this range is past the limit of {} samples; shorten it, or use --match",
           with_commas(kMostSamples));
    }
    return true;
  }

  [[noreturn]] void give_up(const HttpReply& reply, const std::string& said) const {
    if (reply.status == 0) fail("cannot reach it ({}); is it up, and the address right?", said);
    if (reply.status == 401 || reply.status == 403) {
      fail(
          "it asks for credentials, or refuses those given (HTTP {}); put USER:PASSWORD@ in the "
          "URL, or a bearer token in WEFT_PROMETHEUS_TOKEN",
          reply.status);
    }
    if (reply.status / 100 == 3 || reply.status == 404) {
      fail("Prometheus's API is not here (HTTP {}); give the address under which api/v1/query lies",
           reply.status);
    }
    fail("it answers HTTP {}{}; {}", reply.status, said.empty() ? "" : " (" + said + ')',
         reply.status == 400 ? "check --match" : "try again later");
  }

  /// Only Prometheus's own message is shown, as a proxy's page may repeat the request.
  std::string complaint(const HttpReply& reply) const {
    std::string said = reply.problem;
    read_json(reply.body, [&](const ParsedJson& answer) { said = answer.value("error", ""); });
    return printable(scrubbed(said).substr(0, 200));
  }

  std::string scrubbed(std::string text) const {
    for (const std::string& secret : secrets_of({query_.url, "", {}, query_.token, {}})) {
      if (!secret.empty()) boost::algorithm::replace_all(text, secret, "***");
    }
    return text;
  }

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) const {
    refuse(query_.where(), message, std::forward<Args>(args)...);
  }

  const PrometheusQuery& query_;
  std::vector<std::string>& notes_;
  SeriesSet series_;
  int timeouts_ = 0;
};

std::optional<double> rfc3339_seconds(std::string text) {
  constexpr std::size_t kDate = 10;
  if (text.size() > kDate && text[kDate] == ' ') text[kDate] = 't';
  for (const char* format : {"%Y-%m-%dt%H:%M:%S", "%Y-%m-%dt%H:%M", "%Y-%m-%d"}) {
    std::tm time{};
    const char* rest = strptime(text.c_str(), format, &time);
    if (rest == nullptr) continue;
    auto seconds = static_cast<double>(timegm(&time));
    char* zone = nullptr;
    if (*rest == '.') {
      seconds += std::strtod(rest, &zone);
      rest = zone;
    }
    if (*rest == '\0' || std::string_view(rest) == "z") return seconds;
    std::tm offset{};
    rest = strptime(rest, "%z", &offset);
    if (rest != nullptr && *rest == '\0') return seconds - static_cast<double>(offset.tm_gmtoff);
  }
  return std::nullopt;
}

}  // namespace

Where PrometheusQuery::where() const {
  return Where("--prometheus " + printable(without_credentials(url)));
}

std::int64_t parse_moment_ms(const std::string& text, std::int64_t now_ms) {
  constexpr double kYear2100 = 4'102'444'800;
  const std::string moment = lower_case(trimmed(text));
  if (moment == "now") return now_ms;
  std::optional<double> seconds =
      is_bare_number(moment) ? parse_number(moment) : rfc3339_seconds(moment);
  if (moment.starts_with("now-")) {
    char* unit = nullptr;
    const double count = std::strtod(moment.c_str() + 4, &unit);
    const std::map<std::string, double> units = {
        {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86'400}};
    if (units.contains(unit)) seconds = static_cast<double>(now_ms) / 1000 - count * units.at(unit);
  }
  if (!seconds || !(*seconds >= 0 && *seconds <= kYear2100)) {
    throw BadText(in_quotes(text) +
                  " is no time; write Unix seconds, 2025-06-01T14:00:00Z, now or now-2h");
  }
  return std::llround(*seconds * 1000);
}

SeriesSet fetch_series(const PrometheusQuery& query, std::vector<std::string>& notes) {
  try {
    return RangeReader(query, notes).read();
  } catch (const BadText& problem) {
    refuse(query.where(), "{}", problem.what());
  }
}

}  // namespace weft
