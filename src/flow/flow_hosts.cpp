#include "flow/flow_hosts.hpp"

#include <bit>

namespace weft {
namespace {

/// Sizes within a factor of four are alike.
std::uint64_t size_class(Bytes size) {
  return static_cast<std::uint64_t>(std::bit_width(static_cast<std::uint64_t>(size.count()))) / 2;
}

}  // namespace

/// Moves its messages one after the other.
class FlowHosts::Connection final : public Activity {
 public:
  Connection(FlowHosts& hosts, const ConnectionId& id, std::uint32_t number, int priority)
      : Activity(id.job), hosts_(hosts), id_(id), number_(number), priority_(priority) {}

  void post(Bytes size) {
    waiting_.push_back(size);
    if (waiting_.size() == 1) hosts_.activities_.start(*this);
  }

  ConnectionProgress progress() const {
    const Bytes moving =
        waiting_.empty() ? 0_B : waiting_.front().scaled(1 - hosts_.activities_.left_of(*this));
    return {messages_done_, moved_ + moving};
  }

 private:
  const EmptyFabric& empty() const { return hosts_.fabric_.empty(job()); }

  std::shared_ptr<const Footprint> find_footprint() override {
    FlowFabric& fabric = hosts_.fabric_;
    const Job& owner = fabric.scenario().jobs[job()];
    const Framing framing = fabric.framing(id_);
    fabric.add(id_, std::max(framing.on_wire(waiting_.front()), 1_B).real(),
               static_cast<double>(framing.packets(waiting_.front())));
    Footprint footprint = fabric.take_footprint(false);
    footprint.limit = flow_rate(std::min(
        empty().rate(id_.src), fabric.scenario().nic_config(owner, id_.src).transport.max_rate));
    if (owner.datagrams && footprint.blockage) ignore_blockage(footprint);
    return std::make_shared<const Footprint>(std::move(footprint));
  }

  /// Nothing tells a sender of datagrams that they are lost, so only its own link can stop it.
  void ignore_blockage(Footprint& footprint) const {
    const FlowFabric& fabric = hosts_.fabric_;
    const Graph& graph = fabric.scenario().graph;
    const auto is_dead = [&](Resource resource) {
      return fabric.capacities().capacity(resource) == 0;
    };
    bool has_link = false;
    for (PortId port = 0; port < graph.ports(id_.src).size(); ++port) {
      has_link = has_link || !is_dead(port_index(graph, id_.src, port));
    }
    if (!has_link) return;
    footprint.blockage.reset();
    std::erase_if(footprint.uses, [&](const Use& use) { return is_dead(use.resource); });
  }

  std::uint64_t shape() const override { return size_class(waiting_.front()); }
  bool is_step() const override { return hosts_.has_steps_[job()]; }

  Piece piece(double left) const override {
    const Bytes size = waiting_.front().scaled(left);
    return {.connection = id_,
            .size = size,
            .priority = priority_,
            .packets = static_cast<double>(hosts_.fabric_.framing(id_).packets(size))};
  }

  void on_moved() override {
    const Bytes size = waiting_.pop_front();
    moved_ += size;
    const Time sending =
        std::max(empty().occupancy(id_.src, size), empty().occupancy(id_.dst, size));
    const Time latency = std::max(empty().one_way(id_.src, id_.dst, size) - sending, Time{});
    arrived_ = std::max(arrived_, hosts_.events_.now() + latency + 2_ps);
    hosts_.events_.add(arrived_, [this] { hosts_.find(id_.dst)->on_received(id_, {}); });
    hosts_.events_.add(arrived_ + empty().reply(id_.src, id_.dst), [this] {
      ++messages_done_;
      hosts_.find(id_.src)->on_sent(number_);
    });
    if (!waiting_.empty()) hosts_.activities_.start(*this);
  }

  FlowHosts& hosts_;
  ConnectionId id_;
  std::uint32_t number_;
  int priority_;
  Fifo<Bytes> waiting_;
  Bytes moved_;
  Time arrived_;
  std::int64_t messages_done_ = 0;
};

/// Moves its collectives one after the other. Each begins when its last rank does, and ends for all
/// ranks at once.
class FlowHosts::Communicator final : public Activity {
 public:
  Communicator(FlowHosts& hosts, JobId job) : Activity(job), hosts_(hosts) {}

  void join(JobRank& rank, const Procedure& procedure, Rank place, std::uint32_t calls) {
    members_.resize(procedure.spec().ranks);
    members_[place] = &rank;
    if (++joined_ < members_.size()) return;
    if (procedure_ != &procedure || plan_->epoch != hosts_.fabric_.epoch()) {
      plan_ = &hosts_.plans_.of(job(), procedure);
    }
    procedure_ = &procedure;
    calls_ = calls;
    began_ = hosts_.events_.now();
    for (JobRank* member : members_) member->on_collective_moving();
    hosts_.events_.add(began_ + procedure.launch() * calls,
                       [this] { hosts_.activities_.start(*this, calls_); });
  }

