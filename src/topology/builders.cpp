#include "topology/builders.hpp"

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"
#include "settings/ranges.hpp"
#include "topology/cables.hpp"
#include "topology/server_keys.hpp"

namespace weft {
namespace {

Registry<Wiring> topologies() {
  Registry<Wiring> registry;
  add_clos_topologies(registry);
  add_custom_topology(registry);
  return registry;
}

/// Copies the switches and every link once for each plane. The hosts are shared.
Wiring in_planes(Wiring one, std::uint32_t planes) {
  if (planes == 1) return one;
  Wiring all{one.hosts, one.host_names, {}, {}, planes, one.servers};
  for (std::uint32_t plane = 0; plane < planes; ++plane) {
    const auto offset = static_cast<NodeId>(all.switch_names.size());
    const auto copy_of = [&](NodeId node) { return node < one.hosts ? node : node + offset; };
    for (const std::string& name : one.switch_names) {
      all.switch_names.push_back(fmt::format("p{}-{}", plane, name));
    }
    for (const Link& link : one.links) {
      all.links.push_back({copy_of(link.a), copy_of(link.b), link.cable});
    }
  }
  return all;
}

void check_ports(const Graph& graph, const Where& where) {
  for (HostId host = 0; host < graph.hosts(); ++host) {
    const HostId nic = graph.servers().nic_of(host);
    if (nic == host || graph.ports(host).empty()) continue;
    refuse(where,
           "topology: {} has a link, but shares the NIC of {}; move the link there, or remove "
           "nics_per_server",
           printable(graph.name(host)), printable(graph.name(nic)));
  }
  for (NodeId node = 0; node < graph.nodes(); ++node) {
    const std::int64_t limit = graph.is_host(node) ? limits::kHostPorts : limits::kSwitchPorts;
    if (std::ssize(graph.ports(node)) <= limit) continue;
    refuse(where, "topology: {} has {} links, past the limit of {}; give it fewer",
           printable(graph.name(node)), graph.ports(node).size(), with_commas(limit));
  }
}

}  // namespace

Params link_selector_params() {
  return {param::list("link", "Two nodes: every link between them, in both directions",
                      param::text("", "", ""))
              .required(),
          param::members("index", "Picks among parallel links, counted from 0")};
}

Param topology_param() {
  return param::choice(
             "topology", "", "The fabric. A host is one GPU with its NIC", topologies().kinds(),
             Params{param::group("link", "Every link, unless another key says otherwise",
                                 cable_params("400Gbps", "1us")),
                    param::group("uplink", "Links between switches, where they differ from `link`",
                                 cable_params()),
                    param::integer(
                        "planes", "1",
                        "Copies of the switches, called `p0-leaf0` and so on. Each host has a "
                        "link into each")
                        .range(1, limits::kHostPorts),
                    param::list("overrides", "Single links that differ",
                                param::group("", "", link_selector_params() + cable_params()))} +
                 server_params())
      .required();
}

NodeId find_node(const Graph& graph, const Value& name) {
  std::optional<NodeId> node = graph.find(name.text());
  if (!node) node = graph.find("host" + name.text());
  // An imported host is called `server/adapter`.
  std::vector<HostId> own;
  for (HostId host = 0; !node && host < graph.hosts(); ++host) {
    if (same_name(split(graph.name(host), '/')[0], name.text())) own.push_back(host);
  }
  if (own.size() == 1) return own[0];
  if (own.size() > 1) {
    refuse(name.where(), "the server {} has {} hosts; name one, such as {}", in_quotes(name.text()),
           own.size(), printable(graph.name(own[0])));
  }
  if (!node) {
    refuse(name.where(), "no node is called {}; {}", in_quotes(name.text()),
           graph.suggest_name(name.text()));
  }
  return *node;
}

std::vector<LinkId> select_links(const Graph& graph, const Value& selector) {
  const Value& link = selector["link"];
  const Value::List& ends = link.items();
  if (ends.size() != 2) refuse(link.where(), "a link has two ends, like [leaf0, spine3]");
  std::vector<LinkId> all =
      graph.links_between(find_node(graph, ends[0]), find_node(graph, ends[1]));
  const std::string between =
      fmt::format("between {} and {}", printable(ends[0].text()), printable(ends[1].text()));
  if (all.empty()) {
    refuse(link.where(), "there is no link {}; name two nodes that are cabled together", between);
  }
  if (!selector["index"].given()) return all;
  std::vector<LinkId> chosen;
  for (const std::uint32_t index :
       expand_members(selector["index"], "index", "links " + between, all.size())) {
    chosen.push_back(all[index]);
  }
  return chosen;
}

Graph build_graph(const Value& topology) {
  Wiring wiring = topologies().make(topology);
  const auto planes = static_cast<std::uint32_t>(topology["planes"].integer());
  check_fabric_size(topology.where(), wiring.hosts,
                    static_cast<double>(wiring.switch_names.size() * planes),
                    static_cast<double>(wiring.links.size() * planes));
  Graph graph(in_planes(std::move(wiring), planes));
  check_ports(graph, topology.where());
  for (const Value& change : topology["overrides"].items()) {
    for (const LinkId link : select_links(graph, change)) {
      graph.set_cable(link, read_cable(change, graph.links()[link].cable));
    }
  }
  return graph;
}

}  // namespace weft
