#include "import/megatron/shell_script.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "io/words.hpp"

namespace weft {
namespace {

bool is_name_letter(char letter) {
  return letter == '_' || (letter > 0 && std::isalnum(letter) != 0);
}

std::size_t name_length(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_name_letter) - text.begin());
}

std::optional<double> whole_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
  if (problem != std::errc() || end != text.end()) return std::nullopt;
  return static_cast<double>(number);
}

/// The length of what opens at the start of `text`, with its closing bracket.
std::size_t bracketed_length(std::string_view text, char open, char close) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == open) ++depth;
    if (text[at] == close && --depth == 0) return at + 1;
  }
  return text.size();
}

/// Sums, products and brackets of whole numbers and variables. Anything else gives NaN.
class ShellArithmetic {
 public:
  ShellArithmetic(std::string text, const ShellScript& script) : script_(script) {
    std::erase_if(text, [](char letter) { return std::string_view(" \t${}").find(letter) < 5; });
    text_ = std::move(text);
  }

  double value() {
    constexpr std::size_t kLongest = 500;
    if (text_.size() > kLongest) return NAN;
    const double result = sum();
    return at_ == text_.size() ? result : NAN;
  }

 private:
  bool take(char letter) { return at_ < text_.size() && text_[at_] == letter && ++at_ > 0; }

  double sum() {
    for (double total = product();;) {
      if (take('+')) {
        total += product();
      } else if (take('-')) {
        total -= product();
      } else {
        return total;
      }
    }
  }
  double product() {
    for (double total = factor();;) {
      if (take('*')) {
        total *= factor();
      } else if (take('/')) {
        total = std::trunc(total / factor());
      } else {
        return total;
      }
    }
  }
  double factor() {
    if (take('(')) {
      const double inner = sum();
      return take(')') ? inner : NAN;
    }
    std::string word = text_.substr(at_, name_length(std::string_view(text_).substr(at_)));
    at_ += word.size();
    const auto variable = script_.variables.find(word);
    if (variable != script_.variables.end() && variable->second.size() == 1) {
      word = variable->second[0].text;
    }
    return whole_number(word).value_or(NAN);
  }

  const ShellScript& script_;
  std::string text_;
  std::size_t at_ = 0;
};

/// Of `[ A = B ]` and the like. Nothing for any other, or where a variable is not known.
std::optional<bool> decide(const ShellWords& condition) {
  std::vector<std::string> words;
  for (const ShellWord& word : condition) {
    if (word.text.find('$') != std::string::npos) return std::nullopt;
    if (word.text.find_first_not_of("[]") != std::string::npos) words.push_back(word.text);
  }
  if (!words.empty() && (words[0] == "-z" || words[0] == "-n") && words.size() <= 2) {
    return (words.size() == 1) == (words[0] == "-z");
  }
  if (words.size() != 3) return std::nullopt;
  const std::string& test = words[1];
  if (test == "=" || test == "==" || test == "!=") return (words[0] == words[2]) == (test != "!=");
  const std::optional<double> left = whole_number(words[0]);
  const std::optional<double> right = whole_number(words[2]);
  if (!left || !right) return std::nullopt;
  const std::map<std::string, bool> tests = {{"-eq", left == right}, {"-ne", left != right},
                                             {"-lt", left < right},  {"-le", left <= right},
                                             {"-gt", left > right},  {"-ge", left >= right}};
  return tests.contains(test) ? std::optional(tests.at(test)) : std::nullopt;
}

class ShellReader {
 public:
  explicit ShellReader(const SourceFile& file) : file_(file), rest_(file.text) {}

  ShellScript read() && {
    while (!rest_.empty()) read_statement();
    return std::move(script_);
  }

 private:
  /// An `if` or a `case` that has not ended.
  struct Branch {
    bool is_taken = false;
    bool any_was_taken = false;
    int undecided_at = 0;
  };