  void cut_short() {
    if (joined_ == 0 || joined_ < members_.size()) return;
    const double done = std::max(1 - hosts_.activities_.left_of(*this), 0.0);
    for (Rank place = 0; place < members_.size(); ++place) {
      members_[place]->whole_calls().add(*procedure_, place, began_, hosts_.events_.now(),
                                         plan_->alone, std::min(done, 1 - 1e-9));
    }
  }

 private:
  std::shared_ptr<const Footprint> find_footprint() override {
    if (plan_->epoch != hosts_.fabric_.epoch()) hosts_.plans_.of(job(), *procedure_);
    return plan_->footprint;
  }

  bool is_ring() const override { return procedure_->is_ring(); }
  std::uint64_t shape() const override {
    const CollectiveSpec& spec = procedure_->spec();
    const auto kind = procedure_->is_ring() ? 0 : 1 + static_cast<std::uint64_t>(spec.operation);
    return mix(mix(kind, spec.ranks), size_class(spec.size));
  }

  Piece piece(double left) const override {
    return {.connection = {.job = job()},
            .procedure = procedure_,
            .share = left,
            .packets = plan_->footprint->packets * left};
  }

  void on_moved() override {
    hosts_.events_.add(hosts_.events_.now() + plan_->tail * calls_, [this] { finish(); });
  }

  /// A rank may join the next collective at once, but that cannot begin before the last has too.
  void finish() {
    joined_ = 0;
    const Procedure& procedure = *procedure_;
    const Time began = began_;
    const Time alone = plan_->alone;
    const std::uint32_t calls = calls_;
    for (Rank place = 0; place < members_.size(); ++place) {
      members_[place]->on_collective_carried(procedure, place, began, alone, calls);
    }
  }

  FlowHosts& hosts_;
  std::vector<JobRank*> members_;
  std::size_t joined_ = 0;
  const Procedure* procedure_ = nullptr;
  const CollectivePlan* plan_ = nullptr;
  std::uint32_t calls_ = 1;
  Time began_;
};

class FlowHosts::FlowEndpoint final : public LoopEndpoint {
 public:
  FlowEndpoint(FlowHosts& hosts, HostId id, HostStats& stats)
      : LoopEndpoint(id, hosts.fabric_.scenario().graph, hosts.events_, stats), hosts_(hosts) {}

 private:
  Host& neighbour(HostId id) override { return *hosts_.find(id); }

  std::uint32_t connect(const ConnectionId& id, int priority) override {
    const auto number = static_cast<std::uint32_t>(connections_.size());
    connections_.push_back(std::make_unique<Connection>(hosts_, id, number, priority));
    return number;
  }

  void post(std::uint32_t connection, Bytes size, std::vector<std::byte> /*payload*/) override {
    connections_[connection]->post(size);
  }

  ConnectionProgress progress(std::uint32_t connection) const override {
    return connections_[connection]->progress();
  }

  bool carry_collective(JobRank& rank, const CollectiveCall& call,
                        const Procedure& procedure) override {
    if (!procedure.schedule().moves_together() && procedure.layout().servers() > 1) {
      hosts_.has_steps_[rank.job()] = true;
      return false;
    }
    hosts_.communicator(rank.job(), call.communicator)
        .join(rank, procedure, call.rank, call.repeats);
    return true;
  }

  Time held_up(const ConnectionId& id) override {
    Ways& ways = hosts_.fabric_.ways();
    ways.add(between_nics(id, hosts_.fabric_.scenario().graph.servers()), 1);
    Time longest;
    for (const Use& use : ways.take(1)) {
      longest = std::max(longest, hosts_.activities_.held_up(use.resource));
    }
    return longest;
  }

  FlowHosts& hosts_;
  std::vector<std::unique_ptr<Connection>> connections_;
};

FlowHosts::FlowHosts(FlowFabric& fabric, EventQueue& events, Activities& activities,
                     HostStats& stats, double packets)
    : fabric_(fabric),
      events_(events),
      activities_(activities),
      plans_(fabric, packets),
      endpoints_(fabric.scenario().graph.hosts()),
      communicators_(fabric.scenario().jobs.size()),
      has_steps_(communicators_.size()) {
  JobId id = 0;
  for (const Job& job : fabric.scenario().jobs) {
    std::size_t rank = 0;
    for (const HostId host : job.workload->hosts()) {
      for (const HostId needed : {host, fabric.scenario().graph.servers().nic_of(host)}) {
        if (!endpoints_[needed]) {
          endpoints_[needed] = std::make_unique<FlowEndpoint>(*this, needed, stats);
        }
      }
      find(host)->add_rank(id, job, rank++);
    }
    ++id;
  }
}

FlowHosts::~FlowHosts() = default;

Host* FlowHosts::find(HostId id) const {
  return endpoints_[id] ? &endpoints_[id]->host() : nullptr;
}

FlowHosts::Communicator& FlowHosts::communicator(JobId job, std::uint32_t number) {
  auto& all = communicators_[job];
  while (all.size() <= number) all.push_back(std::make_unique<Communicator>(*this, job));
  return *all[number];
}

void FlowHosts::cut_short() {
  for (const auto& of_job : communicators_) {
    for (const auto& communicator : of_job) communicator->cut_short();
  }
}

}  // namespace weft
