#include "studies/replay/placement.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "scenario/fleet.hpp"
#include "settings/quantity_text.hpp"
#include "studies/replay/log_settings.hpp"
#include "topology/builders.hpp"
#include "workload/program.hpp"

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

class RankPlacer {
 public:
  RankPlacer(const NcclRun& run, const Scenario& fabric, Trays trays)
      : run_(run),
        fabric_(fabric.graph),
        stated_(fabric.settings["topology"]),
        wiring_(wiring_of(fabric.graph)),
        gpu_(wiring_.servers.gpu != nullptr ? wiring_.servers.gpu : gpu_called(run.gpu)),
        trays_(trays) {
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
    placement_.guesses_nvlink = gpu_ == nullptr && !stated_["nvlink"]["rate"].given() &&
                                !logged_.empty() && logged_.size() < run_.ranks.size();
    if (is_rewired_ || trays_ == Trays::apart || !shares_nvlink_as_logged()) regroup();
    if (placement_.changes.empty()) name_the_gpu();
    widen_the_bus();
    return std::move(placement_);
  }

 private:
  void note(std::string text) { placement_.notes.push_back(std::move(text)); }

  bool has_racks() const {
    return trays_ == Trays::joined &&
           ((gpu_ != nullptr && gpu_->per_rack > 0) || stated_["nvlink"]["domain"].given());
  }

  /// For servers of so many GPUs. The fabric's own stands if it is stated, or spans several.
  std::uint32_t domain_for(std::uint32_t gpus) const {
    if (!has_racks()) return gpus;
    const bool is_stated = stated_["nvlink"]["domain"].given() || gpu_->per_rack == 0;
    return std::max((is_stated ? wiring_.servers.domain : gpu_->per_rack) / gpus, 1U) * gpus;
  }

  void note_gpu(std::uint32_t gpus, std::uint32_t domain) {
    if (gpu_ == nullptr || fabric_.servers().gpu != nullptr) return;
    note(fmt::format(
        "The GPUs are {}, as the log says.{}", gpu_->name,
        domain > gpus && !stated_["nvlink"]["domain"].given()
            ? fmt::format(
                  " Each {} are taken to share NVLink, which topology.nvlink.domain changes.",
                  domain)
            : ""));
  }

  /// The fabric keeps its servers, which a GPU's own defaults would otherwise change.
  void name_the_gpu() {
    if (gpu_ == nullptr || fabric_.servers().gpu != nullptr) return;
    const std::uint32_t gpus = fabric_.servers().gpus;
    const bool is_one_tray = logged_.empty() || logged_[0].members.size() >= gpus;
    const std::uint32_t domain =
        is_one_tray || stated_["nvlink"]["domain"].given() ? domain_for(gpus) : gpus;
    placement_.changes = {{"topology.gpu", std::string(gpu_->name)},
                          {"topology.gpus_per_server", gpus},
                          {"topology.nvlink.domain", domain}};
    note_gpu(gpus, domain);
  }

  /// A GPU's usual PCIe would excuse a cluster that does not fill the links it was given.
  void widen_the_bus() {
    if (gpu_ == nullptr || fabric_.servers().gpu != nullptr || stated_["pcie"].given()) return;
    Rate fastest = gpu_->pcie;
    for (HostId host = 0; host < fabric_.hosts(); ++host) {
      fastest = std::max(fastest, fabric_.total_rate(host));
    }
    if (fastest > gpu_->pcie) placement_.changes.emplace_back("topology.pcie", fastest);
  }

  void place_on(std::vector<HostId> hosts, const Where& where) {
    if (hosts.size() < run_.ranks.size()) {
      refuse(where,
             "the run has {} ranks, but there are only {}; give each rank a host of its own, and "
             "set topology.nics_per_server if GPUs share NICs",
             run_.ranks.size(), count_of(hosts.size(), "host"));
    }
    if (!run_.ranks.empty()) hosts.resize(run_.ranks.size());
    placement_.hosts = std::move(hosts);
  }

