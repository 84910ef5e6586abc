#include "diagnosis/pace.hpp"

#include <algorithm>
#include <map>

#include "diagnosis/view.hpp"
#include "diagnosis/wording.hpp"

namespace weft {
namespace {

/// Real ranks jitter by more than simulated ones, and their times are whole microseconds.
double slow_above(const Telemetry& telemetry, double usual) {
  return telemetry.collectives_are_timed ? usual * 1.05 + (1_us).real()
                                         : usual * 1.2 + (10_us).real();
}

std::vector<double> times_taken(Collective collective) {
  std::vector<double> times;
  times.reserve(collective.size());
  for (const CollectiveRecord& record : collective) {
    times.push_back((record.end - record.start).real());
  }
  return times;
}

Time as_time(double picoseconds) { return Time(static_cast<std::int64_t>(picoseconds)); }

/// `alike` are of one communicator, operation and size. The first few set the usual pace.
std::optional<CollectiveSlowdown> find_slowdown(const Telemetry& telemetry,
                                                const std::vector<Collective>& alike) {
  constexpr std::size_t kBaseline = 5;
  std::vector<double> normal;
  std::vector<double> slow;
  std::map<std::uint32_t, std::pair<DeviceIndex, std::size_t>> late_by_rank;
  std::map<std::uint32_t, std::size_t> came_last;
  const CollectiveRecord& first = alike.front().front();
  CollectiveSlowdown slowdown{first.communicator, first.operation, kNever, {}, {}, {}};
  for (const Collective collective : alike) {
    const std::vector<double> times = times_taken(collective);
    const double limit = slow_above(telemetry, quantile_of(normal, 0.5));
    const double typical = quantile_of(times, 0.5);
    slowdown.has_recovered = normal.empty() || typical <= limit;
    if (slowdown.has_recovered) {
      if (normal.size() < kBaseline) normal.push_back(typical);
      continue;
    }
    slow.push_back(typical);
    ++came_last[std::ranges::max_element(collective, {}, &CollectiveRecord::start)->rank];
    for (std::size_t i = 0; i < collective.size(); ++i) {
      auto& [host, late] = late_by_rank[collective[i].rank];
      host = collective[i].host;
      late += times[i] > limit ? 1U : 0U;
      if (slow.size() > 1) continue;
      slowdown.since = std::min(slowdown.since, collective[i].start);
      slowdown.seen = std::max(slowdown.seen, collective[i].end);
    }
  }
  if (slow.empty()) return std::nullopt;
  slowdown.usual = as_time(quantile_of(normal, 0.5));
  slowdown.slowed = as_time(quantile_of(slow, 0.5));
  slowdown.slow = std::ssize(slow);
  slowdown.all = std::ssize(alike);
  slowdown.ranks = late_by_rank.size();
  for (const auto& [rank, tally] : late_by_rank) {
    const std::string& host = telemetry.devices[tally.first].name;
    if (tally.second * 2 >= slow.size()) {
      slowdown.slow_hosts.push_back(host);
    } else if (telemetry.collectives_are_timed && came_last[rank] * 2 > slow.size()) {
      slowdown.awaited_host = host;
    }
  }
  return slowdown;
}

}  // namespace

std::vector<Collective> collectives_of(const Telemetry& telemetry) {
  std::vector<Collective> collectives;
  const Collective all = telemetry.collectives;
  std::size_t first = 0;
  for (std::size_t i = 1; i <= all.size(); ++i) {
    if (i < all.size() && all[i].communicator == all[first].communicator &&
        all[i].sequence == all[first].sequence && all[i].operation == all[first].operation) {
      continue;
    }
    collectives.push_back(all.subspan(first, i - first));
    first = i;
  }
  return collectives;
}

std::vector<CollectiveSlowdown> find_slowdowns(const Telemetry& telemetry,
                                               std::span<const Collective> collectives) {
  std::map<std::tuple<std::uint32_t, std::string_view, Bytes>, std::vector<Collective>> kinds;
  for (const Collective collective : collectives) {
    const CollectiveRecord& first = collective.front();
    kinds[{first.communicator, first.operation, first.size}].push_back(collective);
  }
  std::vector<CollectiveSlowdown> slowdowns;
  for (const auto& [kind, alike] : kinds) {
    if (auto slowdown = find_slowdown(telemetry, alike)) slowdowns.push_back(std::move(*slowdown));
  }
  std::ranges::stable_sort(slowdowns, std::greater(), [](const CollectiveSlowdown& slowdown) {
    return (slowdown.slowed - slowdown.usual).real() * static_cast<double>(slowdown.slow);
  });
  return slowdowns;
}

std::string describe(const FabricView& view, const CollectiveSlowdown& slowdown) {
  return fmt::format("{} in {} went from {} to {} at {}", slowdown.operation,
                     view.telemetry.communicators[slowdown.communicator].name,
                     rounded(slowdown.usual), rounded(slowdown.slowed), view.date(slowdown.since));
}

}  // namespace weft
