#include "scenario/parts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "scenario/presets.hpp"
#include "scenario/scenario.hpp"
#include "settings/resolve.hpp"
#include "topology/cables.hpp"

namespace weft {
namespace {

struct PriceAndPower {
  double dollars = 0;
  double watts = 0;
};

struct ListedRate {
  Rate rate;
  PriceAndPower optic;
  PriceAndPower nic;
  PriceAndPower switch_port;
};

// The prices are those of MixNet (SIGCOMM 2025), appendix D. The watts are the makers' for NVIDIA's
// MMA4Z00 optics, ConnectX-7 and QM9700, and UfiSpace's S9321-64E, and else go with the rate.
constexpr std::array<ListedRate, 3> kListedRates = {{
    {200_Gbps, {239, 8.5 / 2}, {1079, 24.9 / 2}, {374, 747.0 / 128}},
    {400_Gbps, {659, 8.5}, {1499, 24.9}, {1090, 747.0 / 64}},
    {800_Gbps, {1399, 15}, {2248, 24.9 * 2}, {1400, 913.0 / 64}},
}};
constexpr double kGuessedCopperDollars = 200;
constexpr double kGuessedFibreDollars = 50;

/// Another rate is priced in proportion to the next listed one.
PriceAndPower listed_at(Rate rate, PriceAndPower ListedRate::*part) {
  const auto* const next = std::ranges::lower_bound(kListedRates, rate, {}, &ListedRate::rate);
  const ListedRate& listed = next == kListedRates.end() ? kListedRates.back() : *next;
  return {(listed.*part).dollars * (rate / listed.rate),
          (listed.*part).watts * (rate / listed.rate)};
}

Value parts_keys(const Value& settings) {
  return resolve(
      settings["cost"]["parts"].given() ? settings["cost"]["parts"] : Value(Value::Map{}),
      parts_param(), "cost.parts");
}

std::string rated_name(Rate rate, const char* part) {
  return fmt::format("{:.6g}G {}", in_gbps(rate), part);
}

class BillOfMaterials {
 public:
  explicit BillOfMaterials(const Scenario& scenario)
      : scenario_(scenario),
        graph_(scenario.graph),
        keys_(parts_keys(scenario.settings)),
        copper_delay_(copper_delay(scenario.settings)) {}

  Parts count() && {
    for (NodeId node = 0; node < graph_.nodes(); ++node) {
      if (graph_.ports(node).empty()) continue;  // a GPU that shares another's NIC
      add_optics(node, graph_.is_host(node) ? add_nic(node) : add_switch(node));
    }
    parts_.cables = std::ssize(graph_.links());
    parts_.copper_cables = std::ranges::count_if(
        graph_.links(), [this](const Link& link) { return link.cable.delay <= copper_delay_; });
    add(Kind::fibre, "fibre", parts_.cables - parts_.copper_cables, {kGuessedFibreDollars},
        "fibre");
    add(Kind::copper, "copper cable", parts_.copper_cables, {kGuessedCopperDollars}, "copper");
    for (auto& [key, line] : lines_) {
      parts_.dollars += static_cast<double>(line.count) * line.dollars_each;
      parts_.watts += static_cast<double>(line.count) * line.watts_each;
      parts_.lines.push_back(std::move(line));
    }
    parts_.years = keys_["years"].number();
    parts_.kwh = keys_["kwh"].number();
    return std::move(parts_);
  }

 private:
  using Kind = PartLine::Kind;

  void add(Kind kind, const std::string& name, std::int64_t count, PriceAndPower usual,
           const std::string& key) {
    using enum PartLine::Basis;
    if (count == 0) return;
    const PartLine::Basis basis = kind >= Kind::fibre ? guess : list_price;
    const PartLine line{kind,
                        name,
                        0,
                        keys_[key].value_or(usual.dollars),
                        keys_[key + "_watts"].value_or(usual.watts),
                        keys_[key].given() ? given : basis};
    lines_.try_emplace({kind, name}, line).first->second.count += count;
  }

  Rate fastest_link(NodeId node) const {
    Rate fastest;
    for (const Graph::End& end : graph_.ports(node)) {
      fastest = std::max(fastest, graph_.cable(end).rate);
    }
    return fastest;
  }

