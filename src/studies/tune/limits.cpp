#include "studies/tune/limits.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

constexpr double kUsualRise = 0.1;
constexpr double kUsualSlowdown = 0.05;
/// A busy link needs some queue, which a control that starves it does not have.
constexpr Time kHarmlessQueue = 5_us;

/// The places of the tuned job's latency and of the queue among the limits.
constexpr std::size_t kOwnLatency = 0;
constexpr std::size_t kPeakQueue = 1;

/// `usual` with what the user wrote in place of its bounds.
Limit read_limit(Limit usual, const std::string& text) {
  if (text.empty()) return usual;
  Limit limit{.kind = usual.kind, .least_rise = usual.least_rise, .is_default = false};
  try {
    if (trimmed(text).ends_with('%')) {
      limit.rise = parse_number(text);
    } else if (limit.kind == Limit::Kind::slowdown || is_bare_number(text)) {
      constexpr std::array kOthers = {", or a time, like 50us", ", or a size, like 2MB", ""};
      throw BadText(fmt::format("write the rise that is allowed, like 25%{}",
                                kOthers.at(static_cast<std::size_t>(limit.kind))));
    } else {
      limit.ceiling =
          limit.kind == Limit::Kind::latency ? in_us(parse_time(text)) : parse_bytes(text).real();
    }
    if (limit.rise < 0) throw BadText("a rise must be 0% or more");
    if (limit.ceiling.value_or(1) <= 0) throw BadText("it must be above 0");
  } catch (const BadText& problem) {
    refuse(Where(fmt::format("{} {}", limit.flag(), printable(text))), "{}", problem.what());
  }
  return limit;
}

}  // namespace

const char* Limit::flag() const {
  return std::array{"--max-latency", "--max-queue", "--max-slowdown"}.at(
      static_cast<std::size_t>(kind));
}

double Limit::reading(const Results& results) const {
  const JobResult& result = results.jobs[job];
  if (kind == Kind::queue) return results.counters.peak_queue.real();
  if (kind == Kind::latency) return in_us(Time(result.packet_latency.quantile(0.99)));
  return in_us(result.time) / std::max(result.bytes, 1_B).real();
}

double Limit::most() const {
  // A job that had not begun in the untuned run has nothing to lose.
  if (before == 0 && kind != Kind::queue && !ceiling) return INFINITY;
  const double base = std::max(before, standard);
  return ceiling.value_or(base + std::max(base * rise, is_default ? least_rise : 0));
}

double Limit::shown(double figure) const {
  return kind == Kind::slowdown && before > 0 ? figure / before - 1 : figure;
}

Limits make_limits(const Scenario& scenario, JobId tuned, const LimitTexts& texts) {
  using enum Limit::Kind;
  const Rate rate = scenario.graph.total_rate(scenario.jobs[tuned].workload->hosts()[0]);
  Limit of_latency = read_limit({latency, 0, kUsualRise, in_us(kHarmlessQueue)}, texts.latency);
  Limit of_slowdown = read_limit({slowdown, 0, kUsualSlowdown}, texts.slowdown);
  of_latency.job = tuned;
  Limits all = {
      of_latency,
      read_limit({queue, 0, kUsualRise, bytes_in(kHarmlessQueue, rate).real()}, texts.queue)};
  for (std::size_t job = 0; job < scenario.jobs.size(); ++job) {
    if (job == tuned) continue;
    of_latency.job = of_slowdown.job = static_cast<JobId>(job);
    all.insert(all.end(), {of_slowdown, of_latency});
  }
  return all;
}

bool has_hardly_any_queue(const Limits& limits) {
  return limits[kPeakQueue].before < 2 * limits[kPeakQueue].least_rise;
}

void allow_standard_figures(Limits& limits, const Readings& standard) {
  for (const std::size_t index : {kOwnLatency, kPeakQueue}) {
    if (limits[index].is_default) limits[index].standard = standard[index];
  }
}

double excess_over(const Limits& limits, const Readings& readings) {
  constexpr double kMargin = 0.05;
  double excess = 0;
  for (std::size_t index = 0; index < limits.size(); ++index) {
    const Limit& limit = limits[index];
    double allowed = limit.most() * (1 - kMargin);
    if (limit.before <= limit.most()) {
      allowed = std::max(allowed, (std::max(limit.before, limit.standard) + limit.most()) / 2);
    }
    if (readings[index] <= allowed) continue;
    excess = std::max(excess, allowed > 0 ? readings[index] / allowed - 1 : 1);
  }
  return excess;
}

}  // namespace weft
