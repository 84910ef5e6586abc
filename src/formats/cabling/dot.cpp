#include <cgraph.h>

#include <algorithm>
#include <memory>

#include "core/spelling.hpp"
#include "formats/cabling/readers.hpp"
#include "formats/cabling/roles.hpp"
#include "formats/document.hpp"

namespace weft {
namespace {

/// The text from its `graph` on, on the same lines as before. `strict` goes too, as it would merge
/// parallel cables.
std::optional<std::string> graph_text(const SourceFile& file) {
  for (Words words(file); !words.at_end(); words.skip_line()) {
    std::string_view word = words.take("");
    if (same_name(word, "strict") && !words.at_end()) word = words.take("");
    const std::string keyword = lower_case(word.substr(0, word.find_first_of("{\"")));
    if (keyword != "graph" && keyword != "digraph") continue;
    const auto start = static_cast<std::size_t>(word.data() - file.text.data());
    const std::size_t brace = file.text.find('{', start);
    if (brace == std::string::npos) break;
    const std::string head = file.text.substr(start, brace - start);
    if (words_of(head).size() > 2 && head.find('"') == std::string::npos) continue;  // a title
    const auto lines = std::ranges::count(std::string_view(file.text).substr(0, start), '\n');
    return std::string(static_cast<std::size_t>(lines), '\n') + file.text.substr(start);
  }
  return std::nullopt;
}

std::string attribute(void* object, std::string name) {
  const char* value = agget(object, name.data());
  return value == nullptr ? "" : value;
}

[[noreturn]] void refuse_dot(const Where& source) {
  const std::unique_ptr<char, decltype(&std::free)> message(aglasterr(), std::free);
  const std::string text = message ? message.get() : "";
  const std::size_t line = text.find("line ");
  refuse(source.at_line(line == std::string::npos ? 1 : std::max(std::atoi(&text[line + 5]), 1)),
         "this is not valid DOT; put names in quotes, as in \"leaf01\":\"swp1\" -- "
         "\"spine01\":\"swp1\", and close the graph with }}");
}

NamedCable cable_of(Agedge_t* edge, const Where& source) {
  NamedCable cable{agnameof(agtail(edge)), attribute(edge, "tailport"), agnameof(aghead(edge)),
                   attribute(edge, "headport"), source};
  const std::string what = printable(fmt::format("the cable from {} to {}", cable.a, cable.b));
  if (const Value speed(attribute(edge, "speed"), source); !speed.text().empty()) {
    // A bare speed counts Mb/s, as in ethtool.
    cable.rate = read_as(speed, what, [](const std::string& text) {
      return parse_rate(is_bare_number(text) ? text + "Mbps" : text);
    });
  }
  if (const Value length(attribute(edge, "length"), source); !length.text().empty()) {
    cable.delay = read_as(length, what, cable_delay);
  }
  return cable;
}

}  // namespace

bool is_dot(const SourceFile& file) { return graph_text(file).has_value(); }

void read_dot(const SourceFile& file, CablePlan& plan, Draft& draft) {
  agseterr(AGMAX);  // keeps its messages off stderr
  agreadline(1);
  const std::unique_ptr<Agraph_t, decltype(&agclose)> graph(
      agmemread(graph_text(file).value_or(file.text).c_str()), agclose);
  if (!graph) refuse_dot(file.where());
  std::vector<NodeClues> nodes;
  std::vector<NamedCable> cables;
  for (Agnode_t* node = agfstnode(graph.get()); node != nullptr;
       node = agnxtnode(graph.get(), node)) {
    nodes.push_back({agnameof(node), attribute(node, "function") + ' ' + attribute(node, "role"),
                     attribute(node, "os")});
    for (Agedge_t* edge = agfstout(graph.get(), node); edge != nullptr;
         edge = agnxtout(graph.get(), edge)) {
      cables.push_back(cable_of(edge, file.where()));
    }
  }
  add_lab(nodes, cables, file.where(), plan, draft);
}

}  // namespace weft
