#include "cli/capture_flags.hpp"

#include <algorithm>
#include <set>

#include "core/spelling.hpp"
#include "io/pcap_writer.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

/// From `A,B` or `A,B,INDEX`, in a scenario's brackets or without.
std::vector<LinkId> links_to_capture(const Graph& graph, std::string text) {
  const Where where("--capture " + printable(text));
  text = trimmed(text);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  std::vector<std::string> words = split(text, ',');
  for (std::string& word : words) word = std::string(trimmed(word));
  if (words.size() != 2 && words.size() != 3) {
    refuse(where, "name a link by its two ends, like leaf0,spine1");
  }
  const auto node_named = [&](const std::string& name) {
    const std::optional<NodeId> node = graph.find(name);
    if (!node) refuse(where, "unknown name {}; {}", in_quotes(name), graph.suggest_name(name));
    return *node;
  };
  const NodeId a = node_named(words[0]);
  const NodeId b = node_named(words[1]);
  std::vector<LinkId> links = graph.links_between(a, b);
  if (links.empty()) {
    refuse(where, "no link joins {} and {}; name two neighbours", printable(graph.name(a)),
           printable(graph.name(b)));
  }
  if (words.size() == 2) return links;
  for (std::size_t index = 0; index < links.size(); ++index) {
    if (words[2] == std::to_string(index)) return {links[index]};
  }
  refuse(where, "{} is not the index of a link between them; choose from 0 to {}",
         in_quotes(words[2]), links.size() - 1);
}

/// Refuses a scenario whose traffic is not RoCEv2 or MRC, as a capture would misrepresent it.
void check_capturable(const Scenario& scenario, const Where& where) {
  if (scenario.credits()) {
    refuse(where,
           "a capture holds Ethernet frames, and this fabric is InfiniBand; follow its packets "
           "with --trace");
  }
  for (const Job& job : scenario.jobs) {
    for (const auto& nic : job.nics) {
      if (nic->transport_name != "tcp" && nic->transport_name != "udp") continue;
      refuse(where,
             "a capture has the headers of RoCEv2 and MRC only, and job {} uses {}; follow its "
             "packets with --trace",
             in_quotes(job.name), nic->transport_name);
    }
  }
}

}  // namespace

void CaptureFlags::declare(CLI::App& command) {
  CLI::Option* capture =
      command
          .add_option("--capture", links_,
                      "Write a link's frames to capture.pcap, for Wireshark. Like leaf0,spine1")
          ->type_name("A,B")
          ->allow_extra_args(false)
          ->needs("--out");
  command.add_option("--capture-frames", frames_, "How many frames to capture, from the start")
      ->capture_default_str()
      ->transform(whole_number(1, kMostFrames))
      ->needs(capture);
}

void CaptureFlags::apply(const Scenario& scenario, RunOptions& options) const {
  if (links_.empty()) return;
  check_capturable(scenario, Where("--capture"));
  std::set<LinkId> chosen;
  for (const std::string& text : links_) {
    for (const LinkId link : links_to_capture(scenario.graph, text)) chosen.insert(link);
  }
  options.captured_links.assign(chosen.begin(), chosen.end());
  options.frames_captured = frames_;
}

OutputFile CaptureFlags::file(const Scenario& scenario, const Results& results) const {
  OutputFile file{"capture.pcap", PcapWriter::signature()};
  if (links_.empty()) return file;
  file.write = [&](std::ostream& out) { results.capture.write(out, scenario); };
  return file;
}

void CaptureFlags::warn(const Results& results) const {
  if (links_.empty()) return;
  if (results.capture.frames == 0) {
    say("warning: no frame crossed the captured link; ports.csv shows which links were "
        "used\n");
  } else if (results.capture.frames == frames_) {
    say("warning: the capture ends at {}, with {} frames; --capture-frames allows up to "
        "{}\n",
        rounded(results.capture.last), with_commas(static_cast<std::int64_t>(frames_)),
        with_commas(kMostFrames));
  }
}

}  // namespace weft
