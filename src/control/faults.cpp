#include "control/faults.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/registry.hpp"
#include "core/spelling.hpp"
#include "topology/builders.hpp"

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

Fault switches_down(const Graph& graph, NodeId first, std::uint32_t count,
                    const std::string& what) {
  std::set<LinkId> links;
  for (NodeId node = first; node < first + count; ++node) {
    for (const Graph::End& end : graph.ports(node)) links.insert(end.link);
  }
  Fault fault;
  fault.description = what + " is down";
  fault.links.assign(links.begin(), links.end());
  fault.down = true;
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

FaultKinds fault_kinds() {
  const Param one_way =
      param::boolean("one_way", "false", "Spares the direction from the second node to the first");
  FaultKinds kinds;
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
  kinds.add({"switch-down",
             "All of a switch's links go down",
             {param::text("switch", "", "Its name").required()}},
            [](const Value& keys, const Graph& graph, Seed) {
              const NodeId node = find_node(graph, keys["switch"]);
              if (graph.is_host(node)) {
                refuse(keys["switch"].where(), "switch: {} is a host; name a switch",
                       in_quotes(graph.name(node)));
              }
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
