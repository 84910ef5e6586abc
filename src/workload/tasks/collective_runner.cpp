#include "workload/tasks/collective_runner.hpp"

namespace weft {

void CollectiveRunner::start(RankContext& context, TaskId id, const Task& task) {
  const auto [entry, is_first] = calls_.try_emplace(task.line);
  Call& call = entry->second;
  if (is_first) {
    call.member = job_.membership(rank_, task.line);
    call.token = add_window(call);
  }
  const TaskJob::Membership& member = call.member;
  const Procedure* procedure = job_.procedure(task, member);
  if (procedure == nullptr) return progress_.finish(id);
  const CollectiveSpec& spec = procedure->spec();
  call.record = {spec.operation, member.communicator, call.record.sequence, member.rank,
                 spec.ranks,     spec.size,           context.now(),        task.repeats};
  call.task = id;
  call.procedure = procedure;
  call.again = nullptr;
  if (context.begin_collective(call.record, *procedure)) return;
  if (call.done + 1 < task.repeats) call.again = &task;
  if (procedure->launch() == Time{}) return launch(context, call);
  call.launches = context.now() + procedure->launch();
  context.wake_at(call.launches);
}

void CollectiveRunner::on_wake(RankContext& context) {
  for (auto& [family, call] : calls_) {
    if (std::exchange(call.restarts, false)) start(context, call.task, *call.again);
    if (call.launches <= context.now()) launch(context, call);
  }
}

void CollectiveRunner::launch(RankContext& context, Call& call) {
  call.launches = kNever;
  if (job_.repetition().verify) {
    const Seed communicator = job_.repetition().seed.of(call.record.communicator);
    call.data.fill(call.procedure->spec(), call.record.rank,
                   communicator.of(static_cast<std::uint64_t>(call.record.sequence)));
  }
  const Schedule& schedule = call.procedure->schedule();
  const std::uint32_t sequences = schedule.sequences();
  call.cursors.resize(sequences);
  call.open = sequences;
  for (std::uint32_t sequence = 0; sequence < sequences; ++sequence) {
    take_steps(context, call.cursors[sequence] = {&call, sequence, -1, schedule.steps(sequence)});
  }
}

void CollectiveRunner::take_steps(RankContext& context, Cursor& cursor) {
  Call& call = *cursor.call;
  while (!cursor.send || try_send(context, cursor)) {
    if (++cursor.index == cursor.steps) {
      if (--call.open == 0) finish(context, call);
      return;
    }
    const Step step =
        call.procedure->schedule().step(call.record.rank, cursor.sequence, cursor.index);
    cursor.send = step.send;
    if (step.receive && !try_receive(cursor, *step.receive)) return;
  }
}

CollectiveRunner::ReceiveBuffer& CollectiveRunner::buffer_of(HostId from, std::uint32_t stream) {
  if (last_asked_ != std::pair(from, stream)) {
    last_asked_ = {from, stream};
    last_buffer_ = &buffers_[pair_key(from, stream)];
  }
  return *last_buffer_;
}

bool CollectiveRunner::try_receive(Cursor& cursor, const Transfer& transfer) {
  const Call& call = *cursor.call;
  const Layout& layout = call.procedure->layout();
  const HostId from = layout.host(transfer.peer);
  const std::uint32_t rotation = job_.settings().rotation;
  std::uint32_t stream = (call.procedure->first_stream() + transfer.stream) * rotation;
  if (rotation > 1 && !call.procedure->is_local(call.record.rank, transfer.peer)) {
    std::uint32_t& next = next_qps_[pair_key(from, stream)];
    stream += std::exchange(next, (next + 1) % rotation);
  }
  ReceiveBuffer& buffer = buffer_of(from, stream);
  if (buffer.messages.empty()) {
    buffer.waiter = &cursor;
    return false;
  }
  take_payload(cursor, buffer.messages.pop_front());
  return true;
}

void CollectiveRunner::take_payload(const Cursor& cursor, std::span<const std::byte> payload) {
  if (payload.empty()) return;
  Call& call = *cursor.call;
  call.data.take(call.procedure->schedule().step(call.record.rank, cursor.sequence, cursor.index),
                 payload);
}

void CollectiveRunner::on_received(RankContext& context, HostId from, std::uint32_t stream,
                                   std::vector<std::byte>& payload) {
  ReceiveBuffer& buffer = buffer_of(from, stream);
  if (buffer.waiter == nullptr) return buffer.messages.push_back(std::move(payload));
  Cursor& cursor = *std::exchange(buffer.waiter, nullptr);
  take_payload(cursor, payload);
  take_steps(context, cursor);
}

std::uint32_t CollectiveRunner::add_window(Call& call) {
  windows_.push_back({&call});
  return kTokenMark | static_cast<std::uint32_t>(windows_.size() - 1);
}

Send CollectiveRunner::next_message(Cursor& cursor, std::uint32_t stream,
                                    std::uint32_t token) const {
  Call& call = *cursor.call;
  ++call.open;
  const Transfer& transfer = *cursor.send;
  return {call.procedure->layout().host(transfer.peer), stream, transfer.extent.size,
          job_.repetition().verify ? call.data.read(transfer.extent) : std::vector<std::byte>(),
          token};
}

bool CollectiveRunner::try_send(RankContext& context, Cursor& cursor) {
  if (has_servers(job_.settings().servers)) return try_hand_over(context, cursor);
  const Call& call = *cursor.call;
  context.send(
      next_message(cursor, call.procedure->first_stream() + cursor.send->stream, call.token));
  return true;
}

bool CollectiveRunner::try_hand_over(RankContext& context, Cursor& cursor) {
  Call& call = *cursor.call;
  const Procedure& procedure = *call.procedure;
  const Rank from = call.record.rank;
  const Rank to = cursor.send->peer;
  const Bytes size = cursor.send->extent.size;
  const std::uint32_t connection = call.procedure->first_stream() + cursor.send->stream;
  std::uint32_t& token = tokens_[pair_key(to, connection)];
  if (token == 0) token = add_window(call);
  SendWindow& window = windows_[token & ~kTokenMark];
  if (window.in_flight >= procedure.window()) {
    window.waiter = &cursor;
    return false;
  }
  ++window.in_flight;
  // NVLink has no queue pairs.
  const std::uint32_t rotation = job_.settings().rotation;
  const auto queue_pair =
      static_cast<std::uint32_t>(procedure.is_local(from, to) ? 0 : window.sent++ % rotation);
  const Time turn = std::max(context.now(), window.channel_free);
  window.channel_free = turn + procedure.channel_time(from, to, size);
  Handover how = procedure.handover(from, to, size);
  how.delay += turn - context.now();
  context.hand_over(next_message(cursor, connection * rotation + queue_pair, token), how);
  return true;
}

void CollectiveRunner::on_sent(RankContext& context, std::uint32_t token) {
  SendWindow& window = windows_[token & ~kTokenMark];
  Call& call = *window.call;
  --window.in_flight;
  if (window.waiter != nullptr) take_steps(context, *std::exchange(window.waiter, nullptr));
  if (--call.open == 0) finish(context, call);
}

void CollectiveRunner::finish(RankContext& context, Call& call) {
  if (job_.repetition().verify) call.data.check(context);
  // Inspector counts a send-receive as no collective.
  if (call.record.operation != Operation::send_receive) context.finish_collective(call.record);
  ++call.record.sequence;
  call.done = call.again == nullptr ? 0 : call.done + 1;
  if (call.again == nullptr) return progress_.finish(call.task);
  // Its steps may still be on the stack, so the next call starts from an alarm.
  call.restarts = true;
  context.wake_at(context.now());
}

}  // namespace weft
