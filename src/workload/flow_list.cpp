#include "workload/flow_list.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <queue>

#include "workload/test_data.hpp"

namespace weft {

/// Sends one host's flows, and checks those that it receives. A flow's stream is the index of
/// the first flow on its connection.
class FlowList::Sending final : public Program {
 public:
  Sending(const FlowList& list, std::size_t rank)
      : flows_(list.traffic_.flows), repetition_(list.repetition_), sends_(list.sends_[rank]) {}

  void begin(RankContext& rank) override {
    started_ = 0;
    unfinished_ = sends_.size();
    if (sends_.empty()) {
      rank.finish_iteration();
      return;
    }
    if (flows_[sends_[0]].waits_for != kNoTrigger) return;
    if (repetition_.compute > Time{}) return rank.compute(repetition_.compute, 0);
    on_computed(rank, 0);
  }

  void on_computed(RankContext& rank, std::uint32_t /*token*/) override {
    origin_ = rank.now();
    on_wake(rank);
  }

  void on_wake(RankContext& rank) override {
    for (; started_ < sends_.size() && flows_[sends_[started_]].waits_for == kNoTrigger;
         ++started_) {
      const Time start = origin_ + flows_[sends_[started_]].start;
      if (start > rank.now()) return rank.wake_at(start);
      on_release(rank, sends_[started_]);
    }
  }

  void on_release(RankContext& rank, std::uint32_t index) override {
    const Flow& flow = flows_[index];
    const std::uint32_t stream =
        flow.shares_with == Flow::kOwnConnection ? index : flow.shares_with;
    rank.send({flow.dst, stream, flow.size,
               repetition_.verify ? next_data(stream, flow.size) : std::vector<std::byte>(), index,
               flow.priority});
  }

  void on_sent(RankContext& rank, std::uint32_t token) override {
    if (flows_[token].fires_when_sent != kNoTrigger) {
      rank.fire_trigger(flows_[token].fires_when_sent);
    }
    if (--unfinished_ == 0) rank.finish_iteration();
  }

  void on_received(RankContext& rank, HostId /*from*/, std::uint32_t stream,
                   std::vector<std::byte> payload) override {
    const Flow& flow = flows_[stream];
    if (flow.fires_when_received != kNoTrigger) rank.fire_trigger(flow.fires_when_received);
    if (!repetition_.verify) return;
    // Flows that share a connection may be released in any order, so only the message says which it
    // is.
    const Bytes size =
        flow.shares_with == Flow::kOwnConnection ? flow.size : Bytes(std::ssize(payload));
    rank.count_checked(size, count_differences(payload, next_data(stream, size)));
  }

 private:
  /// Both ends count a stream's messages, and so agree on each one's bytes.
  std::vector<std::byte> next_data(std::uint32_t stream, Bytes size) {
    return TestData(repetition_.seed.of(stream).of(messages_[stream]++)).of(0, 0_B, size);
  }

