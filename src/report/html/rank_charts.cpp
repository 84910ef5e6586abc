// Charts with a row for each rank, or for a sample that holds the straggler.
#include "report/html/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/spelling.hpp"

namespace weft::report {
namespace {

constexpr std::size_t kMostRows = 16;
constexpr std::size_t kMostCollectives = 60;
constexpr std::size_t kMostSpans = 1000;

using Records = std::span<const CollectiveRecord>;

/// All of a few; of many, `centre` with its neighbours and an even sample of the rest.
std::vector<std::size_t> choose_rows(std::size_t count, std::optional<std::size_t> centre) {
  std::set<std::size_t> chosen;
  if (centre) chosen = {(*centre + count - 1) % count, *centre, (*centre + 1) % count};
  const std::size_t even = count <= kMostRows ? count : kMostRows - chosen.size();
  for (std::size_t i = 0; i < even; ++i) chosen.insert(i * (count - 1) / std::max(even - 1, 1UL));
  return {chosen.begin(), chosen.end()};
}

std::string rows_note(const std::string& note, std::size_t shown, std::size_t count) {
  if (shown == count) return note;
  return fmt::format("{}. {} of {} are shown", note, shown,
                     with_commas(static_cast<std::int64_t>(count)));
}

/// `group` is empty where the rank is counted in the whole job.
std::string rank_label(std::size_t rank, const std::string& group, const std::string& host,
                       bool straggler) {
  return fmt::format("{}rank {}{}, {}", straggler ? "straggler ▶ " : "", rank,
                     group.empty() ? "" : " of " + group, host);
}

void add_span(Curve& curve, std::size_t row, Time from, Time to) {
  if (to <= from) return;
  curve.y.push_back(static_cast<double>(row));
  curve.low.push_back(in_us(from));
  curve.high.push_back(in_us(to));
}

/// Cuts sorted records wherever `key` changes.
template <class Key>
std::vector<Records> runs_of(Records records, Key key) {
  std::vector<Records> runs;
  for (std::size_t first = 0, end = 1; end <= records.size(); ++end) {
    if (end < records.size() && records[end].*key == records[first].*key) continue;
    runs.push_back(records.subspan(first, end - first));
    first = end;
  }
  return runs;
}

const CollectiveRecord& last_to_start(Records collective) {
  return *std::ranges::max_element(collective, {}, &CollectiveRecord::start);
}

/// How long the first rank of a collective waited for the last.
Time lateness(Records collective) {
  return last_to_start(collective).start -
         std::ranges::min_element(collective, {}, &CollectiveRecord::start)->start;
}

Records choose_communicator(const Telemetry& telemetry, const std::string& name,
                            std::optional<DeviceIndex> straggler) {
  Records chosen;
  std::pair best(false, Time(-1));
  for (const Records records : runs_of(telemetry.collectives, &CollectiveRecord::communicator)) {
    const std::string& own = telemetry.communicators[records[0].communicator].name;
    if (!name.empty() && own != name && !own.starts_with(name + '/')) continue;
    std::pair score(
        straggler && std::ranges::count(records, *straggler, &CollectiveRecord::host) > 0, Time{});
    for (const Records one : runs_of(records, &CollectiveRecord::sequence)) {
      score.second += lateness(one);
    }
    if (score > best) std::tie(best, chosen) = std::pair(score, records);
  }
  return chosen;
}

/// The rank that kept the others waiting for over a tenth of their time in collectives, if any.
std::optional<std::uint32_t> habitually_last(const std::vector<Records>& collectives) {
  std::map<std::uint32_t, Time> caused;
  Time total;
  for (const Records one : collectives) {
    const CollectiveRecord& last = last_to_start(one);
    caused[last.rank] += lateness(one);
    total += last.end - last.start + lateness(one);
  }
  const auto worst = std::ranges::max_element(caused, {}, [](const auto& by) { return by.second; });
  return worst->second * 10 > total ? std::optional(worst->first) : std::nullopt;
}

}  // namespace

std::optional<Chart> collective_timeline(const Telemetry& telemetry, const std::string& name,
                                         std::optional<DeviceIndex> straggler) {
  const Records records = choose_communicator(telemetry, name, straggler);
  if (records.empty()) return std::nullopt;
  std::vector<Records> collectives = runs_of(records, &CollectiveRecord::sequence);
  const std::optional<std::uint32_t> late =
      name.empty() ? habitually_last(collectives) : std::nullopt;
  const Records ranks = *std::ranges::max_element(collectives, {}, &Records::size);
  std::optional<std::size_t> centre;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    if (ranks[i].host == straggler || ranks[i].rank == late) centre = i;
  }
  const std::size_t skipped = collectives.size() - std::min(collectives.size(), kMostCollectives);
  const auto latest = std::ranges::max_element(collectives, {}, lateness) - collectives.begin();
  const std::size_t first = std::min(skipped, static_cast<std::size_t>(std::max(latest - 20, 0L)));

