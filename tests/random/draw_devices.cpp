// Switches and NICs: changes to the platform's settings, and devices that differ from the rest.
#include "draw.hpp"
#include "scenario/schema.hpp"

namespace weft {
namespace {

Keys draw_ecn(Dice& dice) {
  if (dice.chance(0.15)) return Keys().add("kind", "none");
  const Bytes least = dice.spread(1_KB, 40_KB);
  Keys ecn;
  ecn.add("kind", "red").add("min", least).add("max", least * dice.between(1, 10));
  return ecn.add("probability", dice.spread(0.05, 1.0));
}

Keys draw_flow_control(Draw& draw, const std::string& kind) {
  Dice& dice = draw.dice;
  Keys keys;
  keys.add("kind", kind);
  if (kind == "credit") {
    keys.add("buffer", dice.spread(10_KB, 200_KB)).add("spray_lanes", dice.chance(0.3));
  }
  if (kind != "pfc") return keys;
  if (dice.chance(0.5)) {
    const Bytes xoff = dice.spread(draw.harsh ? 1_B : 5_KB, 40_KB);
    keys.add("xoff", xoff);
    if (dice.chance(0.3)) keys.add("xon", xoff / dice.between(1, 4));
  }
  if (dice.chance(0.1)) keys.add("headroom", dice.spread(draw.harsh ? 1_B : 20_KB, 500_KB));
  if (dice.chance(0.2)) {
    keys.add("watchdog", dice.spread(draw.harsh ? 2_us : 100_us, 1_ms));
    keys.add("watchdog_restore", dice.spread(10_us, 1_ms));
  }
  return keys;
}

Keys draw_classes(Dice& dice, const std::string& flow_control) {
  Keys classes;
  for (const char* priority : {"0", "3", "5"}) {
    Keys own;
    if (flow_control == "pfc" && dice.chance(0.3)) own.add("lossless", false);
    if (dice.chance(0.2)) own.add("strict", true);
    if (dice.chance(0.4)) own.add("weight", dice.between(1, 100));
    if (dice.chance(0.2)) own.add("alpha", dice.spread(0.5, 8.0));
    if (dice.chance(0.2)) own.add("ecn", draw_ecn(dice));
    classes.add(priority, own);
  }
  return classes;
}

/// What one switch may have of its own.
void add_switch_keys(Draw& draw, const Catalog& catalog, Keys& keys) {
  Dice& dice = draw.dice;
  if (dice.chance(0.3)) keys.add("latency", dice.one_of({"0", "90ns", "4us"}));
  if (dice.chance(0.8)) keys.add("convergence", dice.spread(1_us, 300_us));
  if (dice.chance(0.1)) keys.add("in_band_telemetry", false);
  if (dice.chance(0.2)) keys.add("cut_through", true);
  if (dice.chance(0.6)) keys.add("ecn", draw_ecn(dice));
  if (dice.chance(0.15)) keys.add("trimming", dice.chance(0.8));
  if (dice.chance(0.7)) keys.add("trim_at", dice.spread(10_KB, 50_KB));
  if (dice.chance(0.1)) keys.add("model", dice.one_of({"spectrum-4", "tomahawk-5"}));
  if (dice.chance(0.2)) return;
  // Equal parts, or parts by rate, must still hold a packet.
  const bool is_dynamic = dice.chance(0.7);
  Keys buffer = is_dynamic ? draw_kind(draw, catalog.buffers.kinds(), {"dynamic"})
                           : draw_kind(draw, catalog.buffers.kinds());
  const Bytes roomy = is_dynamic ? 30_KB : 1_MB;
  buffer.add("size", dice.spread(draw.harsh ? 2_KB : roomy, roomy * 10));
  if (dice.chance(0.3)) buffer.add("alpha", dice.spread(draw.harsh ? 0.01 : 0.5, 8.0));
  keys.add("buffer", buffer);
}

Keys draw_switches(Draw& draw, const Catalog& catalog, const Scenario& platform) {
  Dice& dice = draw.dice;
  const Value& preset = platform.settings["switch"];
  Keys keys;
  add_switch_keys(draw, catalog, keys);
  const std::string flow_control =
      dice.chance(0.25) ? dice.one_of({"pfc", "credit", "none"}) : preset["flow_control"].kind();
  if (flow_control != preset["flow_control"].kind() || dice.chance(0.5)) {
    keys.add("flow_control", draw_flow_control(draw, flow_control));
  }
  bool is_managed = platform.manager().has_value();
  if (dice.chance(0.5)) {
    const Keys routing = dice.chance(0.6)
                             ? draw_kind(draw, catalog.routing.kinds())
                             : draw_kind(draw, catalog.routing.kinds(), {preset["routing"].kind()});
    is_managed = routing.text().starts_with("{kind: subnet-manager");
    keys.add("routing", routing);
  }
  if (dice.chance(0.25)) keys.add("classes", draw_classes(dice, flow_control));
  if (flow_control != "none" && dice.chance(0.3)) return keys.add("sharp", true);
  if (dice.chance(0.7)) return keys;

  const Graph& graph = platform.graph;
  Keys odd;
  const auto index = static_cast<NodeId>(dice.between(1, static_cast<int>(graph.switches())));
  odd.add("switches", graph.name(graph.nodes() - index));
  add_switch_keys(draw, catalog, odd);
  if (!is_managed && dice.chance(0.5)) {
    odd.add("routing", draw_kind(draw, catalog.routing.kinds(),
                                 {"ecmp", "random", "adaptive", "flowlet", "source"}));
  }
  if (flow_control != "credit" && dice.chance(0.3)) {
    odd.add("flow_control", draw_flow_control(draw, dice.one_of({"pfc", "pfc", "none"})));
  } else if (dice.chance(0.3)) {
    odd.add("flow_control", draw_flow_control(draw, flow_control));
  }
  return keys.add("overrides", std::vector{odd.text()});
}

/// What one NIC may have of its own.
void add_nic_keys(Draw& draw, const Catalog& catalog, Keys& keys) {
  Dice& dice = draw.dice;
  if (dice.chance(0.4)) keys.add("cc", draw_kind(draw, catalog.controls.kinds()));
  if (dice.chance(0.3)) keys.add("mtu", dice.one_of({"256", "1024", "1500", "9000"}));
  if (dice.chance(0.1)) keys.add("header", dice.one_of({"0", "30", "200"}));
  if (dice.chance(0.3)) keys.add("latency", dice.one_of({"0", "35ns", "3us"}));
  if (dice.chance(0.3)) keys.add("ack_every", dice.one_of({"1", "3", "20", "1000"}));
  if (dice.chance(0.6)) keys.add("timeout", dice.spread(draw.harsh ? 5_us : 300_us, 2_ms));
  if (dice.chance(0.7)) return;
  keys.add("plane_balancing",
           Keys()
               .add("kind", dice.one_of({"adaptive", "round-robin", "hash"}))
               .add("probe_timeout", dice.spread(draw.harsh ? 1_us : 50_us, 1_ms))
               .add("probes_to_fail", dice.between(1, 4)));
}

Keys draw_nics(Draw& draw, const Catalog& catalog, const Scenario& platform) {
  Dice& dice = draw.dice;
  Keys keys;
  add_nic_keys(draw, catalog, keys);
  // Enough to outlast the default convergence, also with a platform's own short timeout.
  const int ample = platform.nics[0].timeout ? 2000 : 500;
  keys.add("retries", draw.harsh ? dice.between(0, 12) : ample);
  const std::string transport = dice.chance(0.25) ? dice.one_of({"go-back-n", "ddp", "mrc", "tcp"})
                                                  : platform.nics[0].transport_name;
  keys.add("transport", draw_kind(draw, catalog.transports.kinds(), {transport}));
  if (dice.chance(0.7)) return keys;

  Keys odd;
  odd.add("hosts", fmt::format("0-{}/{}", platform.graph.hosts() - 1, dice.between(2, 4)));
  add_nic_keys(draw, catalog, odd);
  // Only these two can talk to each other.
  const std::vector<std::string> rdma = {"go-back-n", "ddp"};
  if (std::ranges::count(rdma, transport) > 0 && dice.chance(0.6)) {
    odd.add("transport", draw_kind(draw, catalog.transports.kinds(), rdma));
  }
  return keys.add("overrides", std::vector{odd.text()});
}

}  // namespace

void draw_devices(Draw& draw, const Scenario& platform) {
  const Catalog catalog = builtin_catalog();
  draw.keys.add("switch", draw_switches(draw, catalog, platform));
  draw.keys.add("nic", draw_nics(draw, catalog, platform));
}

}  // namespace weft
