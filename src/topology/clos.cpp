// The regular topologies: stars, Clos fabrics and rails.
#include "topology/builders.hpp"

#include <cmath>

#include "core/limits.hpp"
#include "topology/cables.hpp"
#include "topology/server_keys.hpp"

namespace weft {
namespace {

/// Every built-in tree is a case of this one.
struct ClosShape {
  std::int64_t pods = 1;
  std::int64_t leaves_per_pod = 1;
  std::int64_t spines_per_pod = 0;
  std::int64_t cores = 0;
  std::int64_t hosts_per_leaf = 1;
  std::int64_t parallel = 1;
  std::int64_t core_parallel = 1;
  std::int64_t rails = 1;  ///< so many leaves take their hosts in turn
  std::int64_t missing_hosts = 0;
  std::uint32_t usual_gpus = 0;  ///< in a server
  bool pod_is_rail = false;
};

void check_size(const ClosShape& shape, const Where& where) {
  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  const double leaves = real(shape.pods * shape.leaves_per_pod);
  const double hosts = leaves * real(shape.hosts_per_leaf) - real(shape.missing_hosts);
  check_fabric_size(where, hosts, leaves + real(shape.pods * shape.spines_per_pod + shape.cores),
                    hosts + leaves * real(shape.spines_per_pod * shape.parallel) +
                        real(shape.pods * shape.cores) * real(shape.core_parallel));
}

Wiring wire_clos(const ClosShape& shape, const Value& keys) {
  check_size(shape, keys.where());
  const Cable link = read_cable(keys["link"], {});
  const Cable uplink = read_cable(keys["uplink"], link);
  const Cable core_link = read_cable(keys["core_link"], uplink);
  const std::int64_t leaves = shape.pods * shape.leaves_per_pod;
  const std::int64_t hosts = leaves * shape.hosts_per_leaf - shape.missing_hosts;

  Wiring wiring;
  wiring.hosts = static_cast<std::uint32_t>(hosts);
  wiring.servers = read_servers(keys, shape.usual_gpus);
  const std::int64_t sharing = wiring.servers.gpus_per_nic;
  if (shape.hosts_per_leaf % sharing != 0) {
    refuse(keys["nics_per_server"].where(),
           "topology.nics_per_server: {} GPUs share each NIC, so a leaf cannot have {}; give each "
           "leaf a multiple of {}",
           sharing, shape.hosts_per_leaf, sharing);
  }
  const auto add_switches = [&](const char* tier, std::int64_t count) {
    const std::int64_t first = hosts + std::ssize(wiring.switch_names);
    for (std::int64_t i = 0; i < count; ++i) {
      wiring.switch_names.push_back(fmt::format("{}{}", tier, i));
    }
    return first;
  };
  const auto connect = [&wiring](std::int64_t a, std::int64_t b, Cable cable, std::int64_t copies) {
    wiring.links.insert(wiring.links.end(), static_cast<std::size_t>(copies),
                        {static_cast<NodeId>(a), static_cast<NodeId>(b), cable});
  };
  const std::int64_t leaf0 = add_switches("leaf", leaves);
  const std::int64_t spine0 = add_switches("spine", shape.pods * shape.spines_per_pod);
  const std::int64_t core0 = add_switches("core", shape.cores);

  for (std::int64_t host = 0; host < hosts; host += sharing) {
    const std::int64_t row = host / (shape.hosts_per_leaf * shape.rails);
    connect(host, leaf0 + row * shape.rails + host / sharing % shape.rails, link, 1);
  }
  for (std::int64_t leaf = 0; leaf < leaves; ++leaf) {
    const std::int64_t pod = shape.pod_is_rail ? leaf % shape.rails : leaf / shape.leaves_per_pod;
    const std::int64_t first = spine0 + pod * shape.spines_per_pod;
    for (std::int64_t j = 0; j < shape.spines_per_pod; ++j) {
      connect(leaf0 + leaf, first + j, uplink, shape.parallel);
    }
  }
  for (std::int64_t pod = 0; pod < shape.pods; ++pod) {
    for (std::int64_t core = 0; core < shape.cores; ++core) {
      connect(spine0 + pod * shape.spines_per_pod + core % shape.spines_per_pod, core0 + core,
              core_link, shape.core_parallel);
    }
  }
  return wiring;
}

Wiring star(const Value& keys) {
  return wire_clos({.hosts_per_leaf = keys["hosts"].integer()}, keys);
}

Wiring leaf_spine(const Value& keys) {
  return wire_clos({.leaves_per_pod = keys["leaves"].integer(),
                    .spines_per_pod = keys["spines"].integer(),
                    .hosts_per_leaf = keys["hosts_per_leaf"].integer(),
                    .parallel = keys["parallel"].integer()},
                   keys);
}

Wiring fat_tree(const Value& keys) {
  const std::int64_t k = keys["k"].integer();
  if (k % 2 != 0) refuse(keys["k"].where(), "topology.k must be even; use {} or {}", k - 1, k + 1);
  const std::int64_t half = k / 2;
  const double uplinks = static_cast<double>(half) / keys["oversubscription"].number();
  const std::int64_t spines = std::llround(uplinks);
  if (spines == 0 || std::abs(uplinks - static_cast<double>(spines)) > 0.01) {
    refuse(
        keys["oversubscription"].where(),
        "topology.oversubscription leaves each leaf {:.3g} uplinks; choose a divisor of k/2 = {}",
        uplinks, half);
  }
  return wire_clos({.pods = k,
                    .leaves_per_pod = half,
                    .spines_per_pod = spines,
                    .cores = spines * half,
                    .hosts_per_leaf = half},
                   keys);
}

Wiring clos(const Value& keys) {
  const ClosShape shape{keys["pods"].integer(),           keys["leaves_per_pod"].integer(),
                        keys["spines_per_pod"].integer(), keys["cores"].integer(),
                        keys["hosts_per_leaf"].integer(), keys["parallel"].integer(),
                        keys["core_parallel"].integer()};
  if (shape.cores % shape.spines_per_pod != 0) {
    refuse(keys["cores"].where(),
           "topology.cores must be a multiple of spines_per_pod ({}), as a pod's spines share them "
           "out",
           shape.spines_per_pod);
  }
  return wire_clos(shape, keys);
}

Wiring rail(const Value& keys) {
  const std::int64_t servers = keys["servers"].integer();
  constexpr std::uint32_t kUsualGpus = 8;
  const Servers server = read_servers(keys, kUsualGpus);
  const std::int64_t rails = server.nics();
  const std::int64_t per_leaf = keys["servers_per_leaf"].value_or(servers);
  const std::int64_t rows = divide_up(servers, per_leaf);
  const std::int64_t pods = keys["pods"].integer();
  const std::int64_t spines = keys["spines"].integer();
  const std::int64_t cores = keys["cores"].integer();
  if (rows % pods != 0) {
    refuse(keys["pods"].where(),
           "topology.pods: each rail has {} leaves, which {} pods cannot share evenly; change "
           "pods or servers_per_leaf",
           rows, pods);
  }
  if (cores > 0 && (spines == 0 || cores % spines != 0)) {
    refuse(keys["cores"].where(),
           "topology.cores must be a multiple of spines ({}), as a pod's spines share them out",
           spines);
  }
  const bool apart = keys["rail_only"].value_or(false);
  if (apart && (pods > 1 || cores > 0)) {
    refuse(keys["rail_only"].where(),
           "topology.rail_only has two tiers at most; remove pods and cores");
  }
  return wire_clos({.pods = apart ? rails : pods,
                    .leaves_per_pod = apart ? rows : rows / pods * rails,
                    .spines_per_pod = spines,
                    .cores = cores,
                    .hosts_per_leaf = per_leaf * server.gpus_per_nic,
                    .parallel = keys["parallel"].integer(),
                    .core_parallel = keys["core_parallel"].integer(),
                    .rails = rails,
                    .missing_hosts = (rows * per_leaf - servers) * server.gpus,
                    .usual_gpus = kUsualGpus,
                    .pod_is_rail = apart},
                   keys);
}

Param count(const char* key, const char* help, std::int64_t most = limits::kSwitches) {
  return param::integer(key, "", help).required().range(1, static_cast<double>(most));
}

}  // namespace

void add_clos_topologies(Registry<Wiring>& topologies) {
  const Param hosts_per_leaf = count("hosts_per_leaf", "Hosts on each leaf", limits::kSwitchPorts);
  const Param parallel =
      param::integer("parallel", "1", "Links between a leaf and each of its spines").range(1, 1024);
  const Param core_parallel =
      param::integer("core_parallel", "1", "Links between a spine and each of its cores")
          .range(1, 1024);
  const Param core_link = param::group(
      "core_link", "Links to the cores, where they differ from `uplink`", cable_params());

  topologies.add({"star",
                  "One switch, `leaf0`",
                  {count("hosts", "The number of hosts", limits::kSwitchPorts)}},
                 star);
  topologies.add({"leaf-spine",
                  "Two tiers: every leaf is linked to every spine",
                  {count("leaves", "The number of leaves"), count("spines", "The number of spines"),
                   hosts_per_leaf, parallel}},
                 leaf_spine);
  topologies.add(
      {"fat-tree",
       "Three tiers of k-port switches, with k^3/4 hosts",
       {param::integer("k", "", "Ports on each switch; even").required().range(2, 160),
        param::number("oversubscription", "1",
                      "A leaf's host links over its uplinks. It thins the spines and cores")
            .range(1, 80),
        core_link}},
      fat_tree);
  topologies.add(
      {"clos",
       "Pods of leaves and spines. Of A spines in a pod, spine j is linked to cores j, j + A, ...",
       {count("pods", "The number of pods"), count("leaves_per_pod", "Leaves in each pod"),
        count("spines_per_pod", "Spines in each pod"),
        param::integer("cores", "", "A multiple of `spines_per_pod`")
            .required()
            .range(0, limits::kSwitches),
        hosts_per_leaf, parallel, core_parallel, core_link}},
      clos);
  topologies.add(
      {"rail",
       "Servers whose NICs of the same place share a leaf. Hosts are numbered server by server",
       {count("servers", "The number of servers", limits::kHosts),
        param::integer("servers_per_leaf", "", "Servers on one leaf of each rail; all by default")
            .range(1, limits::kSwitchPorts),
        param::integer("spines", "", "Spines in each pod. With 0, only NVLink joins the rails")
            .required()
            .range(0, limits::kSwitches),
        parallel,
        param::integer("pods", "1", "Equal parts of the leaves, each with its own spines")
            .range(1, limits::kSwitches),
        param::integer("cores", "0", "They join the pods; a multiple of `spines`")
            .range(0, limits::kSwitches),
        core_parallel, core_link,
        param::boolean("rail_only", "",
                       "Each rail has `spines` of its own, and only NVLink joins the rails")}},
      rail);
}

}  // namespace weft
