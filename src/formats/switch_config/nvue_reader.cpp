#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <span>

#include "core/spelling.hpp"
#include "formats/document.hpp"
#include "formats/switch_config/config_tables.hpp"

/// A `nv set` line and a path through the YAML are the same words, so both become statements.
namespace weft {
namespace {

using Statement = std::vector<std::string>;

/// A place in NVUE's tree that weft reads. `*` stands for a name, `#` for a list of numbers.
struct Scope {
  const char* table;
  const char* fields;
};

constexpr auto kScopes = std::to_array<Scope>({
    {"system", "hostname"},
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
    {"interface * link", "speed mtu state"},
    {"interface * link breakout *", "lanes-per-port"},
    {"interface * qos pfc", "profile"},
    {"interface * qos congestion-control", "profile"},
    {"interface * qos egress-scheduler", "profile"},
    {"interface * qos pfc-watchdog", "state"},
    {"interface * router adaptive-routing", "enable state"},
});

constexpr std::string_view kDigits = "0123456789";

/// "swp1,9-10,swp12s0-1": a part that starts with a digit keeps the last prefix.
std::vector<std::string> expand_ports(const std::string& list, const Where& where) {
  constexpr int kMostInRange = 4096;
  std::vector<std::string> ports;
  std::string prefix;
  for (std::string part : split(list, ',')) {
    if (part.find_first_of(kDigits) == 0) {
      const bool names_parent = part.find('s') != std::string::npos;
      part.insert(0, names_parent ? prefix.substr(0, prefix.find_first_of(kDigits)) : prefix);
    }
    const std::size_t dash = std::min(part.rfind('-'), part.size());
    const std::string first = part.substr(0, dash);
    prefix = first.substr(0, first.find_last_not_of(kDigits) + 1);
    const std::string low = first.substr(prefix.size());
    std::string high = part.substr(std::min(dash + 1, part.size()));
    if (high.starts_with(prefix)) high.erase(0, prefix.size());
    if (!is_digits(low) || !is_digits(high)) {
      if (!part.empty()) ports.push_back(part);
      continue;
    }
    if (low.size() > 6 || high.size() > 6 || std::stoi(high) < std::stoi(low) ||
        std::stoi(high) - std::stoi(low) > kMostInRange) {
      refuse(where, "{} is not a range of ports; write it like swp1-32", in_quotes(part));
    }
    for (int number = std::stoi(low); number <= std::stoi(high); ++number) {
      ports.push_back(prefix + std::to_string(number));
    }
  }
  return ports;
}

class NvueReader {
 public:
  NvueReader(const SourceFile& file, Draft& draft) : draft_(draft) { config_.path = file.path; }

  void apply(Statement words, const Where& where, bool sets) {
    if (words.size() < 2 || !same_name(words[0], "interface")) return apply_one(words, where, sets);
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
      apply_one(words, where, sets);
    }
  }

  void walk(const Value& tree, Statement& path, const Where& where, bool sets) {
    if (tree.is<Value::List>()) {
      for (const Value& item : tree.items()) walk(item, path, where, sets);
    } else if (tree.is<Value::Map>() && !tree.entries().empty()) {
      for (const auto& [key, value] : tree.entries()) {
        path.push_back(key);
        // A list of ports is blamed on its own line.
        const bool is_ports = path.size() > 2 && path[1].find(' ') != std::string::npos;
        walk(value, path, is_ports ? where : value.where(), sets);
        path.pop_back();
      }
    } else {
      Statement words = path;
      if (tree.is_scalar()) words.push_back(tree.text());
      apply(words, where, sets);
    }
  }

  ConfigTables finish() && {
    for (const auto& [words, where] : statements_) file(words, where);
    config_.hostname = config_.get("system", "", "hostname").text();
    return std::move(config_);
  }

 private:
  void apply_one(const Statement& words, const Where& where, bool sets) {
    if (words.empty()) return;
    if (sets) {
      statements_.emplace_back(words, where);
      return;
    }
    std::erase_if(statements_, [&words](const auto& earlier) {
      return earlier.first.size() >= words.size() &&
             std::equal(words.begin(), words.end(), earlier.first.begin(), same_name);
    });
  }

  /// The rows of the scope that the statement is about. None if it is about another.
  static std::vector<std::string> rows_of(const Statement& pattern, const Statement& words,
                                          const Where& where) {
    const auto fits = [](const std::string& wanted, const std::string& word) {
      return wanted == "*" || wanted == "#" || same_name(wanted, word);
    };
    if (words.size() < pattern.size() ||
        !std::equal(pattern.begin(), pattern.end(), words.begin(), fits)) {
      return {};
    }
    std::string key;
    for (std::size_t index = 0; index < pattern.size(); ++index) {
      if (pattern[index] == "*") key += (key.empty() ? "" : "|") + words[index];
    }
    if (pattern.back() != "#") return {key};
    const std::string& what = pattern[pattern.size() - 2];
    std::vector<std::string> rows;
    for (const std::size_t number :
         numbers_in(Value(words[pattern.size() - 1], where), what, what == "dscp" ? 63 : 7)) {
      rows.push_back(fmt::format("{}|{}", key, number));
    }
    return rows;
  }

