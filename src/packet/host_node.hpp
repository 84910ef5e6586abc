// A host as the packet engine sees it: a NIC, with the runtime's host behind the seam.
#pragma once

#include "packet/nic/nic.hpp"
#include "runtime/host.hpp"

namespace weft {

using LaneOfPriority = std::array<Lane, kPriorities>;

/// Commands reach a host through its inbox, like packets.
Packet command_packet(const Command& command);

class HostNode final : public Node, private NicClient, private Endpoint {
 public:
  HostNode(HostId id, const Graph& graph, std::span<const PortSetup> ports, std::size_t lanes,
           const LaneOfPriority& lane_of_priority, const Directory& directory, HostStats& stats,
           Context& context)
      : nic_(id, ports, graph.bus_share(id), lanes, directory, *this, context),
        context_(context),
        lane_of_priority_(lane_of_priority),
        host_(id, graph, *this, stats) {}

  Time run(std::span<Packet* const> arrivals, Time until) override;
  void set_condition(Time now, PortId port, const PortCondition& condition) override;

  Nic& nic() { return nic_; }
  const Nic& nic() const { return nic_; }
  Host& runtime() { return host_; }
  const Host& runtime() const { return host_; }

 private:
  Time now() const override { return nic_.now(); }
  void set_alarm(Time at) override { alarm_ = at; }
  std::uint32_t connect(const ConnectionId& id, int priority) override;
  void post(std::uint32_t connection, Bytes size, std::vector<std::byte> payload) override;
  ConnectionProgress progress(std::uint32_t connection) const override;
  void carry(HostId peer, PortId lane, Time at, NvlinkMessage message) override;

  void on_message_sent(std::uint32_t connection) override { host_.on_sent(connection); }
  void on_message_received(const ConnectionId& id, std::vector<std::byte> payload) override;
  void on_failure(std::uint32_t connection, const std::string& why) override;
  ArrivalStatistics& statistics(JobId job) override { return host_.stats().jobs[job].arrivals; }

  void advance(Time time);
  void ring_alarms_until(Time time);
  void receive_from_server(const Packet& packet);

  Time alarm_ = kNever;
  Nic nic_;
  Context& context_;
  LaneOfPriority lane_of_priority_;
  Host host_;
};

}  // namespace weft