  const std::vector<Flow>& flows_;
  const Repetition& repetition_;
  const std::vector<std::uint32_t>& sends_;
  Time origin_;
  std::size_t started_ = 0;
  std::size_t unfinished_ = 0;
  tsl::robin_map<std::uint32_t, std::uint64_t> messages_;
};

void link_waiters(Traffic& traffic) {
  for (Trigger& trigger : traffic.triggers) trigger.waiters.clear();
  for (std::uint32_t index = 0; index < traffic.flows.size(); ++index) {
    const Flow& flow = traffic.flows[index];
    if (flow.waits_for != kNoTrigger) {
      traffic.triggers[flow.waits_for].waiters.push_back({flow.src, index});
    }
  }
}

std::vector<Time> earliest_starts(const Traffic& traffic, Time barrier,
                                  const std::function<Time(const Flow&, bool)>& takes) {
  std::vector<Time> starts(traffic.flows.size(), kNever);
  using Firing = std::pair<Time, std::uint32_t>;
  std::priority_queue<Firing, std::vector<Firing>, std::greater<>> firings;
  const auto start = [&](std::size_t index, Time at) {
    const Flow& flow = traffic.flows[index];
    starts[index] = at;
    if (flow.fires_when_sent != kNoTrigger) {
      firings.emplace(at + takes(flow, true), flow.fires_when_sent);
    }
    if (flow.fires_when_received != kNoTrigger) {
      firings.emplace(at + takes(flow, false), flow.fires_when_received);
    }
  };
  for (std::size_t index = 0; index < starts.size(); ++index) {
    if (traffic.flows[index].waits_for == kNoTrigger) start(index, traffic.flows[index].start);
  }
  for (TriggerState state(traffic.triggers); !firings.empty();) {
    const Firing firing = firings.top();
    firings.pop();
    for (const Trigger::Waiter& waiter : state.fire(firing.second)) {
      start(waiter.flow, firing.first + barrier);
    }
  }
  return starts;
}

FlowList::FlowList(Traffic traffic, const Repetition& repetition)
    : traffic_(std::move(traffic)), repetition_(repetition) {
  link_waiters(traffic_);
  const std::vector<Flow>& flows = traffic_.flows;
  for (const Flow& flow : flows) hosts_.insert(hosts_.end(), {flow.src, flow.dst});
  std::ranges::sort(hosts_);
  hosts_.erase(std::unique(hosts_.begin(), hosts_.end()), hosts_.end());
  hosts_.shrink_to_fit();
  sends_.resize(hosts_.size());
  for (std::uint32_t index = 0; index < flows.size(); ++index) {
    sends_[rank_of(flows[index].src)].push_back(index);
  }
  const auto start = [&flows](std::uint32_t index) {
    return flows[index].waits_for == kNoTrigger ? flows[index].start : kNever;
  };
  for (std::vector<std::uint32_t>& sends : sends_) std::ranges::stable_sort(sends, {}, start);
}

std::size_t FlowList::rank_of(HostId host) const {
  return static_cast<std::size_t>(std::ranges::lower_bound(hosts_, host) - hosts_.begin());
}

std::unique_ptr<Program> FlowList::program(std::size_t rank) const {
  return std::make_unique<Sending>(*this, rank);
}

bool FlowList::waits_for_arrivals() const {
  return std::ranges::any_of(
      traffic_.flows, [](const Flow& flow) { return flow.fires_when_received != kNoTrigger; });
}

unsigned FlowList::extra_priorities() const {
  unsigned bits = 0;
  for (const Flow& flow : traffic_.flows) bits |= flow.priority ? 1U << *flow.priority : 0;
  return bits;
}

Volume FlowList::volume() const {
  double bytes = 0;
  for (const Flow& flow : traffic_.flows) bytes += flow.size.real();
  const auto count = static_cast<double>(traffic_.flows.size());
  return {bytes, count, count, 2 * bytes};
}

BandwidthBasis FlowList::bandwidth_basis() const {
  const auto senders =
      std::ranges::count_if(sends_, [](const auto& sends) { return !sends.empty(); });
  return {Bytes(static_cast<std::int64_t>(volume().bytes / static_cast<double>(senders)))};
}

void FlowList::for_each_pair(const std::function<void(HostId, HostId)>& visit) const {
  for (const Flow& flow : traffic_.flows) visit(flow.src, flow.dst);
}

void FlowList::for_each_message(const std::function<void(const Messages&)>& visit) const {
  for (const Flow& flow : traffic_.flows) visit({flow.src, flow.dst, flow.size});
}

void FlowList::for_each_burst(const std::function<void(const Burst&)>& visit) const {
  for (std::uint32_t index = 0; index < traffic_.flows.size(); ++index) {
    const Flow& flow = traffic_.flows[index];
    const bool connects = flow.shares_with == Flow::kOwnConnection || flow.shares_with == index;
    // One that waits for a trigger takes the place of a flow that has ended.
    const Bytes size = flow.waits_for == kNoTrigger ? flow.size : 0_B;
    visit({flow.src, flow.dst, size, connects ? 1U : 0U, flow.start});
  }
}

Time FlowList::ideal(const IdealNetwork& network, std::int64_t iterations) const {
  return (repetition_.compute + ideal_iteration(network) + repetition_.barrier) * iterations -
         repetition_.barrier;
}

/// No flow can beat its own path. Nor can a host: whatever starts at some time or later must
/// still cross its links after that time, in either direction.
Time FlowList::ideal_iteration(const IdealNetwork& network) const {
  const std::vector<Flow>& flows = traffic_.flows;
  const std::vector<Time> starts =
      earliest_starts(traffic_, repetition_.barrier, [&](const Flow& flow, bool acknowledged) {
        return acknowledged ? network.completion(flow.src, flow.dst, flow.size)
                            : network.one_way(flow.src, flow.dst, flow.size);
      });
  std::vector<std::uint32_t> latest_first(flows.size());
  for (std::uint32_t index = 0; index < flows.size(); ++index) latest_first[index] = index;
  std::ranges::sort(latest_first, std::greater(),
                    [&starts](std::uint32_t index) { return starts[index]; });

  struct Load {
    Time occupancy;
    Time least_round_trip = kNever;
  };
  // By NIC, or by GPU for NVLink.
  using Loads = tsl::robin_map<std::uint64_t, Load>;
  Loads sent;
  Loads received;
  Time bound;
  for (const std::uint32_t index : latest_first) {
    const Flow& flow = flows[index];
    const Time round_trip = network.completion(flow.src, flow.dst, 0_B);
    const bool local = network.over_nvlink(flow.src, flow.dst);
    const auto add_to = [&](Loads& loads, HostId host) {
      Load& load = loads[local ? pair_key(host, 1) : pair_key(network.nic_of(host), 0)];
      load.occupancy +=
          local ? network.nvlink_occupancy(flow.size) : network.occupancy(host, flow.size);
      load.least_round_trip = std::min(load.least_round_trip, round_trip);
      return load.occupancy - (local ? Time{} : network.overlap(host)) + load.least_round_trip;
    };
    bound = std::max(
        bound,
        starts[index] +
            std::max({network.completion(flow.src, flow.dst, flow.size), add_to(sent, flow.src),
                      network.confirms_arrival() ? add_to(received, flow.dst) : Time{}}));
  }
  return bound;
}

}  // namespace weft
