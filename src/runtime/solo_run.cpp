#include "runtime/solo_run.hpp"

#include "runtime/host_loop.hpp"
#include "workload/tasks/task_job.hpp"

namespace weft {
namespace {

class SoloEndpoint;
using SoloEndpoints = std::map<HostId, SoloEndpoint>;

class SoloEndpoint final : public LoopEndpoint {
 public:
  SoloEndpoint(HostId id, const Graph& graph, EventQueue& events, HostStats& stats,
               SoloEndpoints& all, const IdealNetwork* network)
      : LoopEndpoint(id, graph, events, stats), events_(events), all_(all), network_(network) {}

 private:
  struct Connection {
    ConnectionId id;
    SoloEndpoint* peer = nullptr;
    Time reply;
    ConnectionProgress progress = {};
  };

  Host& neighbour(HostId id) override { return all_.at(id).host(); }
  ConnectionProgress progress(std::uint32_t connection) const override {
    return connections_[connection].progress;
  }

  std::uint32_t connect(const ConnectionId& id, int /*priority*/) override {
    connections_.push_back({id, &all_.at(id.dst), network_->reply(id.src, id.dst)});
    return static_cast<std::uint32_t>(connections_.size() - 1);
  }

  void post(std::uint32_t connection, Bytes size, std::vector<std::byte> /*payload*/) override {
    const ConnectionId& id = connections_[connection].id;
    const Time start = std::max(now(), sending_until_);
    const Time length = network_->occupancy(id.src, size);
    sending_until_ = start + length;
    const Time latency = std::max(network_->one_way(id.src, id.dst, size) - length, Time{});
    events_.add(start + latency, [this, connection, length] { arrive(connection, length); });
  }

  /// When the message's first byte does.
  void arrive(std::uint32_t connection, Time length) {
    Time& receiving_until = connections_[connection].peer->receiving_until_;
    receiving_until = std::max(now(), receiving_until) + length;
    events_.add(receiving_until, [this, connection] {
      connections_[connection].peer->host().on_received(connections_[connection].id, {});
    });
    events_.add(receiving_until + connections_[connection].reply, [this, connection] {
      ++connections_[connection].progress.messages_done;
      host().on_sent(connection);
    });
  }

  EventQueue& events_;
  SoloEndpoints& all_;
  const IdealNetwork* network_;
  std::vector<Connection> connections_;
  Time sending_until_;
  Time receiving_until_;
};

}  // namespace

Job excerpt_of(const Job& job, const Procedure& procedure, double share) {
  Job excerpt = job;
  excerpt.start = {};
  excerpt.after.reset();
  excerpt.background = false;
  excerpt.repetition = {.barrier = job.repetition.barrier, .seed = job.repetition.seed};
  excerpt.workload = one_call_of(procedure, share, excerpt.repetition);
  return excerpt;
}

std::vector<Time> time_alone(const Graph& graph, const Job& job, const Procedure& procedure,
                             const IdealNetwork* network) {
  const Job solo = excerpt_of(job, procedure);
  const std::vector<HostId>& hosts = solo.workload->hosts();
  EventQueue events;
  HostStats stats(1);
  SoloEndpoints all;
  std::map<HostId, std::size_t> rank_of;
  for (const HostId id : hosts) {
    Host& host = all.try_emplace(id, id, graph, events, stats, all, network).first->second.host();
    const HostId nic = graph.servers().nic_of(id);
    all.try_emplace(nic, nic, graph, events, stats, all, network);
    host.add_rank(0, solo, rank_of.emplace(id, rank_of.size()).first->second);
  }
  for (const HostId id : hosts) all.at(id).host().obey({{}, id, 0});
  while (events.next() != kNever) events.step();
  std::vector<Time> times(hosts.size());
  for (const Notice& finished : stats.notices) times[rank_of[finished.host]] = finished.at;
  return times;
}

NvlinkTimes::NvlinkTimes(const Scenario& scenario) {
  if (scenario.graph.servers().domain == 1 || scenario.verify) return;
  std::vector<const void*> user_of(scenario.graph.hosts());
  std::vector<bool> is_shared(user_of.size());
  for (const Job& job : scenario.jobs) {
    job.workload->for_each_nvlink_user(
        scenario.graph.servers(), [&](HostId host, const void* user) {
          const void* const before = std::exchange(user_of[host], user);
          is_shared[host] = is_shared[host] || (before != nullptr && before != user);
        });
  }
  for (const Job& job : scenario.jobs) {
    job.workload->for_each_procedure([&](const Procedure& procedure) {
      const Layout& layout = procedure.layout();
      // The ranks of any other do not all wait for the last.
      if (layout.servers() > 1 || !procedure.spec().synchronizes()) return;
      for (Rank rank = 0; rank < layout.ranks(); ++rank) {
        if (is_shared[layout.host(rank)]) return;
      }
      std::vector<Time>& times = by_shape_[{&job, procedure.shape()}];
      if (times.empty()) times = time_alone(scenario.graph, job, procedure, nullptr);
      of_[&procedure] = &times;
    });
  }
}

}  // namespace weft
