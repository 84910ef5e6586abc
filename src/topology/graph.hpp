// The hosts, switches and links of a fabric.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/ids.hpp"
#include "core/servers.hpp"
#include "core/units.hpp"

namespace weft {

struct Cable {
  Rate rate;
  Time delay;
};

struct Link {
  NodeId a = 0;
  NodeId b = 0;
  Cable cable;
};
using LinkId = std::uint32_t;

/// What a topology's builder lists. Switches are numbered after the hosts.
struct Wiring {
  std::uint32_t hosts = 0;
  std::vector<std::string> host_names;  ///< empty where they are host0, host1, ...
  std::vector<std::string> switch_names;
  std::vector<Link> links;
  std::uint32_t planes = 1;  ///< equal runs of the switches
  Servers servers = {};
};

/// Hosts, switches and the cables between them. A node's ports are in the order of its links.
/// Copies are cheap, as they share all of it.
class Graph {
 public:
  struct End {
    NodeId peer = 0;
    LinkId link = 0;
    PortId peer_port = 0;
  };

  Graph() : Graph(Wiring{}) {}
  explicit Graph(Wiring wiring);

  std::uint32_t hosts() const { return data_->wiring.hosts; }
  std::uint32_t switches() const {
    return static_cast<std::uint32_t>(data_->wiring.switch_names.size());
  }
  std::uint32_t nodes() const { return hosts() + switches(); }
  std::uint32_t planes() const { return data_->wiring.planes; }
  const Servers& servers() const { return data_->wiring.servers; }
  bool is_host(NodeId node) const { return node < hosts(); }

  const std::vector<Link>& links() const { return data_->wiring.links; }
  const Cable& cable(const End& end) const { return data_->wiring.links[end.link].cable; }
  void set_cable(LinkId link, Cable cable);
  std::span<const End> ports(NodeId node) const {
    return {data_->ends.data() + data_->first_end[node],
            data_->ends.data() + data_->first_end[node + 1]};
  }
  std::vector<LinkId> links_between(NodeId a, NodeId b) const;
  PortId port_of(NodeId node, LinkId link) const;
  /// Each node's hops from the nearest host.
  std::vector<int> heights() const;
  /// The sum over a node's links, which for a host are those of its NIC.
  Rate total_rate(NodeId node) const;
  /// The same, as far as the host's bus allows.
  Rate host_rate(HostId host) const { return std::min(total_rate(host), servers().pcie); }
  /// The share of its links' rate that the host's bus carries.
  double bus_share(HostId host) const {
    return servers().pcie < total_rate(host) ? servers().pcie / total_rate(host) : 1;
  }
  /// The links of a host's NIC, which it may share.
  std::span<const End> nic_ports(HostId host) const { return ports(servers().nic_of(host)); }

  std::string name(NodeId node) const;
  /// Letter case matters only where two names differ in nothing else.
  std::optional<NodeId> find(const std::string& name) const;
  /// Words to follow "unknown name".
  std::string suggest_name(const std::string& wrong) const;

 private:
  struct Data {
    Wiring wiring;
    std::vector<std::uint32_t> first_end;
    std::vector<End> ends;
    std::unordered_multimap<std::string, NodeId> named;
  };

  std::shared_ptr<Data> data_;
};

/// 7 for "host7".
std::optional<std::int64_t> host_number(const std::string& name);

}  // namespace weft
