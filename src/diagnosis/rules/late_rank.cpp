// slow-host, from the collectives, where no steps are counted: one rank keeps arriving after the
// others.
#include <map>

#include "diagnosis/inquiry.hpp"

namespace weft {
namespace {

struct Lateness {
  Time since = kNever;
  std::int64_t late = 0;
  std::int64_t seen = 0;  ///< from the first late one on
  double lost = 0;
  double usual = 0;
  const CollectiveRecord* last = nullptr;  ///< the last one to which it came late

  double share() const { return share_of(late, seen); }
};

/// For each record, the time since its host last finished any collective. That is the host's own
/// work and, in a pipeline, its wait for another stage.
std::vector<double> own_work(const Telemetry& telemetry) {
  std::vector<std::vector<Time>> marks(telemetry.devices.size());
  for (const CollectiveRecord& record : telemetry.collectives) {
    marks[record.host].push_back(record.end);
  }
  for (std::vector<Time>& times : marks) std::ranges::sort(times);
  std::vector<double> work;
  work.reserve(telemetry.collectives.size());
  for (const CollectiveRecord& record : telemetry.collectives) {
    const auto next = std::ranges::upper_bound(marks[record.host], record.start);
    work.push_back(
        (record.start - (next == marks[record.host].begin() ? Time{} : next[-1])).real());
  }
  return work;
}

/// Ranks leave a collective together, so the one that spent least time in it came last.
std::vector<double> time_not_spent(const Telemetry& telemetry) {
  std::vector<double> values;
  values.reserve(telemetry.collectives.size());
  for (const CollectiveRecord& record : telemetry.collectives) {
    values.push_back((record.start - record.end).real());
  }
  return values;
}

std::map<std::pair<DeviceIndex, std::uint32_t>, Lateness> tally_lateness(const Inquiry& inquiry) {
  const Telemetry& telemetry = inquiry.view.telemetry;
  const bool timed = telemetry.collectives_are_timed;
  const std::vector<double> measures = timed ? own_work(telemetry) : time_not_spent(telemetry);
  // By host, and by rank in real logs.
  std::map<std::pair<DeviceIndex, std::uint32_t>, Lateness> ranks;
  for (const Collective collective : inquiry.collectives) {
    const std::string& operation = collective.front().operation;
    if (!timed && (operation == "Broadcast" || operation == "Reduce")) continue;
    const auto first = measures.begin() + (collective.data() - telemetry.collectives.data());
    const std::vector<double> own(first, first + std::ssize(collective));
    const double usual = quantile_of(own, 0.5);
    const double margin = timed ? usual * 0.05 + (2_us).real() : -usual * 0.3 + (10_us).real();
    // One that follows another at once shows nobody's work.
    if (timed && std::ranges::max(own) == 0) continue;
    for (std::size_t i = 0; i < own.size(); ++i) {
      Lateness& rank = ranks[{collective[i].host, timed ? 0 : collective[i].rank}];
      if (rank.late > 0 || !timed) ++rank.seen;
      if (own[i] - usual <= margin) continue;
      rank.seen = std::max<std::int64_t>(rank.seen, 1);
      ++rank.late;
      rank.last = &collective[i];
      rank.lost += own[i] - usual;
      rank.usual += std::abs(usual);
      rank.since = std::min(
          rank.since, collective[i].start - Time(timed ? static_cast<std::int64_t>(own[i]) : 0));
    }
  }
  return ranks;
}

/// Whether each host has one communicator and no record is left out, so that nothing but its own
/// work can delay a rank. A job with several communicators, named JOB/N, may be a pipeline.
bool is_exact(const Inquiry& inquiry) {
  const Telemetry& telemetry = inquiry.view.telemetry;
  std::vector<std::uint32_t> group_of(telemetry.devices.size(), UINT32_MAX);
  for (const CollectiveRecord& record : telemetry.collectives) {
    const std::uint32_t before = std::exchange(group_of[record.host], record.communicator);
    if (before != UINT32_MAX && before != record.communicator) return false;
  }
  const auto has_siblings = [](const Communicator& group) {
    return group.name.find('/') != std::string::npos;
  };
  return telemetry.collectives_are_timed &&
         std::ranges::none_of(telemetry.communicators, has_siblings) &&
         (inquiry.collectives.size() < 2 || inquiry.collectives[1][0].sequence <= 1);
}

/// One rank of each host that is late often enough.
std::vector<Lateness> late_hosts(const Inquiry& inquiry, bool exact) {
  const Telemetry& telemetry = inquiry.view.telemetry;
  std::set<DeviceIndex> settled;
  for (DeviceIndex host = 0; host < telemetry.devices.size(); ++host) {
    if (telemetry.devices[host].job) settled.insert(host);
  }
  std::vector<Lateness> hosts;
  double most_often = 0;
  for (const auto& [key, rank] : tally_lateness(inquiry)) {
    if (rank.late == 0 || (!exact && (rank.late < 3 || rank.late * 2 < rank.seen))) continue;
    most_often = std::max(most_often, rank.share());
    if (settled.insert(key.first).second) hosts.push_back(rank);
  }
  // A slow host is late after all of its work, and one that waits for it only after a receive.
  if (!exact) {
    std::erase_if(hosts, [&](const Lateness& host) { return host.share() < most_often * 0.75; });
  }
  return hosts;
}

Finding blame(const Telemetry& telemetry, const Lateness& rank) {
  const auto mean = [late = rank.late](double sum) {
    return rounded(Time(static_cast<std::int64_t>(sum)) / late);
  };
  const std::string how =
      telemetry.collectives_are_timed
          ? fmt::format("it works for {} between collectives, and the other ranks for {}",
                        mean(rank.usual + rank.lost), mean(rank.usual))
          : fmt::format("its rank {} spends {} in a collective, and the others {}, waiting for it",
                        rank.last->rank, mean(rank.usual - rank.lost), mean(rank.usual));
  return {"slow-host",
          {telemetry.devices[rank.last->host].name},
          rank.since,
          {how, fmt::format("it came late to {}", count_of(rank.late, "collective"))},
          "The network is not the cause. Check the GPU's clocks, temperature and ECC errors, and "
          "what else runs on the host; or swap the host out."};
}

Finding blame_one_of(const Telemetry& telemetry, const std::vector<Lateness>& ranks) {
  Finding finding{"slow-host",
                  {},
                  kNever,
                  {fmt::format("each comes late as rank {} of another communicator, as the stages "
                               "of one pipeline do when one of them is slow",
                               ranks[0].last->rank),
                   "the collectives alone cannot tell the slow one from those that wait for it"},
                  "Compare these hosts' compute times, GPU clocks and temperatures before you swap "
                  "any of them out."};
  for (const Lateness& rank : ranks) {
    finding.where.push_back(telemetry.devices[rank.last->host].name);
    finding.since = std::min(finding.since, rank.since);
  }
  return finding;
}

}  // namespace

void find_late_ranks(Inquiry& inquiry) {
  const Telemetry& telemetry = inquiry.view.telemetry;
  const bool exact = is_exact(inquiry);
  // The stages of one pipeline have the same rank in their data-parallel groups.
  std::map<std::uint32_t, std::vector<Lateness>> pipelines;
  for (const Lateness& rank : late_hosts(inquiry, exact)) {
    pipelines[exact ? rank.last->host : rank.last->rank].push_back(rank);
  }
  for (const auto& [key, ranks] : pipelines) {
    inquiry.add(Standing::slow_host, ranks[0].lost,
                ranks.size() == 1 ? blame(telemetry, ranks[0]) : blame_one_of(telemetry, ranks));
  }
}

}  // namespace weft
