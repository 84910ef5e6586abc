// Applies the switches' port settings to the cable plan.
#include <algorithm>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/cabling/roles.hpp"
#include "import/switch_config/switch_import.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

using Role = CablePlan::Role;

constexpr std::size_t kAssumedPorts = 8;

/// A template in which every port is down says nothing of which are used.
bool is_template(const SwitchProfile& profile) {
  return std::ranges::all_of(profile.ports, [](const auto& entry) { return entry.second.is_down; });
}

std::size_t node_of(const SwitchProfile& profile, CablePlan& plan) {
  return plan.node(profile.name.empty() ? "leaf0" : profile.name, Role::forwarder);
}

std::vector<std::string> free_ports(const SwitchProfile& profile) {
  std::vector<std::string> names;
  for (const auto& [name, port] : profile.ports) {
    if ((!port.is_down || is_template(profile)) && port.peer.empty()) names.push_back(name);
  }
  std::ranges::sort(names, natural_less);
  return names;
}

void cable_neighbours(const std::vector<SwitchProfile>& profiles, CablePlan& plan, Draft& draft) {
  std::set<std::pair<std::size_t, std::size_t>> listed;
  for (const SwitchProfile& profile : profiles) {
    for (const auto& [name, port] : profile.ports) {
      if (port.peer.empty()) continue;
      const std::size_t near = node_of(profile, plan);
      const std::size_t far = plan.node(port.peer, port.peer_role);
      // A switch may know its neighbour's port by an alias, so the first file's word is kept.
      if (near != far && listed.contains({far, near})) continue;
      listed.emplace(near, far);
      plan.connect({{near, name}, {far, port.peer_port}, port.where}, draft);
    }
  }
}

void cable_assumed_fabric(const std::vector<SwitchProfile>& profiles, CablePlan& plan,
                          Draft& draft) {
  std::vector<const SwitchProfile*> leaves;
  std::vector<std::size_t> spines;
  for (const SwitchProfile& profile : profiles) {
    const bool is_spine =
        is_named_spine(profile.name) && (!leaves.empty() || &profile != &profiles.back());
    is_spine ? spines.push_back(node_of(profile, plan)) : leaves.push_back(&profile);
  }
  if (leaves.size() > 1 && spines.empty()) {
    spines.push_back(plan.node("assumed-spine", Role::forwarder));
  }
  std::size_t hosts = 0;
  for (const SwitchProfile* leaf : leaves) {
    std::vector<std::string> ports = free_ports(*leaf);
    if (!spines.empty() || ports.size() < 2) ports.resize(kAssumedPorts);
    const std::size_t node = node_of(*leaf, plan);
    for (const std::string& port : ports) {
      plan.wires.push_back(
          {{plan.node(fmt::format("host{}", hosts++), Role::host), ""}, {node, port}});
    }
    for (std::size_t uplink = 0; !spines.empty() && uplink < std::max(kAssumedPorts, spines.size());
         ++uplink) {
      plan.wires.push_back({{node, ""}, {spines[uplink % spines.size()], ""}});
    }
  }
  draft.note(
      "No cabling was given, so {} assumed. Import a cabling file too for the real one.",
      spines.empty()
          ? fmt::format("one switch with a host on each of {} ports is", hosts)
          : fmt::format("leaves with {0} hosts each, and {0} uplinks or one to each spine, are",
                        kAssumedPorts));
}

class PortApplier {
 public:
  PortApplier(const std::vector<SwitchProfile>& profiles, CablePlan& plan, Draft& draft)
      : plan_(plan), draft_(draft) {
    for (const SwitchProfile& profile : profiles) {
      if (profile.name.empty()) unnamed_ = &profile;
      if (const auto node = plan.find(profile.name); node && !profile.name.empty()) {
        named_[*node] = &profile;
      }
    }
  }

