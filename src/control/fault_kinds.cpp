// The kinds of fault that a scenario can name.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "control/drains.hpp"
#include "control/faults.hpp"
#include "control/fec.hpp"
#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"
#include "settings/ranges.hpp"
#include "settings/registry.hpp"
#include "topology/builders.hpp"
#include "topology/routes.hpp"

namespace weft {
namespace {

using FaultKinds = Registry<Fault, const Graph&, Seed>;

/// A link is in the tier of its lower end: 0 from a host, 1 from a leaf, 2 from a spine.
std::vector<LinkId> sample_links(const Value& keys, const Graph& graph, Seed seed) {
  const std::string tier = keys["tier"].text();
  const std::vector<int> height = graph.heights();
  std::vector<LinkId> links;
  for (LinkId id = 0; id < graph.links().size(); ++id) {
    const int lower = std::min(height[graph.links()[id].a], height[graph.links()[id].b]);
    const bool wanted = tier == "all" || (tier == "fabric" && lower > 0) ||
                        tier == std::array{"host", "spine", "core"}.at(
                                    static_cast<std::size_t>(std::min(lower, 2)));
    if (wanted) links.push_back(id);
  }
  const auto count = static_cast<std::size_t>(
      std::llround(keys["share"].number() * static_cast<double>(links.size())));
  if (count == 0) {
    refuse(keys.where(),
           "links: that share of the {} links in tier {} is none; raise it, or choose another tier",
           links.size(), tier);
  }
  seed.stream().shuffle(links);
  links.resize(count);
  return links;
}

Fault on_links(const Value& keys, const Graph& graph, Seed seed, const std::string& effect) {
  Fault fault;
  const bool sampled = keys["links"].given();
  if (!sampled && !keys["link"].given()) {
    refuse(keys.where(),
           "this fault needs \"link\", like [leaf0, spine3], or \"links\", like {{share: 10%}}");
  }
  if (sampled && (keys["index"].given() || keys["one_way"].value_or(false))) {
    refuse(keys.where(), "index and one_way go with \"link\", not \"links\"; remove them");
  }
  fault.links = sampled ? sample_links(keys["links"], graph, seed) : select_links(graph, keys);
  if (sampled) {
    fault.description = fmt::format("each of {} links {}", fault.links.size(), effect);
    return fault;
  }
  const Value::List& ends = keys["link"].items();
  const NodeId from = find_node(graph, ends[0]);
  fault.description = fmt::format("link [{}, {}] {}", graph.name(from),
                                  graph.name(find_node(graph, ends[1])), effect);
  if (keys["one_way"].value_or(false)) fault.only_from = from;
  return fault;
}

Fault on_nodes(const Graph& graph, NodeId first, std::uint32_t count,
               const std::string& description) {
  std::set<LinkId> links;
  for (NodeId node = first; node < first + count; ++node) {
    for (const Graph::End& end : graph.ports(node)) links.insert(end.link);
  }
  Fault fault;
  fault.description = description;
  fault.links.assign(links.begin(), links.end());
  return fault;
}

Fault switches_down(const Graph& graph, NodeId first, std::uint32_t count,
                    const std::string& what) {
  Fault fault = on_nodes(graph, first, count, what + " is down");
  fault.down = true;
  return fault;
}

NodeId named_switch(const Value& name, const Graph& graph) {
  const NodeId node = find_node(graph, name);
  if (graph.is_host(node)) {
    refuse(name.where(), "switch: {} is a host; name a switch", in_quotes(graph.name(node)));
  }
  return node;
}

Fault on_host(const Value& keys, const Graph& graph, const std::string& effect) {
  const Value& name = keys["host"];
  const NodeId host = name.is<std::int64_t>()
                          ? expand_members(name, "host", "hosts", graph.hosts())[0]
                          : find_node(graph, name);
  if (!graph.is_host(host)) {
    refuse(name.where(), "host: {} is a switch; name a host", in_quotes(graph.name(host)));
  }
  if (const HostId nic = graph.servers().nic_of(host); nic != host) {
    refuse(name.where(),
           "host: {} shares the NIC of {}, and a fault acts through a NIC; name that host",
           in_quotes(graph.name(host)), in_quotes(graph.name(nic)));
  }
  Fault fault = on_nodes(graph, host, 1, graph.name(host) + ' ' + effect);
  fault.host = host;
  return fault;
}

Fault flap(const Value& keys, const Graph& graph, Seed seed) {
  Fault fault = on_links(keys, graph, seed, "flaps");
  const Time period = keys["period"].time();
  fault.down = true;
  fault.flapping = {period, keys["down"].value_or(period / 2)};
  if (fault.flapping->down >= period) {
    refuse(keys["down"].where(),
           "down must be shorter than the period of {}; for one outage use link-down",
           to_text(period));
  }
  const double cycles = keys["for"].value_or(limits::kHorizon) / period;
  if (cycles <= limits::kFaultCycles) return fault;
  if (keys["for"].given()) {
    refuse(keys["for"].where(), "that is over {} flaps; shorten \"for\", or lengthen the period",
           with_commas(limits::kFaultCycles));
  }
  fault.description += fmt::format(" up to {} times", with_commas(limits::kFaultCycles));
  fault.until = keys["at"].time() + period * limits::kFaultCycles;
  fault.is_endless_flap = true;
  return fault;
}

Fault bit_errors(const Value& keys, const Graph& graph, Seed seed) {
  constexpr double kTypicalBurst = 0.1;
  Fault fault = on_links(keys, graph, seed, "has bit errors");
  fault.ber = {
      .from = keys["from"].value_or(kHealthyBer),
      .to = keys["ber"].number(),
      .ramp = keys["ramp"].value_or(Time{}),
      .spell = keys["spell"].value_or(Time{}),
      .burst = keys["burst"].text() == "true" ? kTypicalBurst : keys["burst"].value_or(0.0),
      .seed = seed.of("spells")};
  if (keys["from"].given() && fault.ber->ramp == Time{} && fault.ber->spell == Time{}) {
    refuse(keys["from"].where(),
           "from is the BER before a ramp or between spells; add \"ramp\", like 4ms. For the time "
           "when the fault begins, write \"at\"");
  }
  return fault;
}

Fault maintenance(const Value& keys, const Graph& graph, Seed /*seed*/) {
  const NodeId node = named_switch(keys["switch"], graph);
  Fault fault = on_nodes(graph, node, 1, "switch " + graph.name(node) + " is drained");
  fault.maintained = node;
  if (!Drains(graph).add(0, fault.links, healthy_capacity(graph))) {
    refuse(keys["switch"].where(),
           "some hosts have no way around {}, so it cannot be drained without loss; use "
           "switch-down, or add planes",
           in_quotes(graph.name(node)));
  }
  return fault;
}

Params fault_link_params() {
  Params params = link_selector_params();
  params[0].is_required = false;
  params[0].rival = "links";
  params.push_back(
      param::group("links", "A seeded sample of links",
                   {param::word("tier", "fabric", {"host", "spine", "core", "fabric", "all"},
                                "The links of hosts, from leaves to spines, from spines to cores, "
                                "between any switches, or all"),
                    param::number("share", "", "The share of them").required().range(0, 1)})
          .instead_of("link")
          .optional());
  return params;
}

void add_link_faults(FaultKinds& kinds) {
  const Param one_way =
      param::boolean("one_way", "false", "Spares the direction from the second node to the first");
  kinds.add(
      {"link-down", "Both ends see it at once. What is on the link, or queued for it, is lost",
       fault_link_params()},
      [](const Value& keys, const Graph& graph, Seed seed) {
        Fault fault = on_links(keys, graph, seed, "is down");
        fault.down = true;
        return fault;
      });
  kinds.add(
      {"link-slow", "The link runs at a share of its rate",
       fault_link_params() +
           Params{param::number("factor", "", "That share").required().range(1e-4, 1), one_way}},
      [](const Value& keys, const Graph& graph, Seed seed) {
        Fault fault = on_links(keys, graph, seed, "is slow");
        fault.factor = keys["factor"].number();
        return fault;
      });
  kinds.add({"loss", "The link drops packets silently, and stays up",
             fault_link_params() +
                 Params{param::number("probability", "", "For each packet").required().range(0, 1),
                        one_way}},
            [](const Value& keys, const Graph& graph, Seed seed) {
              Fault fault = on_links(keys, graph, seed, "drops packets");
              fault.loss = keys["probability"].number();
              return fault;
            });
  kinds.add({"link-flap", "The link goes down at the start of every period, and comes back",
             fault_link_params() +
                 Params{param::time("period", "", "From one outage to the next")
                            .required()
                            .range(1_us, limits::kDuration),
                        param::time("down", "",
                                    "How long each outage lasts; half of the period by default")
                            .range(1_ps, limits::kDuration)}},
            flap);
  kinds.add({"ber", "Bit errors, which FEC corrects until they get too many",
             fault_link_params() +
                 Params{param::number("ber", "", "The share of bits that are wrong before FEC")
                            .required()
                            .range(1e-15, 0.5),
                        param::number("from", "",
                                      "The BER before a ramp, and between spells; 1e-8 by default")
                            .range(1e-15, 0.5),
                        param::time("ramp", "", "It climbs logarithmically over this time"),
                        param::time("spell", "",
                                    "It comes and goes: each stretch of this length after the "
                                    "first is back at `from` with even odds")
                            .range(1_us, limits::kDuration),
                        param::number(
                            "burst", "0",
                            "The chance that an error runs on into the next symbol; `true` is 0.1")
                            .range(0, 0.9)
                            .or_word("true")
                            .or_word("false"),
                        one_way}},
            bit_errors);
}

void add_device_faults(FaultKinds& kinds) {
  const Param host = param::host("host", "Its number or name").required();
  kinds.add({"host-slow",
             "A host computes, and feeds its NIC, at a share of its speed",
             {host, param::number("factor", "", "That share").required().range(kSlowestHost, 1)}},
            [](const Value& keys, const Graph& graph, Seed) {
              Fault fault = on_host(keys, graph, "is slow");
              fault.feed = keys["factor"].number();
              return fault;
            });
  kinds.add(
      {"receiver-slow",
       "A NIC takes packets in at a share of its rate, and pauses its switch",
       {host,
        param::number("factor", "", "That share; 0 is a pause storm").required().range(0, 1)}},
      [](const Value& keys, const Graph& graph, Seed) {
        Fault fault = on_host(keys, graph, "receives slowly");
        fault.intake = keys["factor"].number();
        return fault;
      });
  kinds.add({"maintenance",
             "A switch is drained without loss, and the event is logged",
             {param::text("switch", "", "Its name").required()}},
            maintenance);
  kinds.add({"switch-down",
             "All of a switch's links go down",
             {param::text("switch", "", "Its name").required()}},
            [](const Value& keys, const Graph& graph, Seed) {
              const NodeId node = named_switch(keys["switch"], graph);
              return switches_down(graph, node, 1, "switch " + graph.name(node));
            });
  kinds.add({"plane-down",
             "All of a plane's links go down",
             {param::integer("plane", "", "Its number, from 0").required()}},
            [](const Value& keys, const Graph& graph, Seed) {
              const std::int64_t plane = keys["plane"].integer();
              if (plane >= graph.planes()) {
                refuse(keys["plane"].where(), "plane: there is no plane {}; the planes are 0 to {}",
                       plane, graph.planes() - 1);
              }
              const std::uint32_t size = graph.switches() / graph.planes();
              return switches_down(graph, graph.hosts() + static_cast<std::uint32_t>(plane) * size,
                                   size, fmt::format("plane {}", plane));
            });
}

FaultKinds fault_kinds() {
  FaultKinds kinds;
  add_link_faults(kinds);
  add_device_faults(kinds);
  return kinds;
}

}  // namespace

Param faults_param() {
  return param::list(
      "faults", "What goes wrong, and when",
      param::choice("", "", "", fault_kinds().kinds(),
                    {param::text("name", "", "Its name in results. By default its kind"),
                     param::time("at", "0", "When it begins"),
                     param::time("for", "", "How long it lasts; for ever by default")
                         .range(1_ps, 86'400_s)}));
}

std::vector<Fault> read_faults(const Value& faults, const Graph& graph, Seed seed) {
  const FaultKinds kinds = fault_kinds();
  std::vector<Fault> list;
  std::set<std::string> names;
  for (const Value& keys : faults.items()) {
    const std::string name = keys["name"].text();
    if (!names.insert(name).second) {
      refuse(keys["name"].where(), "two faults are called {}; rename one", in_quotes(name));
    }
    Fault& fault = list.emplace_back(kinds.make(keys, graph, seed.of(name)));
    fault.name = name;
    fault.kind = keys.kind();
    fault.at = keys["at"].time();
    if (keys["for"].given()) fault.until = fault.at + keys["for"].time();
  }
  return list;
}

}  // namespace weft
