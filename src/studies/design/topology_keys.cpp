#include "studies/design/topology_keys.hpp"

#include <algorithm>

#include "scenario/parts.hpp"
#include "topology/cables.hpp"

namespace weft {
namespace {

/// Four servers of eight, unless NVLink spans a larger rack.
constexpr std::uint32_t kGpusInRack = 32;

/// Keys over those that the scenario has, of which some outlive a change of kind.
class TopologyKeys {
 public:
  explicit TopologyKeys(const Value& written) : written_(written) {}

  template <class T>
  void set(const char* key, const T& value) {
    keys.edit(key) = to_value(value);
  }
  /// Leaves out a default that would hold anyway.
  template <class T>
  void set(const char* key, T value, std::type_identity_t<T> usual) {
    if (value != usual || written_[key].value_or(usual) != usual) set(key, value);
  }

  Value keys{Value::Map{}};

 private:
  const Value& written_;
};

void set_rails(TopologyKeys& topology, const FabricShape& shape, std::int64_t servers) {
  const bool apart = shape.layout == FabricLayout::rail_only;
  topology.set("kind", "rail");
  topology.set("servers", servers);
  topology.set("servers_per_leaf", shape.servers_per_leaf);
  topology.set("spines", shape.spines);
  topology.set("parallel", shape.parallel, 1);
  topology.set("pods", apart ? std::int64_t{1} : shape.pods, 1);
  topology.set("cores", shape.cores, 0);
  topology.set("core_parallel", shape.core_parallel, 1);
  topology.set("rail_only", apart && shape.spines > 0, false);
}

void set_racks(TopologyKeys& topology, const FabricShape& shape, std::int64_t hosts_per_leaf) {
  if (shape.tiers() == 1) {
    topology.set("kind", "star");
    topology.set("hosts", hosts_per_leaf);
    return;
  }
  if (shape.tiers() == 2) {
    topology.set("kind", "leaf-spine");
    topology.set("leaves", shape.leaves);
    topology.set("spines", shape.spines);
  } else {
    topology.set("kind", "clos");
    topology.set("pods", shape.pods);
    topology.set("leaves_per_pod", shape.leaves / shape.pods);
    topology.set("spines_per_pod", shape.spines);
    topology.set("cores", shape.cores);
    topology.set("core_parallel", shape.core_parallel, 1);
  }
  topology.set("hosts_per_leaf", hosts_per_leaf);
  topology.set("parallel", shape.parallel, 1);
}

void set_cables(Value& keys, const Value& settings, bool in_rack, Rate rate) {
  const Value& written = settings["topology"];
  const Cable link = read_cable(written["link"], {});
  const Cable uplink = read_cable(written["uplink"], link);
  const bool was_copper = link.delay <= copper_delay(settings);
  if (link.rate != rate) keys.edit("link").edit("rate") = Value(rate);
  if (written["uplink"]["rate"].given()) keys.edit("uplink").edit("rate") = Value(rate);
  const bool takes_core_link = keys.kind() == "rail" || keys.kind() == "clos";
  if (written["core_link"]["rate"].given() && takes_core_link) {
    keys.edit("core_link").edit("rate") = Value(rate);
  }
  if (in_rack && !was_copper) {
    keys.edit("link").edit("length") = Value(copper_reach(settings));
    keys.edit("uplink").edit("delay") = Value(uplink.delay);
  } else if (!in_rack && was_copper && uplink.delay > link.delay) {
    keys.edit("link").edit("delay") = Value(uplink.delay);
  }
}

}  // namespace

Value topology_change(const Scenario& written, const FabricShape& shape, std::int64_t servers,
                      std::int64_t planes, Rate rate) {
  const Value& before = written.settings["topology"];
  const Servers& kind = written.graph.servers();
  const std::int64_t hosts_per_leaf = shape.servers_per_leaf * kind.gpus;
  const bool has_racks = shape.layout == FabricLayout::top_of_rack;
  TopologyKeys topology(before);
  has_racks ? set_racks(topology, shape, hosts_per_leaf) : set_rails(topology, shape, servers);
  // Only `rail` has servers without being told.
  if (has_racks && before.kind() == "rail" && kind.gpu == nullptr) {
    topology.set("gpus_per_server", kind.gpus);
  }
  topology.set("planes", planes, 1);
  if (!before["overrides"].items().empty()) topology.set("overrides", Value::List{});
  set_cables(topology.keys, written.settings,
             has_racks && hosts_per_leaf <= std::max(kGpusInRack, kind.domain), rate);
  return topology.keys;
}

}  // namespace weft