  const std::string& group = telemetry.communicators[records[0].communicator].name;
  const bool is_part = group != name && group.find('/') != std::string::npos;
  Chart chart{.kind = Chart::Kind::timeline,
              .title = "Collectives of " + group,
              .x = {"Time", "us"},
              .curves = {{"In the collective"}, {"Waiting for the last rank to start"}}};
  std::map<std::uint32_t, std::size_t> row_of;
  for (const std::size_t i : choose_rows(ranks.size(), centre)) {
    row_of[ranks[i].rank] = chart.categories.size();
    chart.categories.push_back(rank_label(ranks[i].rank, is_part ? group : "",
                                          telemetry.devices[ranks[i].host].name, i == centre));
  }
  for (const Records one : std::span(collectives).subspan(first, collectives.size() - skipped)) {
    const Time all_there = last_to_start(one).start;
    for (const CollectiveRecord& record : one) {
      const auto row = row_of.find(record.rank);
      if (row == row_of.end()) continue;
      add_span(chart.curves[0], row->second, all_there, record.end);
      add_span(chart.curves[1], row->second, record.start, std::min(all_there, record.end));
    }
  }
  chart.note = rows_note(
      skipped == 0 ? "Between collectives a rank computes" : "The stretch around the latest start",
      row_of.size(), ranks.size());
  if (is_part) chart.note += ". This is one of the job's groups, which counts its own ranks";
  return chart;
}

std::optional<Chart> flow_timeline(const Graph& graph, const JobResult& job) {
  const Time end = job.start + job.time;
  std::vector<Time> done(graph.hosts(), Time(-1));
  for (const FlowResult& flow : job.flows) {
    done[flow.record.src] = std::max(done[flow.record.src], flow.record.end);
  }
  std::vector<HostId> senders;
  for (HostId host = 0; host < graph.hosts(); ++host) {
    if (done[host] >= Time{}) senders.push_back(host);
  }
  if (senders.size() < 2) return std::nullopt;
  std::ranges::stable_sort(senders, {}, [&done](HostId host) { return done[host]; });

  Chart chart{.kind = Chart::Kind::timeline,
              .title = "Senders of " + job.name,
              .x = {"Time", "us"},
              .curves = {{"A flow under way"}, {"The last sender's"}}};
  std::vector<std::optional<std::size_t>> row_of(graph.hosts());
  for (const std::size_t i : choose_rows(senders.size(), std::nullopt)) {
    row_of[senders[i]] = chart.categories.size();
    chart.categories.push_back(graph.name(senders[i]));
  }
  for (const FlowResult& flow : job.flows) {
    const FlowRecord& record = flow.record;
    const std::optional<std::size_t> row = row_of[record.src];
    if (!row) continue;
    Curve& curve = chart.curves[record.src == senders.back() ? 1 : 0];
    add_span(curve, *row, record.start, std::min(record.end, end));
    if (curve.y.size() > kMostSpans) return std::nullopt;
  }
  chart.note =
      rows_note("In the order in which they finish", chart.categories.size(), senders.size());
  return chart;
}

std::optional<Chart> rank_budgets(const Graph& graph, const Job& job, const JobResult& result) {
  if (!result.collective || result.ranks.empty()) return std::nullopt;
  Chart chart{.kind = Chart::Kind::stacked_bars,
              .title = "Where the ranks of " + result.name + " spent their time",
              .y = {"Time", "us"},
              .curves = {{"Sending"}, {"Waiting for others"}, {"Computing"}, {"Slowed host"}}};
  std::optional<std::size_t> centre;
  if (result.straggler) centre = result.straggler->rank;
  for (const std::size_t rank : choose_rows(result.ranks.size(), centre)) {
    const RankRecord& record = result.ranks[rank];
    chart.categories.push_back(
        rank_label(rank, "", graph.name(job.workload->hosts()[rank]), rank == centre));
    const std::array parts = {record.occupied - record.computing, result.time - record.occupied,
                              record.computing - record.held_back, record.held_back};
    for (std::size_t i = 0; i < parts.size(); ++i) {
      chart.curves[i].y.push_back(in_us(std::max(parts.at(i), Time{})));
    }
  }
  while (chart.curves.size() > 2 && std::ranges::max(chart.curves.back().y) == 0) {
    chart.curves.pop_back();
  }
  chart.note = rows_note("A straggler waits least. Ranks are counted in the whole job",
                         chart.categories.size(), result.ranks.size());
  return chart;
}

}  // namespace weft::report
