#include "runtime/host.hpp"

#include <algorithm>

#include "core/limits.hpp"

namespace weft {
namespace {

Time stretched(Time time, double factor) {
  if (factor == 1) return time;
  return time.real() * factor < limits::kHorizon.real() ? time.scaled(factor) : limits::kHorizon;
}

}  // namespace

Host::Host(HostId id, const Graph& graph, Endpoint& endpoint, HostStats& stats)
    : id_(id), graph_(graph), endpoint_(endpoint), stats_(stats), nic_rate_(graph.host_rate(id)) {
  if (servers().gpus_per_nic > 1) shared_nic_ = std::make_unique<SharedNic>(*this);
}

void Host::add_rank(JobId id, const Job& job, std::size_t rank, const NvlinkTimes* nvlink_times) {
  ranks_.push_back(std::make_unique<JobRank>(*this, id, job, rank, nvlink_times));
}

JobRank& Host::rank_in(JobId job) const {
  return **std::ranges::lower_bound(ranks_, job, {}, &JobRank::job);
}

void Host::obey(const Command& command) {
  JobRank& rank = rank_in(command.job);
  if (command.flow) return rank.program().on_release(rank, *command.flow);
  rank.program().begin(rank);
}

void Host::on_alarm() {
  const Wake wake = wakes_.top();
  wakes_.pop();
  endpoint_.set_alarm(wakes_.empty() ? kNever : wakes_.top().at);
  if (wake.token) {
    rank_in(wake.job).on_computed(*wake.token, wake.at - wake.began, wake.duration);
  } else {
    rank_in(wake.job).on_wake();
  }
}

void Host::on_sent(std::uint32_t connection) {
  if (shared_nic_) return shared_nic_->on_sent(connection);
  finish_message(connection);
}

void Host::finish_message(std::uint32_t connection) {
  owners_[connection].rank->on_part_sent(owners_[connection].stream_index);
}

void Host::on_received(const ConnectionId& id, std::vector<std::byte> payload) {
  if (shared_nic_) return shared_nic_->on_received(id, std::move(payload));
  rank_in(id.job).on_part_received(id, std::move(payload));
}

void Host::on_failure(const ConnectionId& id, const std::string& why) {
  stats_.notices.push_back({now(), Notice::What::failure, id.job, id_, id.dst, why});
}

void Host::on_nvlink(NvlinkMessage message) {
  if (message.kind >= NvlinkMessage::Kind::to_nic) return shared_nic_->take(std::move(message));
  JobRank& rank = rank_in(message.job);
  rank.on_nvlink(std::move(message));
}

void Host::set_speed(Time now, double share) {
  const double stretch = std::exchange(speed_, share) / share;
  for (auto waiting = std::exchange(wakes_, {}); !waiting.empty(); waiting.pop()) {
    Wake wake = waiting.top();
    if (wake.token) {
      wake.at = std::max(now + stretched(wake.at - now, stretch), wake.began + wake.duration);
    }
    add_wake(wake);
  }
}

std::uint32_t Host::connect(const ConnectionId& id, int priority, std::uint32_t stream_index) {
  owners_.push_back({&rank_in(id.job), stream_index});
  return shared_nic_ ? shared_nic_->connect(id, priority) : endpoint_.connect(id, priority);
}

void Host::post(std::uint32_t connection, Bytes size, std::vector<std::byte> payload) {
  if (shared_nic_) return shared_nic_->post(connection, size, std::move(payload));
  endpoint_.post(connection, size, std::move(payload));
}

Time Host::take_feeding_turn(Bytes size, double pace) {
  const Time turn = std::max(now(), fed_until_);
  fed_until_ = turn + wire_time(size, nic_rate_.scaled(pace)) + 1_ps;
  return turn;
}

void Host::compute(Time duration, JobId job, std::uint32_t token) {
  add_wake({now() + stretched(duration, 1 / speed_), job, token, now(), duration});
}

void Host::add_wake(const Wake& wake) {
  wakes_.push(wake);
  endpoint_.set_alarm(wakes_.top().at);
}

}  // namespace weft
