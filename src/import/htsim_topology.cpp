#include "import/htsim_topology.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/limits.hpp"
#include "core/spelling.hpp"

namespace weft {
namespace {

/// The header, or one tier.
struct Block {
  Where where;
  std::string title;
  std::map<std::string, std::int64_t> values = {};

  std::int64_t get(const std::string& key, std::int64_t fallback) const {
    return values.contains(key) ? values.at(key) : fallback;
  }
  std::int64_t need(const std::string& key) const {
    if (!values.contains(key)) refuse(where, "{} has no {}; add it", title, key);
    return values.at(key);
  }
  Value cable() const {
    return map_of({{"rate", 1_Gbps * need("Downlink_speed_Gbps")},
                   {"delay", 1_ns * need("Downlink_Latency_ns")}});
  }
  std::int64_t divide(std::int64_t whole, std::int64_t part, const char* what) const {
    if (whole % part != 0) {
      refuse(where, "{}: {} comes to {} / {}; make the counts divide exactly", title, what, whole,
             part);
    }
    return whole / part;
  }
};

/// The header, then the tiers from the leaves up.
std::vector<Block> read_blocks(const SourceFile& file) {
  const std::vector<std::string> header_keys = {"Nodes", "Tiers", "Podsize"};
  const std::vector<std::string> tier_keys = {
      "Downlink_speed_Gbps", "Downlink_Latency_ns", "Radix_Down", "Radix_Up",
      "Switch_Latency_ns",   "Oversubscribed",      "Bundle",     "Queue_Up",
      "Queue_Down"};
  Words words(file);
  std::map<std::int64_t, Block> blocks = {{-1, {words.where(), "the header"}}};
  for (std::int64_t tier = -1; !words.at_end(); words.end_line()) {
    const std::string_view word = words.take("");
    if (same_name(word, "tier")) {
      tier = words.integer(words.take_on_line("the tier"), "the tier", 0, 2);
      blocks.try_emplace(tier, Block{words.where(), fmt::format("tier {}", tier)});
      continue;
    }
    const std::vector<std::string>& known = tier < 0 ? header_keys : tier_keys;
    const auto key = std::ranges::find_if(
        known, [word](const std::string& name) { return same_name(name, word); });
    if (key == known.end() && tier < 0) {
      words.skip_line();  // a title
      continue;
    }
    if (key == known.end()) {
      refuse(words.where(), "unknown key {}; {}", in_quotes(word), suggest(word, known));
    }
    const bool may_be_zero = key->ends_with("_ns") || key->starts_with("Queue");
    const std::int64_t value =
        words.integer(words.take_on_line("the value"), *key, may_be_zero ? 0 : 1,
                      may_be_zero ? 1'000'000'000 : limits::kHosts);
    if (!blocks.at(tier).values.emplace(*key, value).second) {
      refuse(words.where(), "{} is given twice; keep one", *key);
    }
  }
  const Block& header = blocks.at(-1);
  const std::int64_t tiers = header.need("Tiers");
  if (tiers < 2 || tiers > 3 || std::ssize(blocks) != tiers + 1 ||
      blocks.rbegin()->first != tiers - 1) {
    refuse(header.where,
           "Tiers is {}, with {} tier blocks; it must be 2 or 3, with a block for each", tiers,
           blocks.size() - 1);
  }
  std::vector<Block> list;
  list.reserve(blocks.size());
  for (const auto& [tier, block] : blocks) list.push_back(block);
  return list;
}

/// How many switches of `upper` stand above `lower_count` of `lower`.
std::int64_t switches_above(const Block& lower, std::int64_t lower_count, const Block& upper) {
  const std::int64_t uplinks = lower.divide(
      lower.need("Radix_Down") * lower.need("Downlink_speed_Gbps"),
      upper.need("Downlink_speed_Gbps") * lower.get("Oversubscribed", 1), "a switch's uplinks");
  if (uplinks != lower.need("Radix_Up")) {
    refuse(lower.where,
           "{}: Radix_Up is {}, but the rates and Oversubscribed call for {}; correct one of them",
           lower.title, lower.need("Radix_Up"), uplinks);
  }
  return upper.divide(lower_count * uplinks, upper.need("Radix_Down"), "the number of switches");
}

void set_latencies(std::span<const Block> tiers, Draft& draft) {
  constexpr std::array kNames = {"leaf*", "spine*", "core*"};
  const Time usual = 1_ns * tiers[0].get("Switch_Latency_ns", 0);
  draft.set("switch.latency", usual);
  for (std::size_t tier = 1; tier < tiers.size(); ++tier) {
    const Time latency = 1_ns * tiers[tier].get("Switch_Latency_ns", 0);
    if (latency == usual) continue;
    draft.at("switch.overrides")
        .edit_items()
        .push_back(map_of({{"switches", std::string(kNames.at(tier))}, {"latency", latency}}));
  }
}

}  // namespace

bool is_htsim_topology(const SourceFile& file) {
  for (Words words(file); !words.at_end(); words.skip_line()) {
    const std::string_view first = words.take("");
    if (same_name(first, "tiers") || same_name(first, "podsize")) return true;
  }
  return false;
}

void import_htsim_topology(const SourceFile& file, Draft& draft) {
  const std::vector<Block> blocks = read_blocks(file);
  const Block& header = blocks[0];
  const std::span<const Block> tiers = std::span(blocks).subspan(1);
  const std::int64_t hosts = header.need("Nodes");
  const std::int64_t pod_size = tiers.size() == 2 ? hosts : header.need("Podsize");
  const std::int64_t pods = header.divide(hosts, pod_size, "the number of pods");
  const std::int64_t leaves =
      tiers[0].divide(pod_size, tiers[0].need("Radix_Down"), "the number of leaves in a pod");
  const std::int64_t spines = switches_above(tiers[0], leaves, tiers[1]);
  if (tiers[0].get("Bundle", 1) != 1) {
    refuse(tiers[0].where, "tier 0: Bundle must be 1, as a host has one link");
  }
  const auto bundle_of = [](const Block& upper, std::int64_t neighbours) {
    const std::int64_t links =
        upper.divide(upper.need("Radix_Down"), neighbours, "the links to each switch below");
    if (links != upper.get("Bundle", 1)) {
      refuse(upper.where, "{}: the radices call for {} links to each switch below; set Bundle {}",
             upper.title, links, links);
    }
    return links;
  };

  Value& topology = draft.at("topology");
  if (tiers.size() == 2) {
    topology =
        map_of({{"kind", std::string("leaf-spine")}, {"leaves", leaves}, {"spines", spines}});
  } else {
    topology = map_of({{"kind", std::string("clos")},
                       {"pods", pods},
                       {"leaves_per_pod", leaves},
                       {"spines_per_pod", spines},
                       {"cores", switches_above(tiers[1], pods * spines, tiers[2])},
                       {"core_parallel", bundle_of(tiers[2], pods)}});
    topology.edit("core_link") = tiers[2].cable();
  }
  topology.edit("hosts_per_leaf") = Value(tiers[0].need("Radix_Down"));
  topology.edit("parallel") = Value(bundle_of(tiers[1], leaves));
  topology.edit("link") = tiers[0].cable();
  topology.edit("uplink") = tiers[1].cable();
  set_latencies(tiers, draft);
  if (std::ranges::any_of(tiers, [](const Block& tier) {
        return tier.values.contains("Queue_Up") || tier.values.contains("Queue_Down");
      })) {
    draft.note("Queue_Up and Queue_Down are ignored, as they have no effect in htsim.");
  }
}

}  // namespace weft
