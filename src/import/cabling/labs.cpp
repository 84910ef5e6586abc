// Reads cabling from the topology files of NVIDIA Air and containerlab.
#include <fmt/ranges.h>

#include <set>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/cabling/readers.hpp"
#include "import/cabling/roles.hpp"
#include "io/document.hpp"

namespace weft {
namespace {

const Value& air_content(const Value& document) {
  return document["content"].given() ? document["content"] : document;
}

/// From `{node: leaf1, interface: e1}` or "leaf1:e1".
std::pair<std::string, std::string> node_and_port(const Value& end) {
  if (!end.is_scalar()) return {end["node"].text(), end["interface"].text()};
  const std::string text = end.text();
  const std::size_t colon = std::min(text.find(':'), text.size());
  return {std::string(trimmed(text.substr(0, colon))),
          std::string(trimmed(text.substr(std::min(colon + 1, text.size()))))};
}

/// Each of `links` is a list of ends. An end that is no node must be one of `outside`.
void add_listed_lab(const SourceFile& file, const std::vector<NodeHints>& nodes,
                    const Value::List& links, const std::set<std::string>& outside, CablePlan& plan,
                    Draft& draft) {
  std::vector<std::string> names;
  names.reserve(nodes.size());
  for (const NodeHints& node : nodes) names.push_back(node.name);
  const std::set<std::string> known(names.begin(), names.end());
  std::vector<NamedCable> cables;
  std::size_t leaving = 0;
  for (const Value& link : links) {
    std::vector<std::pair<std::string, std::string>> ends;
    for (const Value& end : items_of(link, "a link's ends")) {
      const auto [node, port] = node_and_port(end);
      if (known.contains(node)) {
        ends.emplace_back(node, port);
      } else if (!outside.contains(lower_case(node))) {
        refuse(end.where(), "no node is called {}; {}", in_quotes(node), suggest(node, names));
      }
    }
    if (ends.size() > 2) refuse(link.where(), "this link has {} ends; give it two", ends.size());
    if (ends.size() == 2) {
      cables.push_back(
          {ends[0].first, ends[0].second, ends[1].first, ends[1].second, link.where()});
    } else {
      ++leaving;
    }
  }
  if (leaving > 0) {
    draft.note("Left out: {} with an end outside the lab.", count_of(leaving, "link"));
  }
  add_lab(nodes, cables, file.where(), plan, draft);
}

/// A node's own setting, or else its group's, its kind's or the lab's.
std::string inherited(const Value& topology, const Value& node, const char* key,
                      const std::string& kind) {
  for (const Value* level : {&node, &topology["groups"][node["group"].text()],
                             &topology["kinds"][kind], &topology["defaults"]}) {
    if ((*level)[key].given()) return (*level)[key].text();
  }
  return "";
}

}  // namespace

bool is_air_topology(const Value& document) {
  const Value& content = air_content(document);
  return (content["nodes"].given() && content["links"].given()) ||
         (content.is_scalar() && same_name(document["format"].text(), "dot"));
}

void read_air_topology(const SourceFile& file, const Value& document, CablePlan& plan,
                       Draft& draft) {
  const Value& content = air_content(document);
  refuse_repeats(document, {"content"});
  refuse_repeats(content, {"nodes", "links"});
  if (content.is_scalar()) return read_dot({file.path, content.text()}, plan, draft);
  std::vector<NodeHints> nodes;
  for (const auto& [name, node] : entries_of(content["nodes"], "nodes")) {
    nodes.push_back(
        {name, node["function"].text() + ' ' + node["labels"]["role"].text(), node["os"].text()});
  }
  add_listed_lab(file, nodes, items_of(content["links"], "links"), {"outbound", "unconnected"},
                 plan, draft);
}

bool is_containerlab(const Value& document) { return document["topology"]["nodes"].given(); }

void read_containerlab(const SourceFile& file, const Value& document, CablePlan& plan,
                       Draft& draft) {
  const Value& topology = document["topology"];
  refuse_repeats(document, {"topology"});
  refuse_repeats(topology, {"nodes", "links"});
  std::set<std::string> switch_kinds;
  std::vector<NodeHints> nodes;
  for (const auto& [name, node] : entries_of(topology["nodes"], "topology.nodes")) {
    const std::string kind = inherited(topology, node, "kind", "");
    // Every other kind is a network operating system or a bridge.
    const bool may_be_host =
        std::set<std::string>{
            "", "linux", "host", "ext-container", "generic_vm", "k8s-kind", "keysight_ixia-c-one"}
            .contains(lower_case(kind));
    if (!may_be_host) switch_kinds.insert(kind);
    const char* function = may_be_host ? "" : says_management(name) ? "management" : "switch";
    nodes.push_back({name, function, inherited(topology, node, "image", kind)});
  }
  if (!switch_kinds.empty()) {
    draft.note("Nodes of these kinds are taken for switches: {}.", fmt::join(switch_kinds, ", "));
  }
  Value::List links;
  for (const Value& link : items_of(topology["links"], "topology.links")) {
    if (!link["endpoints"].given() && !link["endpoint"].given()) {
      refuse(link.where(),
             "this link has no ends; write endpoints: [\"leaf1:e1-1\", \"spine1:e1-1\"]");
    }
    refuse_repeats(link, {"endpoints"});
    links.push_back(link["endpoints"]);
  }
  add_listed_lab(file, nodes, links, {"host", "mgmt-net", "macvlan"}, plan, draft);
}

}  // namespace weft
