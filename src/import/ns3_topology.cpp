// Reads ns-3's topology file, and turns it into a scenario's `topology`.
#include <algorithm>
#include <map>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/ns3.hpp"
#include "workload/traces/ns3_table.hpp"

namespace weft {
namespace {

Cable most_common(const std::vector<Cable>& cables) {
  std::vector<std::pair<Rate, Time>> kinds;
  kinds.reserve(cables.size());
  for (const Cable& cable : cables) kinds.emplace_back(cable.rate, cable.delay);
  const auto [rate, delay] = commonest(kinds);
  return {rate, delay};
}

Value cable_keys(const Cable& cable) {
  return map_of({{"rate", cable.rate}, {"delay", cable.delay}});
}

}  // namespace

Rate parse_ns3_rate(std::string_view word) {
  std::string text(word);
  double scale = 1;
  for (const std::string_view bytes : {"Bps", "B/s"}) {
    if (!text.ends_with(bytes)) continue;
    text[text.size() - bytes.size()] = 'b';
    scale = 8;
  }
  if (const std::size_t binary = text.find("ib"); binary != std::string::npos && binary > 0) {
    const std::size_t power = std::string_view("kmg").find(lower_case(text)[binary - 1]) + 1;
    for (std::size_t i = 0; i < power; ++i) scale *= 1.024;
    text.erase(binary, 1);
  }
  const Rate rate = parse_rate(is_bare_number(text) ? text + "bps" : text);
  if (rate < Rate{} || rate.real() * scale > (100'000_Gbps).real()) {
    throw BadText(in_quotes(word) + " is out of range");
  }
  return Rate(std::llround(rate.real() * scale));
}

bool is_ns3_topology(const SourceFile& file) { return Ns3Table(file).header_size() == 3; }

Ns3Topology read_ns3_topology(const SourceFile& file) {
  Ns3Table words(file);
  Ns3Topology topology;
  topology.nodes =
      static_cast<std::uint32_t>(words.take_integer("the number of nodes", 2, limits::kHosts));
  const std::int64_t switches = words.take_integer("the number of switches", 0, topology.nodes - 1);
  const std::int64_t links = words.take_integer("the number of links", 1, limits::kLinks);
  const Where header = words.where();
  const auto node = [&](const char* what) {
    return static_cast<std::uint32_t>(words.take_integer(what, 0, topology.nodes - 1));
  };
  for (std::int64_t i = 0; i < switches; ++i) {
    if (!topology.switches.insert(node("a switch's id")).second) {
      refuse(words.where(), "a switch is listed twice; check the number of switches");
    }
  }
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> pairs;
  for (std::int64_t row = 0; row < links; ++row) {
    words.expect_row(header, "links", links, row);
    Ns3Topology::Wire wire;
    wire.a = node("a link's first node");
    const Where start = words.where();
    wire.b = node("a link's second node");
    wire.cable.rate = words.parsed(words.take("the rate"), "the rate", parse_ns3_rate);
    wire.cable.delay = words.parsed(words.take("the delay"), "the delay",
                                    [](std::string_view word) { return parse_offset(word, "s"); });
    wire.error_rate = words.parsed(words.take("the error rate"), "the error rate", parse_number);
    words.end_row(start, "a b rate delay error_rate");
    if (wire.a == wire.b || wire.cable.rate < 1_Mbps) {
      refuse(start, "a link joins two different nodes, at 1Mbps or more");
    }
    if (wire.error_rate < 0 || wire.error_rate > 1) {
      refuse(start, "the error rate is {}; it must be 0 to 1", wire.error_rate);
    }
    const auto [entry, added] = pairs.emplace(std::minmax(wire.a, wire.b), topology.wires.size());
    (added ? topology.wires.emplace_back() : topology.wires[entry->second]) = wire;
  }
  if (std::ssize(topology.wires) < links) {
    topology.ignored.emplace_back(
        "of several links between two nodes only the last is kept, as ns-3 routes over no other");
  }
  words.note_surplus("links", static_cast<std::size_t>(links), topology.ignored);
  return topology;
}

std::vector<std::uint32_t> Ns3Topology::host_ids() const {
  std::vector<std::uint32_t> ids;
  for (std::uint32_t id = 0; id < nodes; ++id) {
    if (!switches.contains(id)) ids.push_back(id);
  }
  return ids;
}

std::vector<std::string> Ns3Topology::names() const {
  std::vector<std::string> names;
  for (std::uint32_t id = 0, hosts = 0; id < nodes; ++id) {
    names.push_back(switches.contains(id) ? fmt::format("switch{}", id)
                                          : fmt::format("host{}", hosts++));
  }
  return names;
}

Value ns3_loss(const std::vector<std::string>& names, const Ns3Topology::Wire& wire,
               double probability) {
  return map_of({{"kind", std::string("loss")},
                 {"link", Value::List{Value(names[wire.a]), Value(names[wire.b])}},
                 {"probability", probability}});
}

void import_ns3_topology(const Ns3Topology& topology, Draft& draft) {
  const auto joins_switches = [&](const Ns3Topology::Wire& wire) {
    return topology.switches.contains(wire.a) && topology.switches.contains(wire.b);
  };
  std::vector<Cable> host_cables;
  std::vector<Cable> uplinks;
  for (const Ns3Topology::Wire& wire : topology.wires) {
    (joins_switches(wire) ? uplinks : host_cables).push_back(wire.cable);
  }
  const Cable host_cable = most_common(host_cables.empty() ? uplinks : host_cables);
  const Cable uplink = uplinks.empty() ? host_cable : most_common(uplinks);
  draft.set("topology.kind", std::string("custom"));
  draft.at("topology.link") = cable_keys(host_cable);
  if (!uplinks.empty()) draft.at("topology.uplink") = cable_keys(uplink);

  const std::vector<std::string> names = topology.names();
  for (const Ns3Topology::Wire& wire : topology.wires) {
    const Value::List ends = {Value(names[wire.a]), Value(names[wire.b])};
    draft.at("topology.links").edit_items().emplace_back(ends);
    if (wire.error_rate > 0) {
      draft.at("faults").edit_items().push_back(ns3_loss(names, wire, wire.error_rate));
    }
    const Cable& usual = joins_switches(wire) ? uplink : host_cable;
    if (wire.cable.rate == usual.rate && wire.cable.delay == usual.delay) continue;
    draft.at("topology.overrides")
        .edit_items()
        .push_back(
            map_of({{"link", ends}, {"rate", wire.cable.rate}, {"delay", wire.cable.delay}}));
  }
  for (const std::string& remark : topology.ignored) draft.note("The topology file: {}.", remark);
}

}  // namespace weft
