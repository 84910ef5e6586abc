// Reads cabling from SimAI's topology files.
#include <algorithm>
#include <set>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/cabling/readers.hpp"
#include "import/ns3.hpp"

namespace weft {
namespace {

struct SimaiRow {
  std::array<std::int64_t, 2> ends{};
  CablePlan::Wire wire;
};

SimaiRow read_row(Words& words, std::int64_t nodes) {
  SimaiRow row;
  row.ends[0] = words.take_integer("a link's first node", 0, nodes - 1);
  row.ends[1] =
      words.integer(words.take_on_line("the second node"), "the second node", 0, nodes - 1);
  row.wire.where = words.where();
  row.wire.rate = words.parsed(words.take_on_line("the rate"), "the rate", parse_ns3_rate);
  row.wire.delay = words.parsed(words.take_on_line("the delay"), "the delay",
                                [](std::string_view word) { return parse_offset(word, "s"); });
  row.wire.loss =
      words.parsed(words.take_on_line("the error rate"), "the error rate", parse_number);
  if (row.wire.loss < 0 || row.wire.loss > 1 || row.wire.rate == Rate{}) {
    refuse(words.where(), "the rate must be above 0, and the error rate 0 to 1");
  }
  words.end_line();
  return row;
}

}  // namespace

bool is_simai_topology(const SourceFile& file) {
  Words words(file);
  words.skip_title();
  for (int column = 0; column < 5; ++column) {
    if (!is_digits(words.peek()) || (column > 0 && !words.line_goes_on())) return false;
    words.take("");
  }
  return !words.line_goes_on() || !is_bare_number(words.peek());
}

void read_simai_topology(const SourceFile& file, CablePlan& plan, Draft& draft) {
  Words words(file);
  words.skip_title();
  const std::int64_t nodes = words.take_integer("the number of nodes", 2, limits::kHosts);
  const std::int64_t gpus = words.take_integer("the GPUs of a server", 1, nodes);
  const std::int64_t nvswitches = words.take_integer("the number of NVSwitches", 0, nodes - 1);
  const std::int64_t switches =
      words.take_integer("the number of switches", 0, nodes - 1 - nvswitches);
  const std::int64_t links = words.take_integer("the number of links", 1, limits::kLinks);
  const Where header = words.where();
  words.skip_line();

  std::set<std::int64_t> inside;
  std::map<std::int64_t, std::size_t> fabric;
  for (std::int64_t index = 0; index < nvswitches + switches; ++index) {
    const std::int64_t id = words.take_integer("a switch's id", 0, nodes - 1);
    if (inside.contains(id) || fabric.contains(id)) {
      refuse(words.where(), "switch {} is listed twice; check the numbers of switches", id);
    }
    if (index < nvswitches) {
      inside.insert(id);
    } else {
      fabric[id] = plan.node(fmt::format("switch{}", id), CablePlan::Role::forwarder);
    }
  }
  words.end_line();
  for (std::int64_t id = 0, host = 0; id < nodes; ++id) {
    if (inside.contains(id) || fabric.contains(id)) continue;
    fabric[id] = plan.node(fmt::format("host{}", host++), CablePlan::Role::host);
  }

  std::map<std::int64_t, Rate> nvlink_of;
  std::int64_t rows = 0;
  for (; rows < links && !words.at_end(); ++rows) {
    SimaiRow row = read_row(words, nodes);
    const auto [a, b] = row.ends;
    if (inside.contains(a) || inside.contains(b)) {
      nvlink_of[inside.contains(a) ? b : a] += *row.wire.rate;
      continue;
    }
    row.wire.a.node = fabric.at(a);
    row.wire.b.node = fabric.at(b);
    plan.connect(row.wire, draft);
  }
  if (rows < links) {
    refuse(header, "it declares {} links, but has {}; correct the count, or is the file cut short?",
           links, rows);
  }
  if (!words.at_end()) {
    draft.warn("{} declares {} links, so the rows after those are ignored", file.name(), links);
  }
  if (plan.wires.empty()) {
    refuse(header, "every link is NVLink, so there is no fabric; add the NICs' links");
  }
  plan.gpus_per_server = nvlink_of.empty() ? 1 : static_cast<std::uint32_t>(gpus);
  if (nvlink_of.empty()) return;
  plan.nvlink_rate = nvlink_of.begin()->second;
  draft.note(
      "The {} and their links are not part of the fabric: they become each server's NVLink, "
      "at the file's rate and with weft's own latency.",
      count_of(inside.size(), "NVSwitch"));
}

}  // namespace weft
