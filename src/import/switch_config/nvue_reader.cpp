// NVUE's two spellings: commands, and a tree in YAML or JSON.
#include <algorithm>
#include <boost/algorithm/string/classification.hpp>

#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "import/switch_config/nvue_statements.hpp"
#include "io/capture.hpp"
#include "io/document.hpp"

namespace weft {
namespace {

void walk(const Value& tree, Statement& path, const Where& where, bool sets, NvueTables& tables) {
  if (tree.is<Value::List>()) {
    for (const Value& item : tree.items()) walk(item, path, where, sets, tables);
  } else if (tree.is<Value::Map>() && !tree.entries().empty()) {
    for (const auto& [key, value] : tree.entries()) {
      path.push_back(key);
      // A list of ports is blamed on its own line.
      const bool is_ports = path.size() > 2 && path[1].find(' ') != std::string::npos;
      walk(value, path, is_ports ? where : value.where(), sets, tables);
      path.pop_back();
    }
  } else {
    Statement words = path;
    if (tree.is_scalar()) words.push_back(tree.text());
    tables.apply(words, where, sets);
  }
}

bool ends_command(std::string_view text) {
  return text[0] == '\n' || text[0] == ';' || text.starts_with("&&");
}

/// As a shell would split it. A quoted word may span lines, which `line` counts.
Statement take_command(std::string_view& text, int& line, const Where& source) {
  const Where start = source.at_line(line);
  Statement words;
  char quote = 0;
  bool in_word = false;
  for (; !text.empty() && (quote != 0 || !ends_command(text)); text.remove_prefix(1)) {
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

bool starts_command(const std::string& first, const std::string& second) {
  return same_name(first, "nv") && (same_name(second, "set") || same_name(second, "unset"));
}

/// Whether a command stands anywhere before a comment, as in a loop or after `ssh`.
bool holds_command(std::string_view line) {
  std::string bare(line.substr(0, line.find('#')));
  std::ranges::replace_if(bare, boost::algorithm::is_any_of("'\";&("), ' ');
  const Statement words = words_of(bare);
  return std::ranges::adjacent_find(words, starts_command) != words.end();
}

/// Where `nv set` or `nv unset` starts, after any prompt. npos for a comment or another command.
std::size_t find_command(std::string_view line) {
  const std::optional<Prompt> prompt = prompt_in(line);
  const std::string_view command = prompt ? prompt->command : trimmed(line);
  const Statement words = words_of(command);
  const std::size_t nv = !words.empty() && words[0] == "sudo" ? 1 : 0;
  if (words.size() < nv + 2 || !starts_command(words[nv], words[nv + 1])) return std::string::npos;
  return static_cast<std::size_t>(command.data() - line.data());
}

/// Whether a line under a command could be the rest of it: no comment, prompt or other `nv`.
bool may_continue_command(std::string_view line) {
  const Statement words = words_of(line);
  return !words.empty() && words[0][0] != '#' &&
         words[0].find_first_of("@$") == std::string::npos && !same_name(words[0], "nv") &&
         words[0] != "sudo";
}

/// Carries out the commands that `text` starts with, up to the end of their line.
void take_commands(std::string_view& text, int& line, const Where& source, NvueTables& tables) {
  for (bool goes_on = true; goes_on;) {
    const Where where = source.at_line(line);
    const Statement words = take_command(text, line, source);
    const auto nv =
        std::ranges::find_if(words, [](const std::string& word) { return word != "sudo"; });
    if (words.end() - nv >= 2 && starts_command(nv[0], nv[1])) {
      if (words.end() - nv < 3) refuse(where, "this command sets nothing; is the line cut short?");
      tables.apply({nv + 2, words.end()}, where, same_name(nv[1], "set"));
    }
    goes_on = text.starts_with(';') || text.starts_with("&&");
    if (goes_on) text.remove_prefix(text[0] == ';' ? 1 : 2);
  }
}

}  // namespace

bool is_nv_set(const SourceFile& file) {
  return file.any_line(
      [](std::string_view line) { return find_command(line) != std::string::npos; });
}

ConfigTables read_nv_set(const SourceFile& file, Draft& draft) {
  NvueTables tables(file, draft);
  const Where source = file.where();
  std::string_view text = file.text;
  std::set<std::string> hosts;
  std::vector<std::string> leftovers;
  std::vector<std::string> scripted;
  bool follows_command = false;
  for (int line = 1; !text.empty(); ++line) {
    const std::string_view whole = text.substr(0, text.find('\n'));
    const std::size_t start = find_command(whole);
    if (start != std::string::npos) {
      hosts.insert(prompt_in(whole).value_or(Prompt{}).host);
      text.remove_prefix(start);
      take_commands(text, line, source, tables);
    } else if (holds_command(whole)) {
      scripted.push_back(std::to_string(line));
    } else if (follows_command && may_continue_command(whole)) {
      leftovers.push_back(std::to_string(line));
    }
    follows_command = start != std::string::npos;
    const std::size_t end = text.find('\n');
    text = end == std::string_view::npos ? "" : text.substr(end + 1);
  }
  if (!leftovers.empty()) {
    draft.warn(
        "{}: these lines are no commands and are not read: {}; if a terminal wrapped them, join "
        "each to the line above",
        source.text(), some_of(leftovers));
  }
  if (!scripted.empty()) {
    draft.warn(
        "{}: weft runs no script, so the commands within these lines are not read: {}; import what "
        "`nv config show -o commands` prints",
        source.text(), some_of(scripted));
  }
  hosts.erase("");
  if (hosts.size() > 1) {
    draft.warn(
        "{}: its prompts are of {}, but all of it is taken for one switch; give each a file of its "
        "own",
        source.text(), some_of({hosts.begin(), hosts.end()}));
  }
  return std::move(tables).finish();
}

bool is_nvue_tree(const Value& document) {
  if (document.is<Value::List>()) return std::ranges::any_of(document.items(), is_nvue_tree);
  return document["set"].is<Value::Map>() || document["qos"].is<Value::Map>() ||
         (document["interface"].is<Value::Map>() && document["system"].is<Value::Map>());
}

ConfigTables read_nvue_tree(const SourceFile& file, const Value& document, Draft& draft) {
  NvueTables tables(file, draft);
  for (const Value& item : document.is<Value::List>() ? document.items() : Value::List{document}) {
    for (const auto& [key, tree] : entries_of(item, "each item")) {
      // `nv config show -o json` leaves out the `set` above its sections.
      Statement path = key == "set" || key == "unset" ? Statement{} : Statement{key};
      if (key != "header") walk(tree, path, tree.where(), key != "unset", tables);
    }
  }
  return std::move(tables).finish();
}

}  // namespace weft
