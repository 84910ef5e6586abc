#include "switch/config.hpp"

#include "core/quantity_text.hpp"
#include "core/ranges.hpp"
#include "core/resolve.hpp"

namespace weft {
namespace {

Params ecn_profile_params() {
  constexpr const char* kCumulus = "Cumulus Linux RoCE profile";
  return {
      param::size("min", "150KB", "The queue at which marking starts").source(kCumulus),
      param::size("max", "1.5MB", "The queue above which every packet is marked").source(kCumulus),
      param::number("probability", "1", "The chance of a mark at `max`")
          .range(0, 1)
          .source(kCumulus)};
}

Param ecn_param() {
  const Param per_rate =
      param::list("per_rate", "Other thresholds for ports of one rate",
                  param::group("", "",
                               Params{param::rate("rate", "", "The ports' rate").required()} +
                                   ecn_profile_params()));
  return param::choice("ecn", "red", "Marks packets as they leave, by the queue behind them",
                       {{"red", "The chance of a mark rises with the queue",
                         ecn_profile_params() + Params{per_rate}},
                        {"none", "No marking", {}}});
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
             .or_word("auto")}},
       {"none", "Nothing: a full queue drops", {}}});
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

EcnProfile read_ecn_profile(const Value& keys) {
  const EcnProfile profile{keys["min"].bytes(), keys["max"].bytes(), keys["probability"].number()};
  if (profile.min > profile.max) {
    refuse(keys.where(), "ecn: min ({}) is above max ({}); lower min or raise max",
           to_text(profile.min), to_text(profile.max));
  }
  return profile;
}

EcnConfig read_ecn(const Value& keys) {
  if (keys.kind() == "none") return {};
  EcnConfig ecn{read_ecn_profile(keys), {}};
  for (const Value& entry : keys["per_rate"].items())
    ecn.by_port_rate.emplace_back(entry["rate"].rate(), read_ecn_profile(entry));
  return ecn;
}

std::optional<Bytes> unless_auto(const Value& size) {
  return size.is<Bytes>() ? std::optional(size.bytes()) : std::nullopt;
}

std::optional<PauseThresholds> read_fixed_pause(const Value& keys) {
  const Value& xon = keys["xon"];
  if (xon.given() && (!keys["xoff"].given() || xon.bytes() > keys["xoff"].bytes())) {
    refuse(xon.where(), "switch.flow_control: xon needs an xoff that is at least as large");
  }
  if (!keys["xoff"].given()) return std::nullopt;
  return PauseThresholds{keys["xoff"].bytes(), unless_auto(xon)};
}

void change_class(ClassConfig& changed, const Value& keys, const Value& switch_keys,
                  const std::string& path) {
  if (keys["lossless"].value_or(false) && switch_keys["flow_control"].kind() == "none") {
    refuse(keys["lossless"].where(),
           "{}: no class is lossless without flow control; set switch.flow_control to pfc", path);
  }
  changed.lossless = keys["lossless"].value_or(changed.lossless);
  changed.strict = keys["strict"].value_or(changed.strict);
  changed.weight = keys["weight"].value_or(changed.weight);
  changed.alpha = keys["alpha"].value_or(changed.alpha);
  if (keys["headroom"].given()) changed.headroom = unless_auto(keys["headroom"]);
  const Param ecn = ecn_param();
  changed.ecn = read_ecn(
      resolve(overlay(switch_keys["ecn"], keys["ecn"], ecn, path + ".ecn"), ecn, path + ".ecn"));
}

}  // namespace

const EcnProfile& EcnConfig::at(Rate port_rate) const {
  for (const auto& [rate, profile] : by_port_rate) {
    if (rate == port_rate) return profile;
  }
  return usual;
}

Params switch_params(const Catalog& catalog) {
  return {
      param::time("latency", "600ns", "The pipeline delay").range(0_ps, 1_s),
      param::choice("buffer", "dynamic", "One pool for each switch, and how its queues share it",
                    catalog.buffers.kinds(),
                    {param::size("size", "160MB", "The pool"), alpha_param("1")}),
      param::choice("routing", "ecmp", "How a switch chooses among the paths of fewest hops",
                    catalog.routing.kinds()),
      param::time("convergence", "100ms",
                  "How long routes and weights take to follow a change in a link elsewhere"),
      param::boolean(
          "in_band_telemetry", "true",
          "It takes part in congestion controls that use switches, by stamping their packets"),
      flow_control_param(),
      ecn_param(),
      classes_param()};
}

SwitchConfig make_switch_config(const Value& keys, const Catalog& catalog) {
  const Value& flow_control = keys["flow_control"];
  SwitchConfig config{.latency = keys["latency"].time(),
                      .convergence = keys["convergence"].time(),
                      .in_band_telemetry = keys["in_band_telemetry"].boolean(),
                      .pool = keys["buffer"]["size"].bytes(),
                      .buffering = catalog.buffers.make(keys["buffer"]),
                      .routing = catalog.routing.make(keys["routing"]),
                      .buffering_name = keys["buffer"].kind(),
                      .routing_name = keys["routing"].kind(),
                      .fixed_pause = read_fixed_pause(flow_control),
                      .classes = {}};
  config.classes.fill({.lossless = flow_control.kind() != "none",
                       .alpha = keys["buffer"]["alpha"].number(),
                       .headroom = unless_auto(flow_control["headroom"]),
                       .ecn = read_ecn(keys["ecn"])});
  for (const auto& [priorities, changes] : keys["classes"].entries()) {
    for (const std::uint32_t priority : expand_members(
             Value(priorities, changes.where()), "switch.classes", "priorities", kPriorities)) {
      change_class(config.classes.at(priority), changes, keys, "switch.classes." + priorities);
    }
  }
  return config;
}

}  // namespace weft