  /// A GPU takes the adapter of its own number, where the server has one for each. Runs of GPUs
  /// share them where it has fewer.
  void seat(const Machine& logged, const Machine& machine) {
    const std::size_t sharing =
        std::max<std::size_t>(logged.members.size() / machine.members.size(), 1);
    is_rewired_ = is_rewired_ || sharing > 1;
    std::set<std::uint32_t> devices;
    for (const std::uint32_t rank : logged.members) devices.insert(run_.ranks[rank].device);
    const bool by_device =
        devices.size() == logged.members.size() && *devices.rbegin() < machine.members.size();
    placement_.hosts.resize(run_.ranks.size());
    for (std::size_t index = 0; index < logged.members.size(); ++index) {
      const std::uint32_t rank = logged.members[index];
      placement_.hosts[rank] =
          machine.members[by_device ? run_.ranks[rank].device : index / sharing];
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
    is_rewired_ = true;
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
      const std::size_t nics = hosts.size() > 1 ? hosts.size() : fabric_.ports(hosts[0]).size();
      const bool can_share = is_even() && logged.members.size() % nics == 0;
      if (fabric_.planes() > 1 || (nics < logged.members.size() && !can_share)) {
        refuse(
            run_.where,
            "{} runs {} ranks, which cannot share its {} in the fabric evenly; check its cabling, "
            "or place the ranks with --hosts",
            printable(logged.name), logged.members.size(), count_of(nics, "NIC"));
      }
      if (hosts.size() < nics) split_into_adapters(hosts[0]);
    }
    machines = fabric_machines(wiring_);
    for (const Machine& logged : logged_) seat(logged, *find_machine(machines, logged.name));
    note("The ranks are on the servers that the log names.");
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

  bool is_even() const {
    return std::ranges::all_of(logged_, [this](const Machine& logged) {
      return logged.members.size() == logged_[0].members.size();
    });
  }

  /// The log's servers are apart on NVLink too, unless they are the trays of a rack.
  bool shares_nvlink_as_logged() const {
    std::set<std::uint32_t> used;
    for (const Machine& logged : logged_) {
      const HostId first = placement_.hosts[logged.members[0]];
      const auto is_there = [&](std::uint32_t rank) {
        return wiring_.servers.share_nvlink(first, placement_.hosts[rank]);
      };
      const bool is_apart = used.insert(wiring_.servers.domain_of(first)).second;
      if (!(is_apart || has_racks()) || !std::ranges::all_of(logged.members, is_there)) {
        return false;
      }
    }
    return true;
  }

  /// Servers are runs of hosts, so the ranks' NICs move to the front, server by server.
  void regroup() {
    if (logged_.empty()) return;
    if (wiring_.planes > 1 || (!is_even() && !is_rewired_)) {
      return note(
          "The fabric's servers are not the log's, so NVLink does not join the ranks as it did "
          "there.");
    }
    const auto gpus = static_cast<std::uint32_t>(is_even() ? logged_[0].members.size() : 1);
    const std::vector<HostId> nics = nics_in_use();
    const auto sharing = static_cast<std::uint32_t>(run_.ranks.size() / nics.size());
    const std::uint32_t domain = domain_for(gpus);
    rewire(nics, sharing);
    wiring_.servers = {.gpus = gpus, .domain = domain, .gpus_per_nic = sharing};
    Value topology = custom_topology_keys(wiring_);
    // Keys that are left out would keep the fabric's own values.
    topology.edit("overrides").edit_items();
    if (!topology["uplink"].given()) topology.edit("uplink") = topology["link"];
    placement_.changes = {{"topology", topology}, {"topology.gpus_per_server", gpus}};
    if (gpus > 1 || gpu_ != nullptr || has_servers(fabric_.servers())) {
      placement_.changes =
          placement_.changes +
          Changes{{"topology.nics_per_server", gpus / sharing}, {"topology.nvlink.domain", domain}};
    }
    if (gpu_ != nullptr) placement_.changes.emplace_back("topology.gpu", std::string(gpu_->name));
    if (stated_["pcie"].given()) placement_.changes.emplace_back("topology.pcie", stated_["pcie"]);
    for (const char* key : {"rate", "delay"}) {
      if (!stated_["nvlink"][key].given()) continue;
      placement_.changes.emplace_back(fmt::format("topology.nvlink.{}", key),
                                      stated_["nvlink"][key]);
    }
    note(gpus == 1 ? "Each rank has a server of its own."
                   : fmt::format("As in the log, {} GPUs share a server, with {}.", gpus,
                                 count_of(gpus / sharing, "NIC")));
    note_gpu(gpus, domain);
  }

  /// Server by server. All servers have as many.
  std::vector<HostId> nics_in_use() const {
    std::vector<HostId> nics;
    std::set<HostId> seen;
    std::set<std::size_t> sharings;
    for (const Machine& logged : logged_) {
      const std::size_t before = nics.size();
      for (const std::uint32_t rank : logged.members) {
        const HostId nic = wiring_.servers.nic_of(placement_.hosts[rank]);
        if (seen.insert(nic).second) nics.push_back(nic);
      }
      const std::size_t own = nics.size() - before;
      sharings.insert(own > 0 && logged.members.size() % own == 0 ? logged.members.size() / own
                                                                  : 0);
    }
    if (sharings.size() > 1 || sharings.contains(0) || (!is_even() && !sharings.contains(1))) {
      refuse(run_.where,
             "the run's servers do not share their NICs alike in the fabric; check its cabling, or "
             "place the ranks with --hosts");
    }
    return nics;
  }

  /// Each NIC is followed by the GPUs that share it, which have no links.
  void rewire(std::vector<HostId> nics, std::uint32_t sharing) {
    const std::set<HostId> taken(nics.begin(), nics.end());
    for (HostId host = 0; host < wiring_.hosts; host += wiring_.servers.gpus_per_nic) {
      if (!taken.contains(host)) nics.push_back(host);
    }
    std::vector<NodeId> id_of(wiring_.hosts + wiring_.switch_names.size());
    std::vector<std::string> names;
    for (const HostId nic : nics) {
      id_of[nic] = static_cast<NodeId>(names.size());
      names.push_back(wiring_.host_names[nic]);
      for (std::uint32_t gpu = 1; gpu < sharing; ++gpu) {
        names.push_back(fmt::format("{}+{}", wiring_.host_names[nic], gpu));
      }
    }
    std::iota(id_of.begin() + wiring_.hosts, id_of.end(), static_cast<NodeId>(names.size()));
    for (Link& link : wiring_.links) link = {id_of[link.a], id_of[link.b], link.cable};
    wiring_.hosts = static_cast<std::uint32_t>(names.size());
    wiring_.host_names = std::move(names);
    HostId next = 0;
    for (const Machine& logged : logged_) {
      for (const std::uint32_t rank : logged.members) placement_.hosts[rank] = next++;
    }
  }

  const NcclRun& run_;
  const Graph& fabric_;
  const Value& stated_;  ///< the fabric's `topology`
  Wiring wiring_;
  const Gpu* gpu_;
  Trays trays_;
  Machines logged_;
  bool is_rewired_ = false;  ///< the fabric's hosts are not the run's GPUs
  RankPlacement placement_;
};

}  // namespace

RankPlacement place_ranks(const NcclRun& run, const Scenario& fabric, const Value& hosts,
                          Trays trays) {
  return RankPlacer(run, fabric, trays).place(hosts);
}

}  // namespace weft
