#include "host/host.hpp"

#include <algorithm>

namespace weft {

Host::Host(HostId id, std::span<const PortSetup> ports, std::size_t lanes,
           const Directory& directory, Ledger& ledger, Context& context)
    : id_(id), nic_(id, ports, lanes, directory, *this, context), ledger_(ledger) {}

void Host::add_rank(const JobPlan& plan, std::size_t rank) {
  ranks_.push_back(std::make_unique<JobRank>(*this, plan, rank));
}

JobRank& Host::rank_in(JobId job) const {
  return **std::ranges::lower_bound(ranks_, job, {}, &JobRank::job);
}

Time Host::run(std::span<Packet* const> arrivals, Time until) {
  for (const Packet* packet : arrivals) {
    advance(packet->at);
    if (packet->kind < PacketKind::begin_job) [[likely]] {
      nic_.receive(*packet);
    } else if (packet->kind == PacketKind::begin_job) {
      rank_in(packet->port).begin();
    } else {
      rank_in(packet->port).release(packet->signal);
    }
  }
  advance(until - 1_ps);
  return std::min(next_wake_, nic_.next_event());
}

void Host::advance(Time time) {
  // The NIC's own events may set wake-ups, so the two are merged one event at a time.
  for (Time next = std::min(next_wake_, nic_.next_event()); next <= time;
       next = std::min(next_wake_, nic_.next_event())) {
    nic_.advance(next);
    if (next_wake_ > next) continue;
    const JobId job = wakes_.top().second;
    wakes_.pop();
    next_wake_ = wakes_.empty() ? kNever : wakes_.top().first;
    rank_in(job).wake();
  }
  nic_.advance(time);
}

void Host::wake_at(Time at, JobId job) {
  wakes_.emplace(at, job);
  next_wake_ = wakes_.top().first;
}

std::uint32_t Host::connect(const ConnectionId& id, Lane lane, JobRank& owner,
                            std::uint32_t stream_index) {
  owners_.push_back({&owner, stream_index});
  return nic_.connect(id, lane);
}

void Host::on_message_sent(std::uint32_t connection) {
  owners_[connection].rank->on_part_sent(owners_[connection].stream_index);
}

void Host::on_message_received(const ConnectionId& id, std::vector<std::byte> payload) {
  rank_in(id.job).on_part_received(id, std::move(payload));
}

void Host::on_failure(std::uint32_t connection, const std::string& why) {
  const Packet& header = nic_.queue_pair(connection).header();
  ledger_.notices.push_back({nic_.now(), Notice::What::failure, header.job, id_, header.dst, why});
}

}  // namespace weft
