// Turns ns-3's config.txt into a scenario's settings.
#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "core/spelling.hpp"
#include "import/ns3.hpp"

namespace weft {
namespace {

constexpr auto kMapKeys = std::to_array<std::string_view>({"KMIN_MAP", "KMAX_MAP", "PMAX_MAP"});

bool is_unit(std::string_view word) {
  return word.ends_with("ps") || word.ends_with("/s") || word == "ns" || word == "us" ||
         word == "ms" || word == "s";
}

/// The keys of a config.txt, each with the values that follow it. As in ns-3, line breaks mean
/// nothing and the last of a name wins.
class Config {
 public:
  explicit Config(const SourceFile& file) {
    SourceFile spaced = file;
    std::ranges::replace(spaced.text, '=', ' ');
    Words words(spaced, Words::Comments::kept);
    for (bool commented = false; !words.at_end();) {
      commented = commented && words.line_goes_on();
      const std::string_view word = words.take("");
      std::string key(word);
      if (!commented) {  // prose in a comment sets nothing
        boost::algorithm::to_upper(key, std::locale::classic());
        if (key.size() > 1 && key.ends_with(':')) key.pop_back();
      }
      Entry entry{words.where(), {}, commented};
      commented = commented || word.starts_with('#');
      if (key.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_2") != std::string::npos) continue;
      if (key.ends_with("_FILE") && !words.at_end()) entry.values.emplace_back(words.take(""));
      take_numbers(words, entry.values);
      const bool looks_like_a_key = key.find('_') != std::string::npos && !commented;
      if (entry.values.empty() && !looks_like_a_key) continue;
      entry.overrules = has(key) && entries_.at(key).values != entry.values;
      entries_[key] = std::move(entry);
    }
  }

  bool has(const std::string& key) const { return entries_.contains(key); }
  const Where& where(const std::string& key) const { return entries_.at(key).where; }

  template <class Parse>
  auto get(const std::string& key, const std::string& fallback, Parse parse,
           std::size_t index = 0) {
    if (!has(key)) return parse(fallback);
    Entry& entry = entries_.at(key);
    entry.used = true;
    if (index >= entry.values.size()) refuse(entry.where, "{} lacks a number here; add it", key);
    try {
      return parse(entry.values[index]);
    } catch (const BadText& problem) {
      refuse(entry.where, "{}: {}", key, problem.what());
    }
  }
  double number(const std::string& key, const std::string& fallback, std::size_t index = 0) {
    const double value = get(key, fallback, parse_number, index);
    const double most = key.starts_with('K') ? 1e9 : 1;  // all others are shares
    if (value < 0 || value > most) {
      refuse(where(key), "{} is out of range; it must be 0 to {}", key, most);
    }
    return value;
  }
  std::int64_t within(const std::string& key, const std::string& fallback, std::int64_t least,
                      std::int64_t most) {
    const std::int64_t value = integer(key, fallback);
    if (value < least || value > most) {
      refuse(where(key), "{} is out of range; it must be {} to {}", key, least, most);
    }
    return value;
  }
  Time period(const std::string& key, const std::string& fallback) {
    const Time value = time(key, fallback);
    if (value < 10_ns || value > 10_s) {
      refuse(where(key), "{} is out of range; it must be 0.01 to 10,000,000 us", key);
    }
    return value;
  }
  std::int64_t integer(const std::string& key, const std::string& fallback, std::size_t index = 0) {
    const std::int64_t value = get(key, fallback, parse_integer, index);
    if (value < 0 || value > 1'000'000'000) {
      refuse(where(key), "{} is out of range; it must be 0 to 1,000,000,000", key);
    }
    return value;
  }
  Rate rate(const std::string& key, const std::string& fallback) {
    return get(key, fallback, parse_ns3_rate);
  }
  Time time(const std::string& key, const std::string& fallback, const char* unit = "us") {
    return get(key, fallback, [unit](std::string_view word) { return parse_offset(word, unit); });
  }

  /// A map's values by port rate.
  std::map<Rate, double> by_rate(const std::string& key) {
    std::map<Rate, double> values;
    for (std::size_t pair = 0; std::cmp_less(pair, integer(key, "0")); ++pair) {
      values[get(key, "", parse_ns3_rate, 1 + 2 * pair)] = number(key, "", 2 + 2 * pair);
    }
    return values;
  }

  void note_the_rest(Draft& draft) const {
    std::string unused;
    for (const auto& [key, entry] : entries_) {
      if (entry.used && entry.commented) {
        draft.note("{} is read although a # stands before it, as ns-3 reads it too.", key);
      }
      if (entry.used && entry.overrules) {
        draft.warn("{}: {} is set again, and this last value counts, as in ns-3",
                   entry.where.text(), key);
      }
      if (!entry.used && !entry.commented && !key.ends_with("_FILE")) unused += ' ' + key;
    }
    if (!unused.empty()) draft.note("These keys have no effect here:{}.", unused);
  }

 private:
  struct Entry {
    Where where;
    std::vector<std::string> values;
    bool commented = false;
    bool used = false;
    bool overrules = false;
  };

  static void take_numbers(Words& words, std::vector<std::string>& values) {
    while (!words.at_end() && words.peek().find_first_of("0123456789.-+") == 0) {
      std::string& value = values.emplace_back(words.take(""));
      if (words.line_goes_on() && is_unit(words.peek())) value += words.take("");
    }
  }

  std::map<std::string, Entry> entries_;
};

Value dcqcn_keys(Config& config) {
  constexpr double kFixedPointOne = 1024;
  return map_of({{"kind", std::string("dcqcn")},
                 {"rpg_time_reset", config.period("RP_TIMER", "300")},
                 {"rpg_byte_reset", std::int64_t{0}},
                 {"rpg_threshold", config.integer("FAST_RECOVERY_TIMES", "5")},
                 {"rpg_ai_rate", config.rate("RATE_AI", "20Mb/s")},
                 {"rpg_hai_rate", config.rate("RATE_HAI", "200Mb/s")},
                 {"rpg_min_rate", config.rate("MIN_RATE", "100Mb/s")},
                 {"rate_reduce_monitor_period", config.period("RATE_DECREASE_INTERVAL", "4")},
                 {"dce_tcp_rtt", config.period("ALPHA_RESUME_INTERVAL", "55")},
                 {"dce_tcp_g", kFixedPointOne * (1 - config.number("EWMA_GAIN", "0"))},
                 {"initial_alpha_value", kFixedPointOne},
                 {"clamp_tgt_rate", config.integer("CLAMP_TARGET_RATE", "0") != 0},
                 {"min_time_between_cnps", Time{}}});
}

/// The congestion control of a CC_MODE, and the header that packets have under it.
std::pair<Value, Bytes> control_of(Config& config) {
  const std::int64_t mode = config.integer("CC_MODE", "0");
  if (mode == 10) {
    refuse(config.where("CC_MODE"), "CC_MODE 10 (HPCC-PINT) is not modelled; use 3 (HPCC)");
  }
  if (mode == 1) return {dcqcn_keys(config), 48_B};
  if (mode != 3 && mode != 7 && mode != 8) return {Value(std::string("none")), 48_B};
  const Rate least = config.rate("MIN_RATE", "100Mb/s");
  if (mode == 3) {
    return {map_of({{"kind", std::string("hpcc")},
                    {"eta", config.number("U_TARGET", "0.95")},
                    {"max_stage", config.integer("MI_THRESH", "5")},
                    {"additive_step", config.rate("RATE_AI", "40Mb/s")},
                    {"min_rate", least},
                    {"per_ack", config.integer("FAST_REACT", "1") != 0},
                    {"record_bytes", 0_B}}),
            90_B};
  }
  if (mode == 7) {
    return {map_of({{"kind", std::string("timely")},
                    {"additive_step", config.rate("RATE_AI", "100Mb/s")},
                    {"hyper_step", config.rate("RATE_HAI", "500Mb/s")},
                    {"min_rate", least}}),
            56_B};
  }
  return {map_of({{"kind", std::string("dctcp")},
                  {"g", config.number("EWMA_GAIN", "0")},
                  {"additive_step", config.rate("DCTCP_RATE_AI", "1000Mb/s")},
                  {"min_rate", least}}),
          48_B};
}

void import_nic(Config& config, Draft& draft) {
  const auto [control, header] = control_of(config);
  draft.at("nic") =
      map_of({{"latency", Time{}},
              {"mtu", Bytes(config.within("PACKET_PAYLOAD_SIZE", "1000", 16, 60'000))},
              {"header", header},
              {"ack_every", std::int64_t{1}}});
  draft.at("nic.cc") = control;
  const bool has_window = control.kind() == "hpcc" || control.kind() == "dctcp";
  if ((config.integer("HAS_WIN", has_window ? "1" : "0") != 0) != has_window) {
    draft.note("HAS_WIN is not followed: in weft this congestion control {}.",
               has_window ? "always has a window" : "has no window");
  }
}

void import_faults(Config& config, const Ns3Topology& topology, Draft& draft) {
  const double usual_loss = config.number("ERROR_RATE_PER_LINK", "0");
  const std::vector<std::string> names = topology.names();
  for (const Ns3Topology::Wire& wire : topology.wires) {
    if (usual_loss > 0 && wire.error_rate == 0) {
      draft.at("faults").edit_items().push_back(ns3_loss(names, wire, usual_loss));
    }
  }
  const Time after = config.time("LINK_DOWN", "0");
  if (after == Time{}) return;
  Value::List ends;
  for (const std::size_t index : {1U, 2U}) {
    const auto node = static_cast<std::size_t>(config.integer("LINK_DOWN", "", index));
    if (node >= names.size()) {
      refuse(config.where("LINK_DOWN"), "LINK_DOWN names node {}; the nodes are 0 to {}", node,
             names.size() - 1);
    }
    ends.emplace_back(names[node]);
  }
  draft.at("faults").edit_items().push_back(
      map_of({{"kind", std::string("link-down")}, {"link", ends}, {"at", 2_s + after}}));
  draft.set("switch.convergence", Time{});
}

void import_ecn(Config& config, const Ns3Topology& topology, Draft& draft) {
  if (config.integer("ENABLE_QCN", "1") == 0) return draft.set("switch.ecn", std::string("none"));
  std::set<Rate> rates;
  for (const Ns3Topology::Wire& wire : topology.wires) rates.insert(wire.cable.rate);
  for (const Rate rate : rates) {
    std::array<double, kMapKeys.size()> values{};
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::string key(kMapKeys.at(i));
      if (!config.has(key)) {
        return draft.note("There is no {}, so ECN keeps weft's default thresholds.", key);
      }
      const std::map<Rate, double> map = config.by_rate(key);
      if (!map.contains(rate)) {
        refuse(config.where(key), "{} has no entry for the {} links; add one", key, to_text(rate));
      }
      values.at(i) = map.at(rate);
    }
    Value profile = map_of({{"min", (1_KB).scaled(values[0])},
                            {"max", (1_KB).scaled(values[1])},
                            {"probability", values[2]}});
    if (rate == *rates.begin()) {
      draft.at("switch.ecn") = profile;
    } else {
      profile.edit("rate") = Value(rate);
      draft.at("switch.ecn.per_rate").edit_items().push_back(profile);
    }
  }
}

/// ns-3 takes each port's headroom and reserve out of the buffer, where weft adds headroom to it.
void import_buffer(Config& config, const Ns3Topology& topology, Draft& draft) {
  const Bytes buffer = 1_MiB * config.integer("BUFFER_SIZE", "16");
  std::map<std::uint32_t, Bytes> reserved;
  Bytes most;
  for (const Ns3Topology::Wire& wire : topology.wires) {
    for (const std::uint32_t node : {wire.a, wire.b}) {
      if (topology.switches.contains(node)) {
        Bytes& own = reserved[node];
        own = std::min(own + bytes_in(wire.cable.delay * 3, wire.cable.rate) + 4096_B, buffer);
        most = std::max(most, own);
      }
    }
  }
  draft.at("switch.buffer") = map_of({{"size", buffer - most}, {"alpha", 0.125}});
  draft.note(
      "The pool is BUFFER_SIZE less the headroom and reserves of the largest switch, and alpha is "
      "1/8 on every port.");
}

}  // namespace

bool is_ns3_config(const SourceFile& file) {
  const Config config(file);
  return config.has("TOPOLOGY_FILE") || config.has("FLOW_FILE") || config.has("CC_MODE");
}

std::optional<SourceFile> ns3_companion(const SourceFile& config_file, const std::string& key) {
  Config config(config_file);
  if (!config.has(key)) return std::nullopt;
  const std::filesystem::path named =
      config.get(key, "", [](const std::string& word) { return word; });
  const std::filesystem::path folder = config_file.path.parent_path();
  // ns-3 runs one folder up, so its own examples say mix/flow.txt in mix/config.txt.
  std::error_code unreadable;
  const bool as_written = std::filesystem::exists(folder / named, unreadable) ||
                          !std::filesystem::exists(folder / named.filename(), unreadable);
  return SourceFile::read(folder / (as_written ? named : named.filename()), config.where(key));
}

void import_ns3_config(const SourceFile& config_file, const Ns3Topology& topology, Draft& draft) {
  Config config(config_file);
  if (config.has("SIMULATOR_STOP_TIME")) {
    draft.set("until", config.time("SIMULATOR_STOP_TIME", "", "s"));
  }
  draft.set("switch.latency", Time{});
  import_buffer(config, topology, draft);
  import_ecn(config, topology, draft);
  draft.at("switch.classes.0") =
      map_of({{"lossless", false}, {"strict", true}, {"ecn", std::string("none")}});
  import_nic(config, draft);
  import_faults(config, topology, draft);
  draft.note(
      "As in ns-3: no pipeline delays, an ACK for each packet, and priority 0 outside PFC and "
      "ECN.");
  config.note_the_rest(draft);
}

}  // namespace weft
