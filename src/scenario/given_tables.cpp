#include "scenario/given_tables.hpp"

#include "core/spelling.hpp"
#include "io/words.hpp"

namespace weft {
namespace {

void read_table_row(const Graph& graph, const Value& row, PortTables& tables) {
  const std::vector<std::string> words = words_of(row.text());
  const std::optional<NodeId> node = words.empty() ? std::nullopt : graph.find(words[0]);
  if (!node || graph.is_host(*node) || words.size() != graph.hosts() + 1) {
    refuse(row.where(),
           "tables: a row is a switch's name and a port for each of the {} hosts; "
           "import the dump again if the topology has changed",
           graph.hosts());
  }
  for (HostId host = 0; host < graph.hosts(); ++host) {
    const std::string& word = words[host + 1];
    if (word == "-") continue;
    if (!is_digits(word) || word.size() > 5 || std::stoul(word) >= graph.ports(*node).size()) {
      refuse(row.where(), "tables: {} has no port {}; its ports are 0 to {}", printable(words[0]),
             in_quotes(word), graph.ports(*node).size() - 1);
    }
    tables.port(*node, host) = static_cast<PortId>(std::stoul(word));
  }
}

bool route_arrives(const Graph& graph, const PortTables& tables, NodeId node, HostId host) {
  for (std::uint32_t hops = 0; !graph.is_host(node) && hops < graph.switches(); ++hops) {
    if (tables.port(node, host) == PortTables::kNoPort) return false;
    node = graph.ports(node)[tables.port(node, host)].peer;
  }
  return node == host;
}

}  // namespace

PortTables given_tables(const Graph& graph, const Value& rows) {
  PortTables tables(graph);
  for (const Value& row : rows.items()) read_table_row(graph, row, tables);
  for (NodeId node = graph.hosts(); node < graph.nodes(); ++node) {
    for (HostId host = 0; host < graph.hosts(); ++host) {
      if (tables.port(node, host) == PortTables::kNoPort ||
          route_arrives(graph, tables, node, host)) {
        continue;
      }
      refuse(rows.where(),
             "tables: the route from {} to {} never arrives; give every switch's whole "
             "table, from a fabric that is at rest",
             printable(graph.name(node)), printable(graph.name(host)));
    }
  }
  return tables;
}

}  // namespace weft