  int line() const { return file_.line_number(lines_); }
  void skip(std::size_t letters) {
    const std::string_view skipped = rest_.substr(0, letters);
    lines_ += static_cast<std::size_t>(std::ranges::count(skipped, '\n'));
    rest_.remove_prefix(skipped.size());
  }
  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    skip(text.size());
    return true;
  }
  /// A backslash that ends a line joins the next, even with spaces after it.
  bool take_continuation() {
    if (!rest_.starts_with('\\')) return false;
    const std::size_t next = rest_.find_first_not_of(" \t", 1);
    if (next != std::string_view::npos && rest_[next] != '\n') return false;
    skip(std::min(next, rest_.size() - 1) + 1);
    return true;
  }
  void skip_space() {
    while (take(" ") || take("\t") || take_continuation()) continue;
    if (rest_.starts_with('#')) skip(rest_.find('\n'));
  }

  void read_statement() {
    ShellWords command;
    for (skip_space(); !rest_.empty() && !take("\n") && !take(";"); skip_space()) {
      if (command.empty() && read_assignment()) continue;
      read_word(command, " \t\n;");
      if (command.size() == 1 && takes_keyword(command[0])) command.clear();
    }
    if (command.empty()) return;
    if (command[0].text == "if" || command[0].text == "elif") return enter_branch(command);
    if (command[0].text == "case") return branches_.push_back({.undecided_at = command[0].line});
    if (!is_active()) return;
    // Flags that were pasted without their backslashes go on from the line before.
    if (!command[0].text.starts_with("--") || script_.commands.empty()) {
      script_.commands.emplace_back();
    }
    std::ranges::move(command, std::back_inserter(script_.commands.back()));
  }

  bool takes_keyword(const ShellWord& word) {
    const std::string& text = word.text;
    if (text == "else" && !branches_.empty()) {
      Branch& branch = branches_.back();
      branch.is_taken = !branch.any_was_taken;
    }
    const bool closes = text == "fi" || text == "esac";
    if (closes && !branches_.empty()) branches_.pop_back();
    // A label of a `case` ends in a bracket.
    return closes || text == "else" || text == "then" || text == "do" || text == "export" ||
           text == "local" || text == "readonly" || (!branches_.empty() && text.ends_with(')'));
  }

  void enter_branch(const ShellWords& command) {
    if (command[0].text == "if" || branches_.empty()) branches_.emplace_back();
    Branch& branch = branches_.back();
    const std::optional<bool> holds = decide({command.begin() + 1, command.end()});
    branch.is_taken = !branch.any_was_taken && holds.value_or(false);
    branch.undecided_at = holds || branch.any_was_taken ? 0 : command[0].line;
    branch.any_was_taken = branch.any_was_taken || branch.is_taken;
  }

  bool is_active() const { return std::ranges::all_of(branches_, &Branch::is_taken); }

  bool read_assignment() {
    const std::string name(rest_.substr(0, name_length(rest_)));
    const bool appends = rest_.substr(name.size()).starts_with("+=");
    if (name.empty() || (!appends && !rest_.substr(name.size()).starts_with('='))) return false;
    skip(name.size() + (appends ? 2 : 1));
    ShellWords value;
    if (take("(")) {
      for (skip_space(); !rest_.empty() && !take(")"); skip_space()) {
        if (!take("\n")) read_word(value, " \t\n)");
      }
    } else {
      read_word(value, " \t\n;");
    }
    if (is_active()) {
      ShellWords& variable = script_.variables[name];
      if (!appends) variable.clear();
      std::ranges::move(value, std::back_inserter(variable));
    } else if (const int at = std::ranges::find(branches_, false, &Branch::is_taken)->undecided_at;
               at > 0 &&
               (script_.undecided_lines.empty() || script_.undecided_lines.back() != at)) {
      script_.undecided_lines.push_back(at);
    }
    return true;
  }

  /// Spaces part words even within quotes, as a command is often kept in one string.
  void read_word(ShellWords& words, std::string_view ends) {
    is_in_word_ = false;
    for (char quote = 0; !rest_.empty();) {
      const char letter = rest_[0];
      if (quote == 0 && ends.find(letter) != std::string_view::npos) return;
      if (take_continuation()) continue;
      if (letter == '$' && quote != '\'') {
        expand(words, 0);
      } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
        quote = quote == 0 ? letter : '\0';
        skip(1);
      } else {
        if (letter == '\\' && rest_.size() > 1) skip(1);
        add_letter(words, rest_[0]);
        skip(1);
      }
    }
  }

  void add_letter(ShellWords& words, char letter) {
    if (letter == ' ' || letter == '\t' || letter == '\n') {
      is_in_word_ = false;
    } else if (letter != '"' && letter != '\'') {
      add_text(words, {std::string(1, letter), line()});
    }
  }

  void add_text(ShellWords& words, const ShellWord& word) {
    constexpr std::size_t kMostLetters = 2'000'000;
    if ((letters_ += word.text.size()) > kMostLetters) {
      refuse(file_.where().at_line(line()),
             "the script's variables grow too long; import only the launch command");
    }
    if (!std::exchange(is_in_word_, true)) words.push_back({"", word.line});
    words.back().text += word.text;
  }

  /// It begins at a dollar sign.
  void expand(ShellWords& words, int depth) {
    constexpr int kDeepest = 16;
    const std::string_view after = rest_.substr(1);
    const bool is_braced = after.starts_with('{');
    const std::size_t length = 1 + (is_braced                ? bracketed_length(after, '{', '}')
                                    : after.starts_with('(') ? bracketed_length(after, '(', ')')
                                                             : name_length(after));
    const std::string_view inner = after.substr(is_braced ? 1 : 0);
    const std::string name(inner.substr(0, name_length(inner)));
    const auto variable = script_.variables.find(name);
    const std::string_view modifier = is_braced ? inner.substr(name.size()) : "";
    const bool has_default = modifier.starts_with(":-") || modifier.starts_with(":=");
    const double number =
        after.starts_with("((")
            ? ShellArithmetic(std::string(after.substr(0, length - 1)), script_).value()
            : NAN;
    if (variable != script_.variables.end() && !(has_default && variable->second.empty())) {
      for (const ShellWord& word : variable->second) {
        is_in_word_ = is_in_word_ && &word == variable->second.data();
        add_text(words, word);
      }
    } else if (has_default && depth < kDeepest) {
      const std::size_t end = rest_.size() - length;
      for (skip(name.size() + 4); rest_.size() > end + 1;) {
        if (rest_[0] == '$') {
          expand(words, depth + 1);
        } else {
          add_letter(words, rest_[0]);
          skip(1);
        }
      }
      return skip(rest_.size() > end ? 1 : 0);
    } else {
      add_text(words, {std::isfinite(number) ? fmt::format("{:.0f}", number)
                                             : std::string(rest_.substr(0, length)),
                       line()});
    }
    skip(length);
  }

  const SourceFile& file_;
  std::string_view rest_;
  std::size_t lines_ = 0;
  std::size_t letters_ = 0;
  bool is_in_word_ = false;
  std::vector<Branch> branches_;
  ShellScript script_;
};

}  // namespace

ShellScript read_shell_script(const SourceFile& file) { return ShellReader(file).read(); }

}  // namespace weft
