#include "runtime/streams.hpp"

#include <algorithm>

#include "runtime/host.hpp"
#include "scenario/scenario.hpp"
#include "workload/schedule.hpp"

namespace weft {

Streams::Streams(Host& host, JobId id, const Job& job)
    : host_(host),
      job_(id),
      by_connection_(job.workload->is_collective()),
      priority_(job.priority),
      queue_pairs_(job.queue_pairs) {}

void Streams::begin_task() {
  if (tasks_++ == 0) occupied_since_ = host_.now();
}

void Streams::end_task() {
  if (--tasks_ == 0) occupied_ += host_.now() - occupied_since_;
}

Time Streams::occupied(Time end) const {
  return tasks_ == 0 ? occupied_ : occupied_ + std::max(end - occupied_since_, Time{});
}

Streams::Stream& Streams::stream_for(const Send& message) {
  const auto [entry, added] =
      stream_index_.emplace(pair_key(message.to, message.stream), streams_.size());
  if (added) {
    Stream& stream = streams_.emplace_back();
    for (std::uint32_t part = 0; part < queue_pairs_; ++part) {
      const ConnectionId id{host_.id(), message.to, job_, message.stream * queue_pairs_ + part};
      stream.first_connection =
          host_.connect(id, message.priority.value_or(priority_), entry->second) - part;
    }
  }
  return streams_[entry->second];
}

/// A message is done when the slowest of its parts is.
ConnectionProgress Streams::progress_of(const Stream& stream) const {
  ConnectionProgress all = host_.progress(stream.first_connection);
  for (std::uint32_t part = 1; part < queue_pairs_; ++part) {
    const ConnectionProgress more = host_.progress(stream.first_connection + part);
    all = {std::min(all.messages_done, more.messages_done), all.bytes_sent + more.bytes_sent,
           all.retransmits + more.retransmits};
  }
  return all;
}

void Streams::open(Stream& stream, const Send& message) {
  const Time now = host_.now();
  begin_task();
  if (!by_connection_ || (stream.messages_done == 0 && stream.pending.empty())) {
    stream.record = static_cast<std::uint32_t>(records_.size());
    records_.push_back({.src = host_.id(), .dst = message.to, .start = now});
  }
  if (stream.pending.empty()) stream.busy_since = now;
  stream.pending.push_back({message.token, stream.record, message.size, now});
  records_[stream.record].end = kNever;
}

void Streams::open_local(const Send& message, Bytes on_wire) {
  Stream& stream = local_[pair_key(message.to, message.stream)];
  open(stream, message);
  records_[stream.record].spared += std::max(message.size - on_wire, 0_B);
}

std::uint32_t Streams::close(Stream& stream) {
  const Time now = host_.now();
  const Pending message = stream.pending.pop_front();
  ++stream.messages_done;
  stream.bytes_done += message.size;
  FlowRecord& record = records_[message.record];
  record.bytes += message.size;
  ++record.messages;
  record.message_picos += (now - message.posted).real();
  record.slowest_message = std::max(record.slowest_message, now - message.posted);
  if (!by_connection_ || stream.pending.empty()) {
    record.end = now;
    record.active += now - (by_connection_ ? stream.busy_since : record.start);
    ++record.bursts;
  }
  end_task();
  return message.token;
}

void Streams::post(Send& message, Bytes on_wire) {
  Stream& stream = stream_for(message);
  open(stream, message);
  if (queue_pairs_ == 1) {
    return host_.post(stream.first_connection, on_wire, std::move(message.payload));
  }
  for (std::uint32_t part = 0; part < queue_pairs_; ++part) {
    const Extent extent = Extent{0_B, on_wire}.part(part, queue_pairs_);
    std::vector<std::byte> payload;
    if (!message.payload.empty()) {
      const auto first = message.payload.begin() + extent.offset.count();
      payload.assign(first, first + extent.size.count());
    }
    host_.post(stream.first_connection + part, extent.size, std::move(payload));
  }
}

std::optional<std::uint32_t> Streams::on_part_sent(std::uint32_t stream_index) {
  Stream& stream = streams_[stream_index];
  const ConnectionProgress progress = progress_of(stream);
  if (progress.messages_done == stream.messages_done) return std::nullopt;
  records_[stream.pending.front().record].retransmits +=
      progress.retransmits - std::exchange(stream.retransmits_recorded, progress.retransmits);
  return close(stream);
}

bool Streams::on_part_received(const ConnectionId& id, std::vector<std::byte>& payload) {
  if (queue_pairs_ == 1) return true;
  Parts& parts = incoming_[pair_key(id.src, stream_of(id))];
  parts.resize(queue_pairs_);
  parts[id.stream % queue_pairs_].push_back(std::exchange(payload, {}));
  if (std::ranges::any_of(parts, [](const auto& waiting) { return waiting.empty(); })) return false;
  for (auto& waiting : parts) {
    const std::vector<std::byte> part = waiting.pop_front();
    payload.insert(payload.end(), part.begin(), part.end());
  }
  return true;
}

void Streams::append_records(std::vector<FlowRecord>& records) const {
  const std::size_t first = records.size();
  records.insert(records.end(), records_.begin(), records_.end());
  for (const Stream& stream : streams_) {
    if (stream.pending.empty()) continue;
    const ConnectionProgress progress = progress_of(stream);
    Bytes unrecorded = progress.bytes_sent - stream.bytes_done;
    for (std::size_t i = 0; i < stream.pending.size(); ++i) {
      const Bytes sent = std::min(unrecorded, stream.pending[i].size);
      records[first + stream.pending[i].record].bytes += sent;
      unrecorded -= sent;
    }
    records[first + stream.pending.front().record].retransmits +=
        progress.retransmits - stream.retransmits_recorded;
  }
}

}  // namespace weft
