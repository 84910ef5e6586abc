#include "import/megatron/launch_flags.hpp"

#include <algorithm>

#include "core/spelling.hpp"
#include "io/document.hpp"

namespace weft {
namespace {

constexpr std::int64_t kLargestCount = 1'000'000'000'000;

bool launches_a_model(const ShellWords& words) {
  return !words.empty() && words[0].text != "echo" &&
         std::ranges::any_of(words, [](const ShellWord& word) {
           return word.text.starts_with("--hidden-size") || word.text.starts_with("--hidden_size");
         });
}

}  // namespace

LaunchFlags::LaunchFlags(const SourceFile& file)
    : file_(file.where()), script_(read_shell_script(file)) {
  file.for_each_line([this](std::string_view line, int number) {
    if (!line.starts_with("#SBATCH")) return;
    ShellWords words;
    for (std::string& word : words_of(line.substr(0, line.find('#', 1)))) {
      words.push_back({std::move(word), number});
    }
    add_flags(words);
  });
  const ShellWords* launch = nullptr;
  for (const auto& variable : script_.variables) {
    const ShellWords& words = variable.second;
    if (launches_a_model(words) && (launch == nullptr || words.size() > launch->size())) {
      launch = &words;
    }
  }
  for (const ShellWords& command : script_.commands) {
    if (launches_a_model(command)) launch = &command;
  }
  if (launch == nullptr) {
    refuse(file_.at_line(1),
           "no command here that weft can follow has --hidden-size; import the launch command "
           "with its flags written out");
  }
  command_line_ = launch->front().line;
  add_flags(*launch);
}

void LaunchFlags::add_flags(const ShellWords& words) {
  ShellWord* value = nullptr;
  for (const ShellWord& word : words) {
    if (word.text == "-N") {
      value = &(flags_["nodes"] = {"", word.line});
    } else if (word.text.starts_with("--")) {
      const std::size_t equals = std::min(word.text.find('='), word.text.size());
      std::string name = word.text.substr(2, equals - 2);
      std::ranges::replace(name, '_', '-');
      value =
          &(flags_[name] = {word.text.substr(std::min(equals + 1, word.text.size())), word.line});
    } else if (value != nullptr) {
      // A pattern may have spaces in it.
      const bool goes_on = value->text.find_first_of("([") != std::string::npos;
      if (value->text.empty() || goes_on) value->text += word.text;
    }
  }
}

Where LaunchFlags::where(const std::string& flag) const {
  return file_.at_line(has(flag) ? flags_.at(flag).line : command_line_);
}

std::string LaunchFlags::text(const std::string& flag) const {
  if (!has(flag)) return "";
  const std::string& value = flags_.at(flag).text;
  if (value.find('$') != std::string::npos) {
    refuse(where(flag), "--{} is {}, which this file does not set; write its value there", flag,
           in_quotes(value));
  }
  return value;
}

std::optional<std::int64_t> LaunchFlags::count(const std::string& flag, std::int64_t least) const {
  if (!has(flag)) return std::nullopt;
  return integer_in(Value(text(flag), where(flag)), "--" + flag, least, kLargestCount);
}

std::int64_t LaunchFlags::needed_count(const std::string& flag) const {
  if (const std::optional<std::int64_t> given = count(flag)) return *given;
  refuse(where(flag), "the launch command has no --{}; add it", flag);
}

std::optional<std::int64_t> LaunchFlags::known_count(
    std::initializer_list<const char*> names) const {
  for (const char* name : names) {
    const auto variable = script_.variables.find(name);
    const bool is_variable = variable != script_.variables.end() && variable->second.size() == 1;
    if (!has(name) && !is_variable) continue;
    const ShellWord& word = has(name) ? flags_.at(name) : variable->second[0];
    if (!is_digits(word.text)) continue;
    return integer_in(Value(word.text, file_.at_line(word.line)), name, 1, limits::kHosts);
  }
  return std::nullopt;
}

std::string LaunchFlags::pattern(const std::string& flag) const {
  constexpr std::size_t kLongest = 100'000;
  const std::string written = text(flag);
  std::string all;
  std::vector<std::size_t> opened;
  std::size_t last_item = 0;
  for (std::size_t at = 0; at < written.size(); ++at) {
    const char letter = written[at];
    if (letter == '(' || letter == '[') {
      opened.push_back(all.size());
    } else if ((letter == ')' || letter == ']') && !opened.empty()) {
      last_item = opened.back();
      opened.pop_back();
    } else if (letter == '*') {
      const std::size_t end =
          std::min(written.find_first_not_of("0123456789", at + 1), written.size());
      const Value digits(written.substr(at + 1, end - at - 1), where(flag));
      std::int64_t times = integer_in(digits, "a repeat in --" + flag, 0, kLongest);
      const std::string item = all.substr(last_item);
      for (all.resize(last_item); times > 0 && all.size() <= kLongest; --times) all += item;
      at = end - 1;
    } else {
      last_item = all.size();
      all += letter;
    }
    if (all.size() > kLongest) refuse(where(flag), "--{} is too long; check its repeats", flag);
  }
  return all;
}

}  // namespace weft
