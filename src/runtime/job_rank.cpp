#include "runtime/job_rank.hpp"

#include "runtime/host.hpp"
#include "runtime/solo_run.hpp"
#include "scenario/scenario.hpp"

namespace weft {

JobRank::JobRank(Host& host, JobId id, const Job& job, std::size_t rank,
                 const NvlinkTimes* nvlink_times)
    : host_(host),
      id_(id),
      job_(job),
      program_(job.workload->program(rank)),
      streams_(host, id, job),
      nvlink_times_(nvlink_times) {
  if (has_servers(host.servers())) server_ = std::make_unique<ServerPath>(host, *this, streams_);
}

void JobRank::on_wake() {
  if (server_) return server_->release_due();
  program_->on_wake(*this);
}

void JobRank::on_computed(std::uint32_t token, Time taken, Time at_full_speed) {
  computing_ += taken;
  held_back_ += taken - at_full_speed;
  streams_.end_task();
  program_->on_computed(*this, token);
}

void JobRank::on_part_sent(std::uint32_t stream_index) {
  const std::optional<std::uint32_t> token = streams_.on_part_sent(stream_index);
  if (!token) return;
  if (server_) return server_->on_sent(*token);
  program_->on_sent(*this, *token);
}

void JobRank::on_part_received(const ConnectionId& id, std::vector<std::byte> payload) {
  if (!streams_.on_part_received(id, payload)) return;
  if (server_) return server_->on_received(id.src, streams_.stream_of(id), std::move(payload));
  program_->on_received(*this, id.src, streams_.stream_of(id), std::move(payload));
}

Time JobRank::now() const { return host_.now(); }

void JobRank::send(Send message) {
  if (!server_) return streams_.post(message, message.size);
  const Handover plain{{}, message.size, host_.id()};
  server_->hand_over(std::move(message), plain);
}

void JobRank::hand_over(Send message, const Handover& how) {
  WEFT_CHECK(server_ != nullptr, "a program follows NCCL on a host that is in no server");
  server_->hand_over(std::move(message), how);
}

void JobRank::wake_at(Time at) {
  if (server_) return server_->wake_at(at);
  host_.wake_at(at, id_);
}

void JobRank::compute(Time duration, std::uint32_t token) {
  streams_.begin_task();
  host_.compute(duration, id_, token);
}

bool JobRank::begin_collective(const CollectiveCall& call, const Procedure& procedure) {
  if (host_.endpoint().carry_collective(*this, call, procedure)) return true;
  const std::vector<Time>* times =
      nvlink_times_ == nullptr ? nullptr : nvlink_times_->find(procedure);
  if (times != nullptr) {
    server_->meet_peers(procedure, call.rank, (*times)[call.rank], call.repeats);
  }
  return times != nullptr;
}

void JobRank::on_collective_carried(const Procedure& procedure, Rank place, Time began, Time alone,
                                    std::uint32_t calls) {
  whole_calls_.add(procedure, place, began, now(), alone * calls, calls);
  streams_.end_task();
  repeating_ = calls == 1 ? Time{} : (now() - began) / calls * (calls - 1);
  program_->on_carried(*this, procedure);
  repeating_ = {};
}

Bytes JobRank::append_records(std::vector<FlowRecord>& records) const {
  streams_.append_records(records);
  return whole_calls_.append_records(id_, job_.queue_pairs, host_.endpoint(), records);
}

void JobRank::finish_collective(const CollectiveCall& call) {
  host_.stats().collectives.add({id_, host_.id(), call, now() - repeating_});
}

void JobRank::deliver(std::vector<std::byte> bytes) {
  host_.stats().jobs[id_].delivered = std::move(bytes);
}

bool JobRank::finish_iteration() {
  if (computing_ > step_log_.computing) step_log_ = {step_log_.steps + 1, computing_};
  host_.stats().notices.push_back(
      {now(), Notice::What::iteration, id_, host_.id(), iterations_done_});
  return ++iterations_done_ < job_.repetition.iterations;
}

void JobRank::fire_trigger(std::uint32_t trigger) {
  host_.stats().notices.push_back({now(), Notice::What::trigger, id_, host_.id(), trigger});
}

void JobRank::count_checked(Bytes checked, Bytes corrupt) {
  JobTally& tally = host_.stats().jobs[id_];
  tally.checked += checked;
  tally.corrupt += corrupt;
}

}  // namespace weft
