#include "studies/replay/placement.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "scenario/fleet.hpp"
#include "settings/quantity_text.hpp"
#include "topology/builders.hpp"

namespace weft {
namespace {

/// A server of the log with its ranks, or one of the fabric with its hosts.
struct Machine {
  std::string name;
  std::vector<std::uint32_t> members;
};
using Machines = std::vector<Machine>;

Machines gather_machines(const std::vector<std::string>& names) {
  Machines machines;
  std::map<std::string, std::size_t> known;
  for (std::uint32_t member = 0; member < names.size(); ++member) {
    const auto [entry, added] = known.emplace(names[member], machines.size());
    if (added) machines.push_back({names[member], {}});
    machines[entry->second].members.push_back(member);
  }
  return machines;
}

/// An imported host is called `server/adapter`.
Machines fabric_machines(const Wiring& wiring) {
  std::vector<std::string> names;
  for (HostId host = 0; host < wiring.hosts; ++host) {
    const std::string name = node_name(wiring, host);
    const bool is_adapter = name.find('/') != std::string::npos;
    names.push_back(is_adapter ? name.substr(0, name.find('/'))
                               : node_name(wiring, host - host % wiring.servers.gpus));
  }
  return gather_machines(names);
}

/// Either side may have its domain behind the name, but the very name comes first.
const Machine* find_machine(const Machines& machines, const std::string& name) {
  const auto exact = std::ranges::find(machines, name, &Machine::name);
  if (exact != machines.end()) return &*exact;
  const auto is_short_for = [](const std::string& brief, const std::string& full) {
    return same_name(brief, full) || same_name(brief, full.substr(0, full.find('.')));
  };
  const auto found = std::ranges::find_if(machines, [&](const Machine& machine) {
    return is_short_for(name, machine.name) || is_short_for(machine.name, name);
  });
  return found == machines.end() ? nullptr : &*found;
}

Wiring wiring_of(const Graph& graph) {
  Wiring wiring{graph.hosts(), {}, {}, graph.links(), graph.planes(), graph.servers()};
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    (graph.is_host(node) ? wiring.host_names : wiring.switch_names).push_back(graph.name(node));
  }
  return wiring;
}

/// What NCCL expects of one GPU's NVLinks together, in each direction.
Rate nvlink_of(const std::string& gpu) {
  const auto is = [&gpu](const char* model) { return gpu.find(model) != std::string::npos; };
  if (is("A100") || is("A800")) return 1920_Gbps;
  return is("B200") || is("B300") ? 5760_Gbps : 2960_Gbps;
}

class RankPlacer {
 public:
  RankPlacer(const NcclRun& run, const Graph& fabric)
      : run_(run), fabric_(fabric), wiring_(wiring_of(fabric)) {
    std::vector<std::string> names;
    for (const NcclRun::Rank& rank : run.ranks) names.push_back(rank.server);
    logged_ = gather_machines(names);
  }

  RankPlacement place(const Value& hosts) && {
    if (hosts.given()) {
      place_on(select_hosts(fabric_, hosts, "--hosts"), hosts.where());
    } else if (run_.ranks.empty()) {
      refuse(run_.where,
             "this run has no \"# Rank\" lines, so its ranks are unknown; list them, like --hosts "
             "0-15");
    } else if (!place_by_name()) {
      place_in_order();
    }
    placement_.servers = logged_.empty() ? placement_.hosts.size() : logged_.size();
    if (logged_.size() == 1) {
      note("All ranks share one server, so this measures its NVLink or PCIe, and not the fabric.");
    }
    if (is_split_ || !shares_servers_as_logged()) regroup();
    return std::move(placement_);
  }

 private:
  void note(std::string text) { placement_.notes.push_back(std::move(text)); }

  void place_on(std::vector<HostId> hosts, const Where& where) {
    if (hosts.size() < run_.ranks.size()) {
      refuse(where, "the run has {} ranks, but there are only {}; give each rank a host of its own",
             run_.ranks.size(), count_of(hosts.size(), "host"));
    }
    if (!run_.ranks.empty()) hosts.resize(run_.ranks.size());
    placement_.hosts = std::move(hosts);
  }

  /// A GPU takes the adapter of its own number, where the server has one for each.
  void seat(const Machine& logged, const Machine& machine) {
    std::set<std::uint32_t> devices;
    for (const std::uint32_t rank : logged.members) devices.insert(run_.ranks[rank].device);
    const bool by_device =
        devices.size() == logged.members.size() && *devices.rbegin() < machine.members.size();
    placement_.hosts.resize(run_.ranks.size());
    for (std::size_t index = 0; index < logged.members.size(); ++index) {
      const std::uint32_t rank = logged.members[index];
      placement_.hosts[rank] = machine.members[by_device ? run_.ranks[rank].device : index];
    }
  }

  /// Ethernet cabling shows a server as one host with many links. Each becomes a host of its own.
  void split_into_adapters(HostId host) {
    const std::string name = wiring_.host_names[host];
    const NodeId first_switch = wiring_.hosts;
    const auto added = static_cast<NodeId>(fabric_.ports(host).size() - 1);
    NodeId adapter = 0;
    for (Link& link : wiring_.links) {
      for (NodeId* end : {&link.a, &link.b}) {
        if (*end >= first_switch) {
          *end += added;
        } else if (*end == host && adapter++ > 0) {
          *end = wiring_.hosts++;
          wiring_.host_names.push_back(fmt::format("{}/{}", name, adapter - 1));
        }
      }
    }
    wiring_.host_names[host] = name + "/0";
    is_split_ = true;
  }

