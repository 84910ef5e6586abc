#include "runtime/ideal.hpp"
#include "scenario/link_buffers.hpp"

#include <algorithm>

namespace weft {

EmptyFabric::EmptyFabric(const Scenario& scenario, const PathCosts& costs, const Job& job)
    : scenario_(scenario),
      costs_(costs),
      queue_pairs_(job.queue_pairs),
      datagrams_(job.datagrams),
      framing_{0_B, Bytes::max()},
      least_mtu_(Bytes::max()),
      largest_frame_(scenario.largest_frame) {
  for (const HostId host : job.workload->hosts()) {
    const Framing& own = scenario.nic_config(job, host).framing;
    framing_ = {std::max(framing_.mtu, own.mtu), std::min(framing_.header, own.header)};
    least_mtu_ = std::min(least_mtu_, own.mtu);
  }
}

Time EmptyFabric::overlap(HostId host) const {
  return on_links(host, largest_frame_ * links(host)) + 1_ps;
}

Time EmptyFabric::nvlink_occupancy(Bytes size) const {
  return size == 0_B ? Time{} : wire_time(size, servers().nvlink_rate);
}

/// Each burst pays a round trip of its own.
Time EmptyFabric::connection(HostId from, HostId to, Bytes size, std::int64_t bursts) const {
  const Time sending = over_nvlink(from, to) ? nvlink_occupancy(size)
                                             : occupancy(from, size) - overlap(from) * bursts;
  return completion(from, to, 0_B) * bursts + std::max(sending, Time{});
}

/// The last packet needs its whole path after the others have left, and so does the last full one.
Time EmptyFabric::one_way(HostId from, HostId to, Bytes size) const {
  if (over_nvlink(from, to)) return servers().nvlink_delay + nvlink_occupancy(size);
  if (datagrams_) {  // a slow bus leaves its gap after a packet, so the last one does not wait
    const Time spared = scenario_.graph.bus_share(nic_of(from)) < 1 ? overlap(from) : Time{};
    return std::max(occupancy(from, size) - spared, 1_ps);
  }
  const PathCost path = *costs_.between(nic_of(from), nic_of(to));
  const auto ending_with = [&](Bytes wire_bytes, Bytes last_frame) {
    const auto queued = [&](HostId host) {
      return on_links(host,
                      std::max(wire_bytes - last_frame - largest_frame_ * (links(host) - 1), 0_B));
    };
    return std::max(queued(from), queued(to)) + path.of(last_frame) + pipelines(from, to);
  };
  const bool packets_known = queue_pairs_ == 1 && least_mtu_ == framing_.mtu;
  if (!packets_known) {
    return ending_with(framing_.on_wire(size) - std::min(size, framing_.mtu), framing_.header);
  }
  const Bytes in_full_packets = framing_.mtu * (framing_.packets(size) - 1);
  const Time all = ending_with(framing_.on_wire(size), size - in_full_packets + framing_.header);
  return in_full_packets == 0_B
             ? all
             : std::max(all, ending_with(framing_.on_wire(in_full_packets), framing_.frame()));
}

Time EmptyFabric::reply(HostId from, HostId to) const {
  if (over_nvlink(from, to)) return servers().nvlink_delay;
  if (datagrams_) return {};
  return costs_.between(nic_of(to), nic_of(from))->of(framing_.ack()) + pipelines(from, to);
}

PathCosts make_path_costs(const Scenario& scenario) {
  std::vector<PathCosts::Pipeline> pipelines;
  for (NodeId node = scenario.graph.hosts(); node < scenario.graph.nodes(); ++node) {
    pipelines.push_back({scenario.switch_config(node).latency, cut_through_rate(scenario, node)});
  }
  return {scenario.graph, std::move(pipelines)};
}

}  // namespace weft
