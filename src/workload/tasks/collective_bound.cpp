#include "workload/tasks/collective_bound.hpp"

#include <algorithm>
#include <map>

namespace weft {
namespace {

/// Messages that take turns on one NIC, in one direction.
struct NicTurns {
  Bytes framed;
  Bytes fed;  ///< without headers
  Bytes largest;
  Time least_latency = kNever;

  void add(Bytes size, Bytes with_headers, std::int64_t count, Time latency) {
    framed += with_headers * count;
    fed += size * count;
    largest = std::max(largest, size);
    least_latency = std::min(least_latency, latency);
  }
  /// NCCL feeds the NIC at `pace` of its rate, and the last message need not wait for that.
  Time time(const IdealNetwork& network, HostId host, double pace = 1) const {
    if (least_latency == kNever) return {};
    const Time feeding =
        pace == 1 ? Time{} : wire_time(fed - largest, network.rate(host).scaled(pace));
    return std::max(network.on_links(host, framed) - network.overlap(host), feeding) +
           least_latency;
  }
};

class BoundBuilder {
 public:
  BoundBuilder(const Procedure& procedure, const IdealNetwork& network,
               const std::vector<Rank>& senders)
      : procedure_(procedure),
        layout_(procedure.layout()),
        network_(network),
        senders_(senders),
        members_(layout_.ranks()),
        incoming_(layout_.ranks()) {}

  std::vector<MemberBound> build() && {
    for (const Rank rank : senders_) add_sends(rank);
    for (const Rank rank : senders_) {
      members_[rank].received = incoming_[rank].framed;
      members_[rank].receiving =
          procedure_.launch() + incoming_[rank].time(network_, layout_.host(rank));
    }
    const HopTime hop = [this](Rank from, const ConnectionTraffic& traffic) {
      return arrival(from, traffic, route_of(from, traffic.peer), [](Bytes, std::int64_t) {});
    };
    for (const CriticalPath& path : procedure_.schedule().critical_paths(hop)) {
      add_wait(path.origin, path.to, path.time);
      add_wait(path.origin, path.from, path.time + route_of(path.from, path.to).reply);
    }
    return std::move(members_);
  }

 private:
  struct Route {
    HostId nic = 0;
    bool is_local = false;
    bool is_relayed = false;  ///< by PXN, over NVLink to a neighbour's NIC
    Time latency;             ///< of an empty message
    Time reply;
  };

  Route route_of(Rank from, Rank to) const {
    const HostId own = layout_.host(from);
    const HostId nic = procedure_.handover(from, to, 0_B).nic;
    const Time relay = nic == own ? Time{} : network_.one_way(own, nic, 0_B);
    return {nic, procedure_.is_local(from, to), nic != own,
            procedure_.hop_delay(from, to) + relay + network_.one_way(nic, layout_.host(to), 0_B),
            network_.reply(nic, layout_.host(to)) + relay};
  }

  /// The messages take turns on their channel, in their window and on the link. `visit` gets their
  /// sizes, with the protocol's flags, and their numbers.
  template <class Visit>
  Time arrival(Rank from, const ConnectionTraffic& traffic, const Route& route, Visit visit) const {
    Time last;
    Time on_channel;
    Bytes framed;
    Time on_nvlink;
    std::int64_t messages = 0;
    for (const auto& [size, count] : traffic.messages()) {
      if (count == 0) continue;
      const Handover how = procedure_.handover(from, traffic.peer, size);
      Time one = how.delay + network_.one_way(route.nic, layout_.host(traffic.peer), how.on_wire);
      if (route.is_relayed) one += network_.one_way(layout_.host(from), route.nic, how.on_wire);
      const Time turn = procedure_.channel_time(from, traffic.peer, size);
      last = std::max({last, on_channel + turn * (count - 1) + one,
                       (one + route.reply) * ((count - 1) / procedure_.window()) + one});
      on_channel += turn * count;
      if (route.is_local) on_nvlink += network_.nvlink_occupancy(how.on_wire) * count;
      if (!route.is_local) framed += network_.framed(how.on_wire) * count;
      messages += count;
      visit(how.on_wire, count);
    }
    if (messages <= 1) return last;
    const Time on_nic = network_.on_links(route.nic, framed) - network_.overlap(route.nic);
    return std::max(last, route.latency + std::max(on_nvlink, on_nic));
  }

  void add_sends(Rank rank) {
    const HostId own = layout_.host(rank);
    const CollectiveSpec& spec = procedure_.spec();
    std::map<Rank, NicTurns> outgoing;  // by the rank whose NIC it is
    Time on_nvlink;
    Time least_nvlink_trip = kNever;
    Time alone;
    for (const ConnectionTraffic& traffic : procedure_.schedule().connections(rank)) {
      if (traffic.pieces == 0) continue;
      const Route route = route_of(rank, traffic.peer);
      const Time time = arrival(rank, traffic, route, [&](Bytes size, std::int64_t count) {
        if (route.is_local || route.is_relayed) {
          on_nvlink += network_.nvlink_occupancy(size) * count;
          least_nvlink_trip = std::min(least_nvlink_trip, route.latency + route.reply);
        }
        if (route.is_local) return;
        const Bytes framed = network_.framed(size);
        outgoing[route.is_relayed ? layout_.on_rail_of(rank, traffic.peer) : rank].add(
            size, framed, count, route.latency + route.reply);
        incoming_[traffic.peer].add(size, framed, count, route.latency);
      });
      alone = std::max(alone, time + route.reply);
      if (!spec.synchronizes()) add_wait(rank, traffic.peer, time);
    }
    if (least_nvlink_trip != kNever) alone = std::max(alone, on_nvlink + least_nvlink_trip);
    for (const auto& [owner, turns] : outgoing) {
      alone = std::max(alone, turns.time(network_, layout_.host(owner), procedure_.pace()));
      members_[owner].sent += turns.framed;
    }
    add_wait(rank, rank, alone);
    // Every sum needs this rank's part, all of which has to leave by its NIC if it has no other
    // way.
    const bool sends_all = spec.operation == Operation::all_reduce && least_nvlink_trip == kNever &&
                           procedure_.chosen_settings().hop_share == 1;
    const Time leaving = sends_all ? network_.occupancy(own, spec.size) : Time{};
    members_[rank].to_all = procedure_.launch() + std::max(leaving - network_.overlap(own), Time{});
  }

  void add_wait(Rank origin, Rank rank, Time after_launch) {
    const Time time = procedure_.launch() + after_launch;
    if (origin == rank) {
      members_[rank].alone = std::max(members_[rank].alone, time);
    } else if (std::ranges::binary_search(senders_, origin) &&
               std::ranges::binary_search(senders_, rank)) {
      members_[origin].holds_up.push_back({rank, time});
      ++members_[rank].waits;
    }
  }

  const Procedure& procedure_;
  const Layout& layout_;
  const IdealNetwork& network_;
  const std::vector<Rank>& senders_;
  std::vector<MemberBound> members_;
  std::vector<NicTurns> incoming_;
};

}  // namespace

std::vector<MemberBound> bound_collective(const Procedure& procedure, const IdealNetwork& network,
                                          const std::vector<Rank>& senders) {
  return BoundBuilder(procedure, network, senders).build();
}

}  // namespace weft
