#include "scenario/switch_config.hpp"

#include <set>

#include "settings/quantity_text.hpp"
#include "settings/ranges.hpp"
#include "settings/resolve.hpp"

namespace weft {
namespace {

Params ecn_curve_params(bool with_defaults) {
  const auto usually = [with_defaults](const char* text) { return with_defaults ? text : ""; };
  const char* source = usually("Cumulus Linux RoCE profile");
  return {
      param::size(
          "min", usually("150KB"),
          "The queue at which marking starts. `auto` is 0.2 of the port's bandwidth-delay product")
          .or_word("auto")
          .source(source),
      param::size("max", usually("1.5MB"),
                  "The queue above which every packet is marked. `auto` is 0.8 of that product")
          .or_word("auto")
          .source(source),
      param::number("probability", usually("1"), "The chance of a mark at `max`")
          .range(0, 1)
          .source(source)};
}

Param ecn_param() {
  const Param per_rate =
      param::list("per_rate", "What differs on ports of one rate",
                  param::group("", "",
                               Params{param::rate("rate", "", "The ports' rate").required()} +
                                   ecn_curve_params(false)));
  const Param last_hop =
      param::boolean("last_hop", "true", "Whether ports that lead to hosts mark too");
  return param::choice("ecn", "red", "Marks packets as they leave, by the queue behind them",
                       {{"red", "The chance of a mark rises with the queue",
                         ecn_curve_params(true) + Params{per_rate, last_hop}},
                        {"none", "No marking", {}}})
      .implied();
}

Param flow_control_param() {
  return param::choice(
      "flow_control", "pfc", "What keeps a full queue from dropping",
      {{"pfc",
        "Pause frames for each ingress port and priority",
        {param::size("xoff", "", "A fixed threshold for pausing, in place of `alpha`"),
         param::size("xon", "", "The threshold for resuming; two frames under `xoff` if absent"),
         param::size("headroom", "auto",
                     "Room on top of the pool for what arrives after a pause. `auto` sizes it from "
                     "each link")
             .or_word("auto"),
         param::time("watchdog", "off",
                     "A queue that stays paused this long drops its packets. SONiC takes 200ms")
             .range(1_us, 3600_s)
             .or_word("off"),
         param::time("watchdog_restore", "200ms", "For how long it then drops, if the pause lasts")
             .range(1_us, 3600_s)
             .source("SONiC")}},
       {"credit",
        "InfiniBand's credits for each link and virtual lane, in place of the shared buffer",
        {param::size("buffer", "auto",
                     "Of each port and lane. `auto` covers the link's round trip and is at least "
                     "128KiB, unless a chip model has less")
             .range(64_B, 10_GB)
             .or_word("auto"),
         param::boolean(
             "spray_lanes", "false",
             "Packets take turns over all virtual lanes that keep them free of deadlock")}},
       {"none", "Nothing: a full queue drops", {}}});
}

Params trimming_params() {
  return {param::boolean(
              "trimming", "false",
              "A full lossy queue forwards the headers of `mrc` packets instead of dropping them"),
          param::size(
              "trim_at", "auto",
              "Under `trimming`, the longest queue. `auto` is the port's bandwidth-delay product")
              .or_word("auto"),
          param::size("trim_to", "64", "Under `trimming`, what is left of a packet")
              .range(64_B, 1_KiB)
              .source("htsim")};
}

Param alpha_param(const std::string& fallback) {
  return param::number("alpha", fallback, "A queue may hold this many times the pool's free bytes")
      .range(1e-4, 1e4);
}

Param classes_param() {
  return param::table(
      "classes", "Settings for single priorities, 0 to 7",
      param::group(
          "", "",
          {param::boolean("lossless", "", "Whether flow control protects it; true under `pfc`"),
           param::boolean("strict", "", "Served before all that are not strict; the highest first"),
           param::integer("weight", "",
                          "Its share of a busy port, against 1 for a priority without a weight")
               .range(1, 1000),
           alpha_param(""), param::size("headroom", "", "As in `flow_control`").or_word("auto"),
           param::patch("ecn", "Changes to `switch.ecn`")}));
}

EcnConfig::Curve read_ecn_curve(const Value& keys, EcnConfig::Curve curve) {
  if (keys["min"].given()) curve.min = keys["min"].if_is<Bytes>();
  if (keys["max"].given()) curve.max = keys["max"].if_is<Bytes>();
  curve.probability = keys["probability"].value_or(curve.probability);
  if (curve.min && curve.max && *curve.min > *curve.max) {
    refuse(keys.where(), "ecn: min ({}) is above max ({}); lower min or raise max",
           to_text(*curve.min), to_text(*curve.max));
  }
  return curve;
}

EcnConfig read_ecn(const Value& keys) {
  if (keys.kind() == "none") return {};
  EcnConfig ecn{read_ecn_curve(keys, {}), {}, keys["last_hop"].boolean()};
  for (const Value& entry : keys["per_rate"].items()) {
    if (!ecn.by_port_rate.emplace(entry["rate"].rate(), read_ecn_curve(entry, ecn.usual)).second) {
      refuse(entry.where(), "ecn.per_rate lists {} twice; keep one", entry["rate"].text());
    }
  }
  return ecn;
}

std::optional<PauseThresholds> read_fixed_pause(const Value& keys) {
  const Value& xon = keys["xon"];
  if (xon.given() && (!keys["xoff"].given() || xon.bytes() > keys["xoff"].bytes())) {
    refuse(xon.where(), "switch.flow_control: xon needs an xoff that is at least as large");
  }
  if (!keys["xoff"].given()) return std::nullopt;
  return PauseThresholds{keys["xoff"].bytes(), xon.if_is<Bytes>()};
}

void change_class(ClassConfig& changed, const Value& keys, const Value& switch_keys,
                  const std::string& path) {
  if (keys["lossless"].value_or(false) && switch_keys["flow_control"].kind() == "none") {
    refuse(keys["lossless"].where(),
           "{}: no class is lossless without flow control; set switch.flow_control to pfc", path);
  }
  if (!keys["lossless"].value_or(true) && switch_keys["flow_control"].kind() == "credit") {
    refuse(keys["lossless"].where(),
           "{}: every virtual lane is lossless under credits; remove this key", path);
  }
  changed.lossless = keys["lossless"].value_or(changed.lossless);
  changed.strict = keys["strict"].value_or(changed.strict);
  changed.weight = keys["weight"].value_or(changed.weight);
  changed.alpha = keys["alpha"].value_or(changed.alpha);
  if (keys["headroom"].given()) changed.headroom = keys["headroom"].if_is<Bytes>();
  const Param ecn = ecn_param();
  changed.ecn = read_ecn(
      resolve(overlay(switch_keys["ecn"], keys["ecn"], ecn, path + ".ecn"), ecn, path + ".ecn"));
}

}  // namespace

EcnProfile EcnConfig::at(Rate port_rate, std::int64_t product, Bytes frame) const {
  const Curve& curve = by_port_rate.contains(port_rate) ? by_port_rate.at(port_rate) : usual;
  const Bytes min = curve.min.value_or(frame * divide_up(product, 5));
  return {min, std::max(min, curve.max.value_or(frame * divide_up(4 * product, 5))),
          curve.probability};
}

Params switch_params(const Catalog& catalog) {
  return Params{
             param::time("latency", "600ns", "The pipeline delay").range(0_ps, 1_s),
             param::boolean("cut_through", "false",
                            "It begins to forward a packet once its header is in, where no port is "
                            "faster than the one it came by"),
             param::boolean("sharp", "",
                            "It can add up the data of an all-reduce, and multicast the sum. By "
                            "default it cannot"),
             param::choice("buffer", "dynamic",
                           "One pool for each switch, and how its queues share it",
                           catalog.buffers.kinds(),
                           {param::size("size", "160MB", "The pool"), alpha_param("1")}),
             param::choice("routing", "ecmp", "How a switch chooses among the paths of fewest hops",
                           catalog.routing.kinds()),
             param::time("convergence", "100ms",
                         "How long routes and weights take to follow a change in a link elsewhere"),
             param::boolean("in_band_telemetry", "true",
                            "It takes part in congestion controls that use switches, by stamping "
                            "their packets"),
             flow_control_param(),
             ecn_param(),
             classes_param()} +
         trimming_params();
}

SwitchConfig make_switch_config(const Value& keys, const Catalog& catalog) {
  const Value& flow_control = keys["flow_control"];
  SwitchConfig config{.latency = keys["latency"].time(),
                      .convergence = keys["convergence"].time(),
                      .in_band_telemetry = keys["in_band_telemetry"].boolean(),
                      .cut_through = keys["cut_through"].boolean(),
                      .sharp = keys["sharp"].value_or(false),
                      .pool = keys["buffer"]["size"].bytes(),
                      .buffering = catalog.buffers.make(keys["buffer"]),
                      .routing = catalog.routing.make(keys["routing"]),
                      .buffering_name = keys["buffer"].kind(),
                      .routing_name = keys["routing"].kind(),
                      .fixed_pause = read_fixed_pause(flow_control),
                      .watchdog = {},
                      .credits = {},
                      .trimming = {},
                      .classes = {}};
  if (config.sharp && flow_control.kind() == "none") {
    refuse(keys["sharp"].where(),
           "switch.sharp needs a lossless fabric; set switch.flow_control to credit or pfc, or "
           "turn it off");
  }
  if (flow_control["watchdog"].is<Time>()) {
    config.watchdog = {flow_control["watchdog"].time(), flow_control["watchdog_restore"].time()};
  }
  if (keys["trimming"].boolean()) {
    config.trimming = {keys["trim_at"].if_is<Bytes>(), keys["trim_to"].bytes()};
  }
  if (flow_control.kind() == "credit") {
    config.credits = {flow_control["buffer"].if_is<Bytes>(), flow_control["spray_lanes"].boolean()};
    // Credits alone bound what a switch holds, so the pool only keeps count.
    config.pool = Bytes::max() / 2;
    config.fixed_pause = {config.pool, {}};
  }
  config.classes.fill({.lossless = flow_control.kind() != "none",
                       .alpha = keys["buffer"]["alpha"].number(),
                       .headroom = flow_control["headroom"].if_is<Bytes>(),
                       .ecn = read_ecn(keys["ecn"])});
  std::set<std::uint32_t> changed;
  for (const auto& [priorities, changes] : keys["classes"].entries()) {
    for (const std::uint32_t priority : expand_members(
             Value(priorities, changes.where()), "switch.classes", "priorities", kPriorities)) {
      if (!changed.insert(priority).second) {
        refuse(changes.where(), "switch.classes has priority {} twice; keep one", priority);
      }
      change_class(config.classes.at(priority), changes, keys, "switch.classes." + priorities);
    }
  }
  return config;
}

}  // namespace weft