  /// The links into several planes are one port, split.
  Rate unsplit_port(NodeId node) const {
    const Rate link = fastest_link(node);
    const std::int64_t fit =
        std::max<std::int64_t>(kListedRates.back().rate.count() / link.count(), 1);
    return link * std::min<std::int64_t>(graph_.planes(), fit);
  }

  /// These two return the rate of one of the device's ports.
  Rate add_nic(NodeId host) {
    const Rate rate = graph_.total_rate(host);
    ++parts_.nics;
    add(Kind::nic, rated_name(rate, "NIC"), 1, listed_at(rate, &ListedRate::nic), "nic");
    return unsplit_port(host);
  }

  /// A chip is bought whole. Where none is named, only the ports in use are priced.
  Rate add_switch(NodeId node) {
    const Fleet<SwitchConfig>& fleet = scenario_.switches;
    const Model* model =
        find_preset(switch_models(),
                    fleet.variants[fleet.variant_of[node - graph_.hosts()]].keys["model"].text());
    const Rate port = model == nullptr ? unsplit_port(node) : model->ports.fastest_port;
    const Rate capacity = model == nullptr ? graph_.total_rate(node) : model->ports.capacity;
    const std::int64_t ports = divide_up(capacity.count(), port.count());
    const PriceAndPower each = listed_at(port, &ListedRate::switch_port);
    const auto real = static_cast<double>(ports);
    ++parts_.switches;
    if (model == nullptr && !keys_["switch"].given() && !keys_["switch_watts"].given()) {
      add(Kind::switch_port, rated_name(port, "switch port"), ports, each, "switch");
    } else {
      add(Kind::whole_switch,
          fmt::format("{}switch, {} x {:.6g}G", model == nullptr ? "" : model->name + ' ', ports,
                      in_gbps(port)),
          1, {each.dollars * real, each.watts * real}, "switch");
    }
    return port;
  }

  /// Links that are slower than a port share its optic.
  void add_optics(NodeId node, Rate port) {
    Rate optical;
    for (const Graph::End& end : graph_.ports(node)) {
      if (graph_.cable(end).delay > copper_delay_) optical += graph_.cable(end).rate;
    }
    const std::int64_t count = divide_up(optical.count(), port.count());
    parts_.optics += count;
    add(Kind::optic, rated_name(port, "optic"), count, listed_at(port, &ListedRate::optic),
        "optic");
  }

  const Scenario& scenario_;
  const Graph& graph_;
  Value keys_;
  Time copper_delay_;
  std::map<std::pair<Kind, std::string>, PartLine> lines_;
  Parts parts_;
};

}  // namespace

Param parts_param() {
  const auto amount = [](const char* key, const char* help) {
    return param::number(key, "", help).range(0, 1e9);
  };
  return param::group(
             "parts", "Your own prices and power, in place of the list prices for each rate",
             {amount("switch", "Dollars for one switch"), amount("nic", "Dollars for one NIC"),
              amount("optic", "Dollars for one transceiver"),
              amount("fibre", "Dollars for one optical cable, without its transceivers"),
              amount("copper", "Dollars for one copper cable"),
              amount("switch_watts", "What one switch draws, without its optics"),
              amount("nic_watts", "What one NIC draws, without its optics"),
              amount("optic_watts", "What one transceiver draws"),
              param::length("copper_reach", "Cables up to this length are copper; 3m by default")
                  .range(0, 1e3),
              param::number("years", "5", "The price is written off over so many").range(0.1, 100),
              param::number("kwh", "0.1", "Dollars for a kilowatt-hour").range(0, 1e3)})
      .optional();
}

Parts count_parts(const Scenario& scenario) { return BillOfMaterials(scenario).count(); }

std::string copper_reach(const Value& settings) {
  const Value& given = settings["cost"]["parts"]["copper_reach"];
  return given.given() ? given.text() : "3m";
}

Time copper_delay(const Value& settings) {
  return read_cable(Value(Value::Map{{"length", Value(copper_reach(settings))}}), {}).delay;
}

}  // namespace weft
