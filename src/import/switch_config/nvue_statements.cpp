#include "import/switch_config/nvue_statements.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/limits.hpp"
#include "core/spelling.hpp"

namespace weft {
namespace {

/// Each table with its fields. One command may set several, so `link` also lists those that weft
/// only steps over.
constexpr auto kScopes = std::to_array<std::pair<const char*, const char*>>({
    {"system", "hostname"},
    {"system forwarding packet-trim", "state profile size"},
    {"qos roce", "enable state mode cable-length"},
    {"qos pfc *", "switch-priority xoff-threshold xon-threshold port-buffer cable-length tx rx"},
    {"qos pfc-watchdog", "polling-interval robustness"},
    {"qos congestion-control * traffic-class #", "min-threshold max-threshold probability ecn red"},
    {"qos egress-scheduler * traffic-class #", "mode bw-percent"},
    {"qos egress-queue-mapping * switch-priority #", "traffic-class"},
    {"qos mapping * dscp #", "switch-priority"},
    {"qos traffic-pool *", "memory-percent"},
    {"router adaptive-routing", "enable state"},
    {"interface *", "type"},
    {"interface * link", "speed mtu state auto-negotiate duplex fec lanes fast-linkup"},
    {"interface * link breakout *", "lanes-per-port"},
    {"interface * qos pfc", "profile"},
    {"interface * qos congestion-control", "profile"},
    {"interface * qos egress-scheduler", "profile"},
    {"interface * qos pfc-watchdog", "state"},
    {"interface * router adaptive-routing", "enable state"},
});

constexpr std::string_view kDigits = "0123456789";

/// "swp1-4", "swp1-swp4" or "swp1s0-3". Gives the prefix of
/// the last number.
std::string expand_range(const std::string& part, const Where& where,
                         std::vector<std::string>& ports) {
  const std::size_t dash = std::min(part.rfind('-'), part.size());
  const std::string first = part.substr(0, dash);
  std::string prefix = first.substr(0, first.find_last_not_of(kDigits) + 1);
  const std::string low = first.substr(prefix.size());
  std::string high = part.substr(std::min(dash + 1, part.size()));
  if (high.starts_with(prefix)) high.erase(0, prefix.size());
  const bool is_range = is_digits(low) && is_digits(high);
  if (!is_range && (dash == part.size() || !part.starts_with("swp"))) {
    if (!part.empty()) ports.push_back(part);
    return prefix;
  }
  if (!is_range || low.size() > 6 || high.size() > 6 || std::stoi(high) < std::stoi(low) ||
      std::ssize(ports) + std::stoi(high) - std::stoi(low) > limits::kSwitchPorts) {
    refuse(where, "{} is not a range of ports; write it like swp1-32 or swp1s0-3", in_quotes(part));
  }
  for (int number = std::stoi(low); number <= std::stoi(high); ++number) {
    ports.push_back(prefix + std::to_string(number));
  }
  return prefix;
}

/// "swp1,9-10,swp12-13s0-1": a part that starts with a digit keeps the last prefix.
std::vector<std::string> expand_ports(const std::string& list, const Where& where) {
  std::vector<std::string> ports;
  std::string prefix;
  for (std::string part : split(list, ',')) {
    if (part.find_first_of(kDigits) == 0) {
      const bool names_parent = part.find('s') != std::string::npos;
      part.insert(0, names_parent ? prefix.substr(0, prefix.find_first_of(kDigits)) : prefix);
    }
    const std::size_t subport = part.find_last_not_of("0123456789-");
    const bool spans_parents = part.starts_with("swp") && part[subport] == 's' &&
                               part.find_first_not_of("0123456789-", 3) == subport &&
                               part.find('-') < subport;
    std::vector<std::string> parents;
    if (spans_parents) expand_range(part.substr(0, subport), where, parents);
    for (const std::string& parent : parents) {
      prefix = expand_range(parent + part.substr(subport), where, ports);
    }
    if (!spans_parents) prefix = expand_range(part, where, ports);
  }
  return ports;
}

/// Whether they agree as far as both go.
bool follows(const Statement& path, const Statement& words) {
  const auto fits = [](const std::string& wanted, const std::string& word) {
    return wanted == "*" || wanted == "#" || same_name(wanted, word);
  };
  const auto common = std::min(std::ssize(path), std::ssize(words));
  return std::equal(path.begin(), path.begin() + common, words.begin(), fits);
}

/// The keys of the rows that the words name, or how those start if the words stop short.
std::vector<std::string> row_keys(const Statement& path, const Statement& words,
                                  const Where& where) {
  std::string key;
  for (std::size_t index = 0; index < std::min(path.size(), words.size()); ++index) {
    if (path[index] == "*") key += (key.empty() ? "" : "|") + words[index];
  }
  if (path.back() != "#" || words.size() < path.size()) return {key};
  const std::string& what = path[path.size() - 2];
  std::vector<std::string> rows;
  for (const std::size_t number :
       numbers_in(Value(words[path.size() - 1], where), what, what == "dscp" ? 63 : 7)) {
    rows.push_back(fmt::format("{}|{}", key, number));
  }
  return rows;
}

void erase_rows(ConfigTables::Table& table, const std::string& key) {
  if (key.empty()) return table.clear();
  table.erase(key);
  table.erase(table.lower_bound(key + '|'), table.lower_bound(key + char{'|' + 1}));
}

/// `rest` is a field, and for PFC's priorities perhaps those to take out.
void unset_field(ConfigTables::Fields& row, std::span<const std::string> rest, const Where& where) {
  const auto field = row.find(lower_case(rest[0]));
  if (field == row.end()) return;
  std::vector<std::size_t> kept;
  if (field->first == "switch-priority" && rest.size() > 1) {
    kept = numbers_in(field->second, field->first, 7);
    for (const std::size_t priority : numbers_in(Value(rest[1], where), field->first, 7)) {
      std::erase(kept, priority);
    }
  }
  field->second = Value(fmt::to_string(fmt::join(kept, ",")), where);
  if (kept.empty()) row.erase(field);
}

/// What is left of `qos` may matter, so it is named more closely.
std::string section_of(const Statement& words) {
  std::string section = lower_case(words[0]);
  if (section == "interface" && words.size() > 2) section += ' ' + words[2];
  const std::size_t detail = section == "qos" ? 1 : 3;
  if (section.ends_with("qos") && words.size() > detail) section += ' ' + words[detail];
  if (section.starts_with("qos ") && words.size() > 3) section += ' ' + words[words.size() - 2];
  return section;
}

}  // namespace

NvueTables::NvueTables(const SourceFile& file, Draft& draft) : draft_(draft) {
  config_.path = file.path;
  for (const auto& [table, fields] : kScopes) {
    scopes_.push_back({table, words_of(table), words_of(fields)});
  }
}

void NvueTables::apply(Statement words, const Where& where, bool sets) {
  if (words.empty()) return;
  const auto carry_out = [&] { sets ? set(words, where) : unset(words, where); };
  if (words.size() < 2 || !same_name(words[0], "interface")) return carry_out();
  if (words[1].find_first_of("${") != std::string::npos) {
    return draft_.warn("{}: {} holds a variable, so this is not read; write the ports out",
                       where.text(), in_quotes(words[1]));
  }
  std::string list;
  for (const std::string& piece : words_of(words[1])) list += piece;
  if (list != words[1]) {
    draft_.warn(
        "{}: spaces stand inside port names, as if a terminal had wrapped the line; it is read "
        "without them",
        where.text());
  }
  for (const std::string& port : expand_ports(lower_case(list), where)) {
    words[1] = port;
    carry_out();
  }
}

ConfigTables NvueTables::finish() && {
  config_.hostname = config_.get("system", "", "hostname").text();
  return std::move(config_);
}

void NvueTables::set(const Statement& words, const Where& where) {
  bool used = false;
  for (const Scope& scope : scopes_) {
    if (words.size() < scope.path.size() || !follows(scope.path, words)) continue;
    for (const std::string& key : row_keys(scope.path, words, where)) {
      ConfigTables::Fields& row = config_.tables[scope.table][key];
      used |= set_fields(row, scope, std::span(words).subspan(scope.path.size()), where);
      // A breakout such as 4x25G names the speed of its parts.
      const std::string& mode = words[scope.path.size() - 1];
      if (std::string_view(scope.table).ends_with("breakout *") && mode.size() > 2) {
        row["speed"] = Value(mode.substr(2), where);
      }
    }
  }
  if (!used) config_.ignored.insert(section_of(words));
}

/// The rest of the statement is pairs of a field and its value.
bool NvueTables::set_fields(ConfigTables::Fields& row, const Scope& scope,
                            std::span<const std::string> rest, const Where& where) {
  bool used = rest.empty();
  for (; !rest.empty() && std::ranges::count(scope.fields, lower_case(rest[0])) > 0;
       rest = rest.subspan(2)) {
    const std::string field = lower_case(rest[0]);
    if (rest.size() < 2) refuse(where, "{} has no value; add it", field);
    const std::string earlier = row.contains(field) ? row[field].text() : "";
    if (field == "hostname" && !earlier.empty() && !same_name(earlier, rest[1])) {
      draft_.warn(
          "{}: the hostname changes from {} to {}, and all of the file is taken for {}; give each "
          "switch a file of its own",
          where.text(), earlier, rest[1], rest[1]);
    }
    const bool adds = field == "switch-priority" && scope.table == std::string("qos pfc *");
    row[field] = Value(adds && !earlier.empty() ? earlier + ',' + rest[1] : rest[1], where);
    used = true;
  }
  return used;
}

void NvueTables::unset(const Statement& words, const Where& where) {
  for (const Scope& scope : scopes_) {
    if (!follows(scope.path, words)) continue;
    ConfigTables::Table& table = config_.tables[scope.table];
    for (const std::string& key : row_keys(scope.path, words, where)) {
      if (words.size() <= scope.path.size()) {
        erase_rows(table, key);
      } else if (const auto row = table.find(key); row != table.end()) {
        unset_field(row->second, std::span(words).subspan(scope.path.size()), where);
      }
    }
  }
}

}  // namespace weft
