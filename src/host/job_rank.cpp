#include "host/job_rank.hpp"

#include <algorithm>

#include "host/host.hpp"
#include "workload/schedule.hpp"

namespace weft {

JobRank::JobRank(Host& host, const JobPlan& plan, std::unique_ptr<Program> program)
    : host_(host),
      plan_(plan),
      by_connection_(plan.workload.is_collective()),
      program_(std::move(program)) {}

template <class Read>
auto JobRank::sum_over_connections(const Stream& stream, Read read) const {
  auto sum = std::invoke(read, host_.nic().queue_pair(stream.first_connection));
  for (std::uint32_t part = 1; part < plan_.queue_pairs; ++part) {
    sum += std::invoke(read, host_.nic().queue_pair(stream.first_connection + part));
  }
  return sum;
}

Time JobRank::now() const { return host_.nic().now(); }

void JobRank::wake_at(Time at) { host_.wake_at(at, plan_.id); }

void JobRank::compute(Time duration, std::uint32_t token) {
  begin_task();
  host_.compute(duration, plan_.id, token);
}

void JobRank::on_computed(std::uint32_t token, Time taken, Time at_full_speed) {
  record_.computing += taken;
  record_.held_back += taken - at_full_speed;
  end_task();
  program_->on_computed(*this, token);
}

void JobRank::finish_collective(const CollectiveCall& call) {
  host_.ledger().collectives.add({plan_.id, host_.id(), call, now()});
}

void JobRank::deliver(std::vector<std::byte> bytes) {
  host_.ledger().jobs[plan_.id].delivered = std::move(bytes);
}

RankRecord JobRank::record(Time end) const {
  RankRecord record = record_;
  if (tasks_ > 0) record.occupied += std::max(end - occupied_since_, Time{});
  return record;
}

void JobRank::finish_iteration() {
  if (record_.computing > step_log_.computing) step_log_ = {step_log_.steps + 1, record_.computing};
  host_.ledger().notices.push_back(
      {now(), Notice::What::iteration, plan_.id, host_.id(), iterations_done_++});
}

void JobRank::fire_trigger(std::uint32_t trigger) {
  host_.ledger().notices.push_back({now(), Notice::What::trigger, plan_.id, host_.id(), trigger});
}

void JobRank::count_checked(Bytes checked, Bytes corrupt) {
  JobTally& tally = host_.ledger().jobs[plan_.id];
  tally.checked += checked;
  tally.corrupt += corrupt;
}

JobRank::Stream& JobRank::stream_for(const Send& message) {
  const auto [entry, added] =
      stream_index_.emplace(pair_key(message.to, message.stream), streams_.size());
  if (added) {
    const Lane lane = plan_.lane_of_priority.at(
        static_cast<std::size_t>(message.priority.value_or(plan_.priority)));
    Stream& stream = streams_.emplace_back();
    for (std::uint32_t part = 0; part < plan_.queue_pairs; ++part) {
      const ConnectionId id{host_.id(), message.to, plan_.id,
                            message.stream * plan_.queue_pairs + part};
      stream.first_connection = host_.connect(id, lane, *this, entry->second) - part;
    }
  }
  return streams_[entry->second];
}

void JobRank::send(Send message) { post(message, message.size); }

void JobRank::hand_over(Send /*message*/, const Handover& /*how*/) {
  fail_check(__FILE__, __LINE__, "a program follows NCCL on a host that is in no server");
}

void JobRank::open_message(Stream& stream, const Send& message) {
  begin_task();
  if (!by_connection_ || (stream.messages_done == 0 && stream.pending.empty())) {
    stream.record = static_cast<std::uint32_t>(records_.size());
    records_.push_back({.src = host_.id(), .dst = message.to, .start = now()});
  }
  if (stream.pending.empty()) stream.busy_since = now();
  stream.pending.push_back({message.token, stream.record, message.size, now()});
  records_[stream.record].end = kNever;
}

void JobRank::post(Send& message, Bytes on_wire) {
  Stream& stream = stream_for(message);
  open_message(stream, message);
  if (plan_.queue_pairs == 1) {
    return host_.nic().post(stream.first_connection, on_wire, std::move(message.payload));
  }
  for (std::uint32_t part = 0; part < plan_.queue_pairs; ++part) {
    const Extent extent = Extent{0_B, on_wire}.part(part, plan_.queue_pairs);
    std::vector<std::byte> payload;
    if (!message.payload.empty()) {
      const auto first = message.payload.begin() + extent.offset.count();
      payload.assign(first, first + extent.size.count());
    }
    host_.nic().post(stream.first_connection + part, extent.size, std::move(payload));
  }
}

void JobRank::on_part_sent(std::uint32_t stream_index) {
  Stream& stream = streams_[stream_index];
  for (std::uint32_t part = 0; part < plan_.queue_pairs; ++part) {
    if (host_.nic().queue_pair(stream.first_connection + part).messages_done() ==
        stream.messages_done) {
      return;
    }
  }
  const std::int64_t retransmits = sum_over_connections(stream, &QueuePair::retransmits);
  records_[stream.pending.front().record].retransmits +=
      retransmits - std::exchange(stream.retransmits_recorded, retransmits);
  program_->on_sent(*this, close_message(stream));
}

std::uint32_t JobRank::close_message(Stream& stream) {
  const Pending message = stream.pending.pop_front();
  ++stream.messages_done;
  stream.bytes_done += message.size;
  FlowRecord& record = records_[message.record];
  record.bytes += message.size;
  ++record.messages;
  record.message_picos += (now() - message.posted).real();
  record.slowest_message = std::max(record.slowest_message, now() - message.posted);
  if (!by_connection_ || stream.pending.empty()) {
    record.end = now();
    record.active += now() - (by_connection_ ? stream.busy_since : record.start);
    ++record.bursts;
  }
  end_task();
  return message.token;
}

void JobRank::on_part_received(const ConnectionId& id, std::vector<std::byte> payload) {
  const std::uint32_t stream = id.stream / plan_.queue_pairs;
  if (plan_.queue_pairs == 1) {
    return program_->on_received(*this, id.src, stream, std::move(payload));
  }
  Parts& parts = incoming_[pair_key(id.src, stream)];
  parts.resize(plan_.queue_pairs);
  parts[id.stream % plan_.queue_pairs].push_back(std::move(payload));
  if (std::ranges::any_of(parts, [](const auto& waiting) { return waiting.empty(); })) return;
  std::vector<std::byte> whole;
  for (auto& waiting : parts) {
    const std::vector<std::byte> part = waiting.pop_front();
    whole.insert(whole.end(), part.begin(), part.end());
  }
  program_->on_received(*this, id.src, stream, std::move(whole));
}

void JobRank::append_records(std::vector<FlowRecord>& records) const {
  const std::size_t first = records.size();
  records.insert(records.end(), records_.begin(), records_.end());
  for (const Stream& stream : streams_) {
    if (stream.pending.empty()) continue;
    Bytes unrecorded = sum_over_connections(stream, &QueuePair::bytes_sent) - stream.bytes_done;
    for (std::size_t i = 0; i < stream.pending.size(); ++i) {
      const Bytes sent = std::min(unrecorded, stream.pending[i].size);
      records[first + stream.pending[i].record].bytes += sent;
      unrecorded -= sent;
    }
    records[first + stream.pending.front().record].retransmits +=
        sum_over_connections(stream, &QueuePair::retransmits) - stream.retransmits_recorded;
  }
}

}  // namespace weft
