#include "runtime/whole_calls.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/limits.hpp"

namespace weft {

void WholeCalls::add(const Procedure& procedure, Rank rank, Time start, Time end, Time alone,
                     double share) {
  auto tally = std::ranges::find(tallies_.rbegin(), tallies_.rend(), &procedure, &Tally::procedure);
  if (tally == tallies_.rend()) {
    tallies_.push_back({&procedure, rank, start});
    tally = tallies_.rbegin();
  }
  tally->end = share < 1 ? kNever : end;
  tally->calls += share;
  tally->taken += end - start;
  tally->alone += alone;
}

Bytes WholeCalls::append_records(JobId job, std::uint32_t queue_pairs, Endpoint& endpoint,
                                 std::vector<FlowRecord>& records) const {
  std::map<std::pair<HostId, std::uint32_t>, std::size_t> places;
  Bytes unlisted;
  for (const Tally& tally : tallies_) {
    const Procedure& procedure = *tally.procedure;
    std::int64_t room = limits::kListedConnections / procedure.spec().ranks;
    for (const Procedure::Connection& connection : procedure.connections(tally.rank)) {
      const Bytes bytes(std::llround(connection.payload.real() * tally.calls));
      if (room-- <= 0) {
        unlisted += bytes;
        continue;
      }
      const auto [entry, is_new] =
          places.try_emplace({connection.to, connection.stream}, records.size());
      if (is_new) {
        records.push_back({.src = connection.nic, .dst = connection.to, .start = tally.start});
      }
      // Only the connections on a full link are slow. The others are idle while they wait for
      // those.
      Time active = tally.alone;
      if (tally.taken > tally.alone && !connection.is_local) {
        active +=
            endpoint.held_up({connection.nic, connection.to, job, connection.stream * queue_pairs});
      }
      active = std::clamp(active, 1_ps, std::max(tally.taken, 1_ps));
      FlowRecord& record = records[entry->second];
      record.start = std::min(record.start, tally.start);
      record.end = is_new ? tally.end : std::max(record.end, tally.end);
      record.bytes += bytes;
      record.active += active;
      record.message_picos += active.real();
      const auto calls = static_cast<std::int64_t>(std::ceil(tally.calls));
      record.messages += connection.messages() * calls;
      record.bursts += calls;
    }
  }
  return unlisted;
}

}  // namespace weft