  bool place_by_name() {
    Machines machines = fabric_machines(wiring_);
    std::vector<std::string> unknown;
    for (const Machine& logged : logged_) {
      if (find_machine(machines, logged.name) == nullptr) unknown.push_back(logged.name);
    }
    if (!unknown.empty() && unknown.size() < logged_.size()) {
      refuse(run_.where,
             "the fabric has some of this run's servers, but not {}; check its cabling, or place "
             "the ranks with --hosts",
             printable(some_of(unknown)));
    }
    if (!unknown.empty()) return false;
    for (const Machine& logged : logged_) {
      const std::vector<HostId>& hosts = find_machine(machines, logged.name)->members;
      if (hosts.size() >= logged.members.size()) continue;
      if (hosts.size() > 1 || fabric_.ports(hosts[0]).size() < logged.members.size() ||
          fabric_.planes() > 1) {
        refuse(
            run_.where,
            "{} runs {} ranks, but has fewer NICs in the fabric, and weft gives each GPU its own; "
            "check its cabling, or place the ranks with --hosts",
            printable(logged.name), logged.members.size());
      }
      split_into_adapters(hosts[0]);
    }
    machines = fabric_machines(wiring_);
    for (const Machine& logged : logged_) seat(logged, *find_machine(machines, logged.name));
    note(fmt::format("The ranks are on the servers that the log names{}.",
                     is_split_ ? ", each with one of its links" : ""));
    return true;
  }

  void place_in_order() {
    const Machines machines = fabric_machines(wiring_);
    auto next = machines.begin();
    std::size_t seated = 0;
    for (; seated < logged_.size(); ++seated) {
      const Machine& logged = logged_[seated];
      next = std::find_if(next, machines.end(), [&logged](const Machine& machine) {
        return machine.members.size() >= logged.members.size();
      });
      if (next == machines.end()) break;
      seat(logged, *next++);
    }
    if (seated < logged_.size()) place_on(select_hosts(fabric_, {}, ""), run_.where);
    std::vector<std::string> names;
    for (const HostId host : placement_.hosts) names.push_back(fabric_.name(host));
    note(
        fmt::format("The fabric has none of the log's server names, so the ranks are on {}. "
                    "--hosts places them.",
                    some_of(names, 3)));
  }

  bool shares_servers_as_logged() const {
    std::set<std::uint32_t> used;
    for (const Machine& logged : logged_) {
      const std::uint32_t server = wiring_.servers.server_of(placement_.hosts[logged.members[0]]);
      const auto is_there = [&](std::uint32_t rank) {
        return wiring_.servers.server_of(placement_.hosts[rank]) == server;
      };
      if (!used.insert(server).second || !std::ranges::all_of(logged.members, is_there)) {
        return false;
      }
    }
    return true;
  }

  /// Servers are runs of hosts, so the ranks' hosts move to the front, server by server.
  void regroup() {
    const std::size_t gpus = logged_[0].members.size();
    const bool is_even = std::ranges::all_of(
        logged_, [gpus](const Machine& logged) { return logged.members.size() == gpus; });
    if (wiring_.planes > 1 || (!is_even && !is_split_)) {
      return note(
          "The fabric's servers are not the log's, so NVLink does not join the ranks as it did "
          "there.");
    }
    std::vector<HostId> order;
    for (const Machine& logged : logged_) {
      for (const std::uint32_t rank : logged.members) order.push_back(placement_.hosts[rank]);
    }
    const std::set<HostId> taken(order.begin(), order.end());
    for (HostId host = 0; host < wiring_.hosts; ++host) {
      if (!taken.contains(host)) order.push_back(host);
    }
    renumber(order);
    const bool has_nvlink = wiring_.servers.gpus > 1;
    wiring_.servers.gpus = is_even ? static_cast<std::uint32_t>(gpus) : 1;
    if (!has_nvlink) wiring_.servers.nvlink_rate = nvlink_of(run_.gpu);
    note(wiring_.servers.gpus == 1
             ? "No NVLink joins the ranks."
             : fmt::format(
                   "As in the log, {} GPUs share a server. NVLink of {} is assumed to join them.",
                   gpus, to_text(wiring_.servers.nvlink_rate)));
    // Keys that are left out would keep the fabric's own values.
    Value topology = custom_topology_keys(wiring_);
    topology.edit("overrides").edit_items();
    topology.edit("gpus_per_server") = Value(std::int64_t{wiring_.servers.gpus});
    if (!topology["uplink"].given()) topology.edit("uplink") = topology["link"];
    placement_.changes.emplace_back("topology", topology);
  }

  void renumber(const std::vector<HostId>& order) {
    std::vector<NodeId> id_of(wiring_.hosts + wiring_.switch_names.size());
    std::iota(id_of.begin(), id_of.end(), 0);
    const std::vector<std::string> names = wiring_.host_names;
    for (HostId host = 0; host < order.size(); ++host) {
      id_of[order[host]] = host;
      wiring_.host_names[host] = names[order[host]];
    }
    for (Link& link : wiring_.links) link = {id_of[link.a], id_of[link.b], link.cable};
    for (HostId& host : placement_.hosts) host = id_of[host];
  }

  const NcclRun& run_;
  const Graph& fabric_;
  Wiring wiring_;
  Machines logged_;
  bool is_split_ = false;
  RankPlacement placement_;
};

}  // namespace

RankPlacement place_ranks(const NcclRun& run, const Graph& fabric, const Value& hosts) {
  return RankPlacer(run, fabric).place(hosts);
}

}  // namespace weft