  void apply() {
    std::vector<CablePlan::Wire> live;
    for (CablePlan::Wire& wire : plan_.wires) {
      if (apply_end(wire, wire.a, wire.b) && apply_end(wire, wire.b, wire.a)) live.push_back(wire);
    }
    if (live.empty()) {
      refuse(plan_.wires[0].where,
             "the switches' files shut down every cabled port; check that they belong to this "
             "cabling");
    }
    plan_.wires = std::move(live);
    if (!unlisted_.empty()) {
      draft_.note("Cabled but not in their switch's file, and so taken to be up: {}.",
                  some_of(unlisted_));
    }
    if (!shut_.empty()) draft_.warn("cabled but shut down, and so left out: {}", some_of(shut_));
    if (!mismatched_.empty()) {
      draft_.warn("speeds disagree, and the lower is taken: {}", some_of(mismatched_));
    }
    if (!miscabled_.empty()) {
      draft_.warn("the cabling, which is followed, and DEVICE_NEIGHBOR disagree: {}",
                  some_of(miscabled_));
    }
    fit_mtu();
  }

 private:
  /// False if the port is shut down.
  bool apply_end(CablePlan::Wire& wire, const CablePlan::End& near, const CablePlan::End& far) {
    const SwitchProfile* profile = named_.contains(near.node) ? named_.at(near.node) : unnamed_;
    if (profile == nullptr || plan_.nodes[near.node].role != Role::forwarder) return true;
    const auto found = profile->ports.find(lower_case(near.port));
    if (found == profile->ports.end()) {
      if (!profile->ports.empty() && !near.port.empty() && !is_management_port(near.port)) {
        unlisted_.push_back(plan_.describe(near));
      }
      return true;
    }
    const SwitchProfile::Port& port = found->second;
    if (port.is_down && !is_template(*profile)) {
      shut_.push_back(plan_.describe(near));
      return false;
    }
    if (port.rate && wire.rate && *port.rate != *wire.rate) {
      mismatched_.push_back(fmt::format("{} has {} against {} for {}", plan_.describe(near),
                                        to_text(*port.rate), to_text(*wire.rate),
                                        plan_.describe(far)));
    }
    if (port.rate) wire.rate = std::min(*port.rate, wire.rate.value_or(*port.rate));
    if (!wire.delay) wire.delay = port.delay;
    if (!port.peer.empty() && !profile->name.empty() && plan_.find(port.peer) != far.node) {
      miscabled_.push_back(fmt::format("{} leads to {} and not {}", plan_.describe(near),
                                       plan_.nodes[far.node].name, port.peer));
    }
    if (port.mtu && *port.mtu < least_mtu_ && plan_.nodes[far.node].role != Role::management) {
      least_mtu_ = *port.mtu;
      narrowest_ = plan_.describe(near);
    }
    return true;
  }

  /// RoCE's payloads are powers of two, and its IP, UDP and transport headers come on top.
  void fit_mtu() {
    constexpr Bytes kHeaders = 60_B;
    Bytes payload = 4096_B;
    while (payload + kHeaders > least_mtu_ && payload > 256_B) payload = payload / 2;
    if (payload == 4096_B) return;
    draft_.set("nic.mtu", payload);
    draft_.warn("{} has an MTU of {}, so RoCE's payload must fall from 4096 to {} bytes",
                narrowest_, least_mtu_.count(), payload.count());
  }

  CablePlan& plan_;
  Draft& draft_;
  const SwitchProfile* unnamed_ = nullptr;
  std::map<std::size_t, const SwitchProfile*> named_;
  std::vector<std::string> unlisted_;
  std::vector<std::string> shut_;
  std::vector<std::string> mismatched_;
  std::vector<std::string> miscabled_;
  Bytes least_mtu_ = Bytes::max();
  std::string narrowest_;
};

}  // namespace

void cable_from_ports(const std::vector<SwitchProfile>& profiles, CablePlan& plan, Draft& draft) {
  for (const SwitchProfile& profile : profiles) node_of(profile, plan);
  cable_neighbours(profiles, plan, draft);
  if (plan.wires.empty()) return cable_assumed_fabric(profiles, plan, draft);
  draft.note(
      "No cabling was given, so it comes from DEVICE_NEIGHBOR. Ports without a neighbour are left "
      "out.");
}

void apply_ports(const std::vector<SwitchProfile>& profiles, CablePlan& plan, Draft& draft) {
  PortApplier(profiles, plan, draft).apply();
}

}  // namespace weft
