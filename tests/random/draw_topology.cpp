// Fabrics of every kind, of up to 16 hosts.
#include "draw.hpp"

namespace weft {
namespace {

std::string draw_rate(Dice& dice) {
  return dice.one_of({"10G", "25G", "56G", "100G", "200G", "400G", "800G", "1.6T"});
}

std::string draw_length(Dice& dice) { return fmt::format("{:.0f}m", dice.spread(1, 40'000)); }

Keys draw_cable(Dice& dice) {
  Keys cable;
  if (dice.chance(0.6)) cable.add("rate", draw_rate(dice));
  if (dice.chance(0.25)) return cable.add("length", draw_length(dice));
  if (dice.chance(0.2)) return cable.add("delay", dice.one_of({"0", "5ns", "20ns", "150ns"}));
  if (dice.chance(0.4)) cable.add("delay", dice.spread(200_ns, 10_us));
  return cable;
}

void add_servers(Dice& dice, Keys& topology, int gpus) {
  topology.add("gpus_per_server", gpus);
  if (dice.chance(0.4)) topology.add("gpu", dice.one_of({"a100", "h100", "b200", "gb200"}));
  if (dice.chance(0.5)) return;
  topology.add("nvlink", Keys()
                             .add("rate", dice.one_of({"200G", "1920G", "5760G"}))
                             .add("delay", dice.spread(100_ns, 2_us)));
}

void shape_leaf_spine(Dice& dice, Keys& topology) {
  topology.add("leaves", dice.between(2, 4)).add("spines", dice.between(1, 4));
  topology.add("hosts_per_leaf", dice.between(1, 4)).add("parallel", dice.among<int>({1, 1, 2, 3}));
}

/// Top-of-rack wiring, where GPUs may share NICs.
void shape_racks(Dice& dice, Keys& topology) {
  const int gpus = dice.among<int>({2, 4});
  topology.add("leaves", 2).add("spines", dice.between(1, 2));
  topology.add("hosts_per_leaf", gpus * dice.between(1, 2));
  add_servers(dice, topology, gpus);
  if (dice.chance(0.5)) topology.add("nics_per_server", gpus / 2);
}

void shape_fat_tree(Dice& dice, Keys& topology) {
  if (dice.chance(0.15)) {
    topology.add("k", 2);
    return;
  }
  topology.add("k", 4).add("oversubscription", dice.between(1, 2));
  if (dice.chance(0.3)) topology.add("core_link", draw_cable(dice));
}

void shape_clos(Dice& dice, Keys& topology) {
  const int spines = dice.between(1, 2);
  topology.add("pods", 2).add("leaves_per_pod", dice.between(1, 2)).add("spines_per_pod", spines);
  topology.add("cores", spines * dice.between(1, 2)).add("hosts_per_leaf", dice.between(1, 4));
  topology.add("parallel", dice.between(1, 2)).add("core_parallel", dice.between(1, 2));
  if (dice.chance(0.3)) topology.add("core_link", draw_cable(dice));
}

void shape_rail(Dice& dice, Keys& topology) {
  const int spines = dice.between(1, 2);
  const int gpus = dice.between(1, 4);
  add_servers(dice, topology, gpus);
  if (dice.chance(0.3)) {
    topology.add("servers", 4).add("servers_per_leaf", 2).add("pods", 2);
    topology.add("spines", spines).add("cores", spines);
  } else if (dice.chance(0.1)) {
    // Jobs that would cross the rails by the fabric are refused.
    topology.add("servers", dice.between(2, 4)).add("spines", 0);
  } else {
    topology.add("servers", dice.between(gpus == 1 ? 2 : 1, 4)).add("spines", spines);
    topology.add("servers_per_leaf", dice.between(1, 4));
  }
}

/// A tree of switches or a ring, with further links at random. Some hosts have two links.
void shape_custom(Dice& dice, Keys& topology) {
  const int switches = dice.between(1, 6);
  const int gpus = dice.among<int>({1, 1, 2});
  const int hosts = gpus * dice.between(2, 7);
  const bool is_ring = switches > 2 && dice.chance(0.4);
  std::vector<std::string> links;
  for (int at = is_ring ? 0 : 1; at < switches; ++at) {
    const int other = is_ring ? (at + 1) % switches : dice.between(0, at - 1);
    links.push_back(fmt::format("[s{}, s{}]", at, other));
    if (at > 0 && dice.chance(0.3)) {
      links.push_back(fmt::format("[s{}, s{}]", at, dice.between(0, at - 1)));
    }
  }
  for (int host = 0; host < hosts; ++host) {
    for (int left = dice.chance(0.2) ? 2 : 1; left > 0; --left) {
      links.push_back(fmt::format("[host{}, s{}]", host, dice.between(0, switches - 1)));
    }
  }
  if (dice.chance(0.1)) links.emplace_back("[host0, host1]");
  topology.add("links", links);
  if (gpus > 1) add_servers(dice, topology, gpus);
}

Keys draw_even_fabric(Dice& dice) {
  const std::string kind = dice.one_of({"star", "leaf-spine", "fat-tree"});
  Keys topology;
  topology.add("kind", kind);
  if (kind == "star") topology.add("hosts", 2);
  if (kind == "leaf-spine") shape_leaf_spine(dice, topology);
  if (kind == "fat-tree") topology.add("k", 4);
  if (dice.chance(0.3)) topology.add("planes", dice.between(2, 4));
  Keys link;
  link.add("rate", draw_rate(dice));
  if (dice.chance(0.5)) link.add("length", draw_length(dice));
  return topology.add("link", link).add("uplink", Keys().add("length", draw_length(dice)));
}

}  // namespace

void draw_topology(Draw& draw) {
  Dice& dice = draw.dice;
  if (draw.lone) {
    draw.keys.add("topology", draw_even_fabric(dice));
    return;
  }
  const std::string kind =
      dice.one_of({"star", "leaf-spine", "leaf-spine", "fat-tree", "clos", "rail", "custom"});
  Keys topology;
  topology.add("kind", kind);
  if (kind == "star") topology.add("hosts", dice.between(2, 16));
  if (kind == "leaf-spine") (dice.chance(0.25) ? shape_racks : shape_leaf_spine)(dice, topology);
  if (kind == "fat-tree") shape_fat_tree(dice, topology);
  if (kind == "clos") shape_clos(dice, topology);
  if (kind == "rail") shape_rail(dice, topology);
  if (kind == "custom") shape_custom(dice, topology);
  if (dice.chance(0.5)) topology.add("link", draw_cable(dice));
  if (dice.chance(0.4)) topology.add("uplink", draw_cable(dice));
  if (dice.chance(0.3)) topology.add("planes", dice.between(2, 3));
  if (dice.chance(0.1)) topology.add("pcie", draw_rate(dice));
  if (dice.chance(0.25)) {
    Draw plain = draw;
    plain.keys.add("topology", topology);
    const Graph graph = plain.load().graph;
    Keys odd = draw_cable(dice);
    topology.add("overrides", std::vector{odd.add("link", draw_link(dice, graph)).text()});
  }
  draw.keys.add("topology", topology);
}

}  // namespace weft