  /// The rest of the statement is pairs of a field and its value.
  static bool set_fields(ConfigTables::Fields& row, const Scope& scope,
                         std::span<const std::string> rest, const Where& where) {
    const Statement known = words_of(scope.fields);
    bool used = rest.empty();
    for (; !rest.empty() && std::ranges::count(known, lower_case(rest[0])) > 0;
         rest = rest.subspan(2)) {
      const std::string field = lower_case(rest[0]);
      if (rest.size() < 2) refuse(where, "{} has no value; add it", field);
      const bool adds = field == "switch-priority" && row.contains(field) &&
                        scope.table == std::string("qos pfc *");
      row[field] = Value(adds ? row[field].text() + ',' + rest[1] : rest[1], where);
      used = true;
    }
    return used;
  }

  void file(const Statement& words, const Where& where) {
    bool used = false;
    for (const Scope& scope : kScopes) {
      const Statement pattern = words_of(scope.table);
      for (const std::string& key : rows_of(pattern, words, where)) {
        used |= set_fields(config_.tables[scope.table][key], scope,
                           std::span(words).subspan(pattern.size()), where);
      }
    }
    if (used) return;
    // What is left of `qos` may matter, so it is named more closely.
    std::string section = lower_case(words[0]);
    if (section == "interface" && words.size() > 2) section += ' ' + words[2];
    const std::size_t detail = section == "qos" ? 1 : 3;
    if (section.ends_with("qos") && words.size() > detail) section += ' ' + words[detail];
    if (section.starts_with("qos ") && words.size() > 3) section += ' ' + words[words.size() - 2];
    config_.ignored.insert(section);
  }

  Draft& draft_;
  ConfigTables config_;
  std::vector<std::pair<Statement, Where>> statements_;
};

/// As a shell would split it. A quoted word may span lines, which `line` counts.
Statement take_command(std::string_view& text, int& line, const Where& source) {
  const Where start = source.at_line(line);
  Statement words;
  char quote = 0;
  bool in_word = false;
  for (; !text.empty() && (quote != 0 || text[0] != '\n'); text.remove_prefix(1)) {
    char letter = text[0];
    if (quote == 0 && !in_word && letter == '#') break;
    const bool is_escaped = letter == '\\' && quote != '\'' && text.size() > 1;
    if (is_escaped) {
      text.remove_prefix(1);
      letter = text[0];
    }
    if (letter == '\n') ++line;
    const bool is_space = quote == 0 && (letter == ' ' || letter == '\t' || letter == '\n');
    if (!is_space && !in_word) words.emplace_back();
    in_word = !is_space;
    if (!is_escaped && (quote == 0 ? letter == '\'' || letter == '"' : letter == quote)) {
      quote = quote == 0 ? letter : '\0';
    } else if (in_word) {
      words.back() += letter;
    }
  }
  if (quote != 0) refuse(start, "a quote opens here and is never closed; close it");
  return words;
}

/// Where `nv set` or `nv unset` starts, after any prompt. npos for a comment or another command.
std::size_t find_command(std::string_view line) {
  const Statement words = words_of(line);
  for (std::size_t index = 0; index + 1 < words.size() && index < 4 && words[index][0] != '#';
       ++index) {
    if (same_name(words[index], "nv") &&
        (same_name(words[index + 1], "set") || same_name(words[index + 1], "unset"))) {
      const bool is_prompt = index == 0 || words[index - 1] == "sudo" ||
                             words[index - 1].ends_with('$') || words[index - 1].ends_with('#');
      if (is_prompt) return index == 0 ? line.find(words[0]) : lower_case(line).find(" nv");
    }
  }
  return std::string::npos;
}

}  // namespace

bool is_nv_set(const SourceFile& file) {
  return std::ranges::any_of(split(file.text, '\n'), [](const std::string& line) {
    return find_command(line) != std::string::npos;
  });
}

ConfigTables read_nv_set(const SourceFile& file, Draft& draft) {
  NvueReader reader(file, draft);
  const std::string spaced = boost::algorithm::replace_all_copy(file.text, "\u00a0", " ");
  std::string_view text = spaced;
  for (int line = 1; !text.empty(); ++line) {
    const std::size_t start = find_command(text.substr(0, text.find('\n')));
    if (start != std::string::npos) {
      const Where where = file.where().at_line(line);
      text.remove_prefix(start);
      const Statement words = take_command(text, line, file.where());
      if (words.size() < 3) refuse(where, "this command sets nothing; is the line cut short?");
      reader.apply({words.begin() + 2, words.end()}, where, same_name(words[1], "set"));
    }
    const std::size_t end = text.find('\n');
    text = end == std::string_view::npos ? "" : text.substr(end + 1);
  }
  return std::move(reader).finish();
}

bool is_nvue_tree(const Value& document) {
  if (document.is<Value::List>()) return std::ranges::any_of(document.items(), is_nvue_tree);
  return document["set"].is<Value::Map>() || document["qos"].is<Value::Map>() ||
         (document["interface"].is<Value::Map>() && document["system"].is<Value::Map>());
}

ConfigTables read_nvue_tree(const SourceFile& file, const Value& document, Draft& draft) {
  NvueReader reader(file, draft);
  for (const Value& item : document.is<Value::List>() ? document.items() : Value::List{document}) {
    for (const auto& [key, tree] : entries_of(item, "each item")) {
      // `nv config show -o json` leaves out the `set` above its sections.
      Statement path = key == "set" || key == "unset" ? Statement{} : Statement{key};
      if (key != "header") reader.walk(tree, path, tree.where(), key != "unset");
    }
  }
  return std::move(reader).finish();
}

}  // namespace weft
