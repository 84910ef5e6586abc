// Reads cabling from Graphviz's DOT files.
#include <cgraph.h>

#include <algorithm>
#include <memory>

#include "core/spelling.hpp"
#include "import/cabling/readers.hpp"
#include "import/cabling/roles.hpp"
#include "io/document.hpp"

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
    return file.text_from(start);
  }
  return std::nullopt;
}

std::string attribute(void* object, std::string name) {
  const char* value = agget(object, name.data());
  return value == nullptr ? "" : value;
}

[[noreturn]] void refuse_dot(const Where& source, std::string_view dot) {
  const std::unique_ptr<char, decltype(&std::free)> message(aglasterr(), std::free);
  const std::string text = message ? message.get() : "";
  const std::size_t line = text.find("line ");
  // Graphviz puts an early end on the line after the last.
  const auto last =
      static_cast<int>(1 + std::ranges::count(dot.substr(0, dot.find_last_not_of('\n')), '\n'));
  refuse(source.at_line(
             line == std::string::npos ? 1 : std::clamp(std::atoi(&text[line + 5]), 1, last)),
         "this is not valid DOT; put names in quotes, as in \"leaf01\":\"swp1\" -- "
         "\"spine01\":\"swp1\", and close the graph with }}");
}

NamedCable cable_of(Agedge_t* edge, const Where& source, Draft& draft) {
  NamedCable cable{agnameof(agtail(edge)), attribute(edge, "tailport"), agnameof(aghead(edge)),
                   attribute(edge, "headport"), source};
  const std::string what = printable(fmt::format("the cable from {} to {}", cable.a, cable.b));
  if (const Value speed(attribute(edge, "speed"), source); !speed.text().empty()) {
    // A bare speed counts Mb/s, as in ethtool.
    cable.rate = read_as(speed, what, [](const std::string& text) {
      return parse_rate(is_bare_number(text) ? text + "Mbps" : text);
    });
    if (is_bare_number(speed.text()) && *cable.rate < 1_Gbps) {
      draft.warn("{0}: a speed of {1} is taken for Mb/s, as in ethtool; for Gb/s write \"{1}G\"",
                 source.text(), speed.text());
    }
  }
  if (const Value length(attribute(edge, "length"), source); !length.text().empty()) {
    cable.delay = read_as(length, what, cable_delay);
  }
  return cable;
}

struct DotGraphs {
  std::vector<NodeHints> nodes;
  std::vector<NamedCable> cables;
};

void add_graph(Agraph_t* graph, const Where& source, DotGraphs& graphs, Draft& draft) {
  for (Agnode_t* node = agfstnode(graph); node != nullptr; node = agnxtnode(graph, node)) {
    graphs.nodes.push_back({agnameof(node),
                            attribute(node, "function") + ' ' + attribute(node, "role"),
                            attribute(node, "os")});
    for (Agedge_t* edge = agfstout(graph, node); edge != nullptr; edge = agnxtout(graph, edge)) {
      graphs.cables.push_back(cable_of(edge, source, draft));
    }
  }
}

/// Gives Graphviz the text as far as the next brace, as some versions forget what they have read
/// beyond the end of a graph.
int read_to_brace(void* unread, char* buffer, int room) {
  std::string_view& rest = *static_cast<std::string_view*>(unread);
  const std::size_t size = std::min(rest.find('}'), static_cast<std::size_t>(room - 1)) + 1;
  const std::size_t copied = rest.copy(buffer, size);
  rest.remove_prefix(copied);
  return static_cast<int>(copied);
}

/// Reads the graphs that follow each other at the start of the text, and gives the lines after
/// them.
std::string add_graphs(const std::string& text, const Where& source, DotGraphs& graphs,
                       Draft& draft) {
  const std::string numbered = "\n#line 1\n" + text;  // some versions count on from the last text
  std::string_view unread = numbered;
  Agiodisc_t input = AgIoDisc;
  input.afread = read_to_brace;
  Agdisc_t methods = AgDefaultDisc;
  methods.io = &input;
  // All are parsed before any can be refused, as some versions keep what they have read ahead.
  std::vector<std::unique_ptr<Agraph_t, decltype(&agclose)>> parsed;
  std::size_t end = 0;
  while (Agraph_t* graph = agread(&unread, &methods)) {
    parsed.emplace_back(graph, agclose);
    end = text.size() - unread.size();
  }
  if (parsed.empty()) refuse_dot(source, text);
  for (const auto& graph : parsed) add_graph(graph.get(), source, graphs, draft);
  return SourceFile{{}, text}.text_from(end);
}

/// A prompt may follow a graph, but a cable there would be lost.
void refuse_stray_cables(const SourceFile& outside) {
  for (Words words(outside); !words.at_end();) {
    const std::string_view word = words.take("");
    if (word.starts_with("//")) words.skip_line();
    if (word == "--" || word.find("\"--\"") != std::string_view::npos) {
      refuse(words.where(), "this cable stands after the graph's }}; move it before that");
    }
  }
}

}  // namespace

bool is_dot(const SourceFile& file) { return graph_text(file).has_value(); }

void read_dot(const SourceFile& file, CablePlan& plan, Draft& draft) {
  agseterr(AGMAX);  // keeps its messages off stderr
  DotGraphs graphs;
  SourceFile rest = file;
  for (std::optional<std::string> text = graph_text(rest).value_or(rest.text + '\n'); text;
       text = graph_text(rest)) {
    rest.text = add_graphs(*text, file.where(), graphs, draft);
  }
  refuse_stray_cables(rest);
  add_lab(graphs.nodes, graphs.cables, file.where(), plan, draft);
}

}  // namespace weft
