#include "io/capture.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <ctime>
#include <map>

#include "core/spelling.hpp"
#include "io/words.hpp"

namespace weft {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool is_listed(std::string_view words, std::string_view word) {
  return words.find(' ' + lower_case(word) + ' ') != kNowhere;
}

/// How long the host's name is that `text` starts with.
std::size_t host_length(std::string_view text) {
  const auto end = std::ranges::find_if(text, [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '-' &&
           letter != '.' && letter != '_';
  });
  return static_cast<std::size_t>(end - text.begin());
}

bool is_known_tool(const std::string& name) {
  return name == lower_case(name) &&
         is_listed(
             " ethtool mlxlink mstlink perfquery ibstat ibstatus ibqueryerrors ibnetdiscover "
             "iblinkinfo dump_fts ibroute portstat pfcstat pdsh clush ",
             name);
}

/// Where the prompt is a mere `#`, or was not copied, only the command tells it from other text.
bool runs_known_tool(std::string_view command) {
  constexpr std::size_t kLongest = 300;
  if (command.size() > kLongest) return false;
  const std::vector<std::string> words = words_of(command);
  if (words.empty()) return false;
  if (words.size() > 2 && words[0] == "show") {
    return words[1].starts_with("int") || words[1] == "pfc";
  }
  const std::size_t at = words[0] == "sudo" && words.size() > 1 ? 1 : 0;
  const std::string tool = words[at].substr(words[at].rfind('/') + 1);
  if (words.size() == at + 1) return is_known_tool(tool);
  if (tool == "rdma") return words[at + 1].starts_with("stat");
  return is_known_tool(tool) && words[at + 1].find_first_of("-0123456789|>") != kNowhere;
}

/// Without the marks by which a mail or a ticket quotes it.
std::string_view unquoted(std::string_view line) {
  while (line.starts_with('>')) {
    const std::size_t end = line.find_first_not_of('>');
    if (end == kNowhere) return {};
    if (line[end] != ' ') break;
    line.remove_prefix(end + 1);
  }
  return line;
}

/// `user@host:~$`, `[user@host dir]#` or `user@host>`.
std::optional<Prompt> users_prompt(std::string_view line) {
  if (line.starts_with('(') && line.find(") ") != kNowhere) {
    line.remove_prefix(line.find(") ") + 2);  // a Python environment
  }
  const bool is_bracketed = line.starts_with('[');
  if (is_bracketed) line.remove_prefix(1);
  const std::size_t at = host_length(line);
  if (at == 0 || line.substr(at, 1) != "@") return std::nullopt;
  line.remove_prefix(at + 1);
  const std::string host(line.substr(0, host_length(line)));
  const std::size_t sign = line.find_first_of("$#>%", is_bracketed ? line.find(']') : 0);
  if (host.empty() || sign == kNowhere || words_of(line.substr(0, sign)).size() > 3) {
    return std::nullopt;
  }
  return Prompt{trimmed(line.substr(sign + 1)), host == "localhost" ? "" : host};
}

/// The host that a command reaches by ssh, or nothing.
std::string ssh_host(std::string_view command) {
  const std::vector<std::string> words = words_of(command);
  auto word = std::ranges::find(words, "ssh");
  while (word != words.end() && ++word != words.end()) {
    if (!word->starts_with('-')) return word->substr(word->find('@') + 1);
    if (is_listed(" -i -l -o -p -j -f ", *word)) ++word;
  }
  return "";
}

/// As `date` prints it. All of a capture is taken to be in one time zone.
std::optional<double> date_in(std::string_view line) {
  constexpr std::size_t kLongest = 40;
  if (line.size() > kLongest || std::ranges::count(line, ':') < 2) return std::nullopt;
  std::vector<std::string> words = words_of(line);
  std::erase_if(words, [](const std::string& word) {
    return word.size() > 2 && word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == kNowhere;
  });
  const std::string text = fmt::to_string(fmt::join(words, " "));
  for (const char* format :
       {"%a %b %d %I:%M:%S %p %Y", "%a %b %d %H:%M:%S %Y", "%a %d %b %Y %I:%M:%S %p",
        "%a %d %b %Y %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S"}) {
    std::tm time{};
    const char* rest = strptime(text.c_str(), format, &time);
    if (rest != nullptr && *rest != ' ') return static_cast<double>(timegm(&time));
  }
  return std::nullopt;
}

bool is_rule(std::string_view line) {
  return line.size() >= 3 && line.find_first_not_of("-=") == kNowhere;
}

/// "== eth0", "### gpu01 before", "Host: gpu01", or a bare name.
std::optional<PlaceName> heading_in(std::string_view line) {
  constexpr std::size_t kLongest = 120;
  constexpr std::string_view kDecoration = "=-#*<>[]: ";
  const std::size_t first = line.find_first_not_of(kDecoration);
  if (line.size() > kLongest || first == kNowhere || line.find_first_of("\"'{,") != kNowhere) {
    return std::nullopt;
  }
  std::vector<std::string> words =
      words_of(line.substr(first, line.find_last_not_of(kDecoration) + 1 - first));
  const bool is_announced =
      words.size() > 1 &&
      is_listed(" host host: node node: server server: hostname: interface interface: device: ",
                words[0]);
  if (is_announced) words.erase(words.begin());
  const std::string text = fmt::to_string(fmt::join(words, " "));
  const bool is_decorated = first > 0 || is_announced;
  if (words.size() > (is_decorated ? 4U : 2U) || (text.find(':') != kNowhere && !is_decorated) ||
      text.find(":.") != kNowhere) {
    return std::nullopt;
  }
  const PlaceName place = place_named_by(text);
  const bool is_host = place.names_host() && (is_decorated || text == lower_case(text));
  const bool is_lone_word =
      (line.starts_with("==") || line.starts_with("--") || is_announced) && words.size() == 1;
  if (!place.label.empty() && !is_host && !is_lone_word) return std::nullopt;
  if (!is_decorated && words.size() > 1 && (is_digits(words[1]) || place.device.empty())) {
    return std::nullopt;
  }
  if (place.label.empty() && place.device.empty() && !place.tells_time) return std::nullopt;
  return place;
}

/// A line, parted into who may have printed it and the rest.
struct Prefixed {
  std::string_view sender;
  std::string_view rest;
};

/// `gpu01: ` of pdsh and clush, ` 3: ` of srun, or `[1,3]<stdout>:` of mpirun.
Prefixed prefix_of(std::string_view line) {
  for (const std::string_view tag : {"]<stdout>:", "]<stderr>:"}) {
    const std::size_t end = line.starts_with('[') ? line.find(tag) : kNowhere;
    if (end == kNowhere) continue;
    const std::size_t rank = line.find_last_of(",[", end) + 1;
    return {line.substr(rank, end - rank), line.substr(end + tag.size())};
  }
  const std::size_t start = std::min(line.find_first_not_of(' '), line.size());
  const std::string_view name = line.substr(start, host_length(line.substr(start)));
  const std::string_view rest = line.substr(start + name.size());
  if (name.empty() || (start > 0 && !is_digits(name)) || (rest != ":" && !rest.starts_with(": "))) {
    return {{}, line};
  }
  return {name, rest.substr(std::min<std::size_t>(rest.size(), 2))};
}

/// A prefix looks like the name of a counter or a key. It is one if what follows it is a line in
/// its own right, and if it is numbered like a host or comes again and again.
std::map<std::string_view, bool> find_senders(const SourceFile& file) {
  struct Tally {
    int lines = 0;
    bool has_field = false;
    bool has_words = false;
  };
  std::map<std::string_view, Tally> tallies;
  file.for_each_line([&](std::string_view line, int /*number*/) {
    const auto [sender, rest] = prefix_of(unquoted(line));
    if (sender.empty()) return;
    Tally& tally = tallies[sender];
    ++tally.lines;
    const std::string_view text = trimmed(rest);
    tally.has_field = tally.has_field || (text.find(':') != kNowhere && !text.starts_with('{'));
    tally.has_words = tally.has_words || std::ranges::count(text, ' ') >= 2;
  });
  std::map<std::string_view, bool> senders;
  for (const auto& [name, tally] : tallies) {
    const bool is_numbered = name.find_first_of("0123456789") != kNowhere;
    const bool is_word = is_listed(
        " ca switch grep cat bash sudo srun ibwarn error warning note description ", name);
    senders[name] =
        !is_word && (is_numbered ? tally.has_field || (tally.has_words && tally.lines > 1)
                                 : tally.has_field && tally.lines > 2);
  }
  return senders;
}

class CaptureSplitter {
 public:
  CaptureSplitter(const SourceFile& file, Headings headings)
      : path_(file.path), headings_(headings), senders_(find_senders(file)) {
    file.for_each_line([this](std::string_view line, int number) { take(unquoted(line), number); });
  }

  std::vector<ToolOutput> outputs() && {
    std::erase_if(outputs_, [](const ToolOutput& output) {
      return output.file.text.find_first_not_of(" \t\n-=`") == kNowhere;
    });
    return std::move(outputs_);
  }

 private:
  /// The lines of one sender, which those of others may interrupt.
  struct Stream {
    ToolOutput next;
    std::optional<std::size_t> open = {};
    bool follows_rule = false;
  };

  void take(std::string_view line, int number) {
    auto [sender, rest] = prefix_of(line);
    if (!sender.empty() && !senders_[sender] && !line.starts_with('[')) sender = {};
    if (sender.empty()) rest = line;
    Stream& stream = stream_of(sender);
    const std::string_view text = trimmed(rest);
    const bool follows_rule = std::exchange(stream.follows_rule, is_rule(text));
    if (const std::optional<Prompt> prompt = prompt_in(rest)) {
      return start_command(*prompt, sender);
    }
    if (headings_ == Headings::part_it && take_heading(text, follows_rule, stream)) return;
    if (text.starts_with("```") && text.find(' ') == kNowhere) return;  // Markdown's fence
    if (!stream.open && text.empty()) return;
    if (!stream.open) {
      stream.open = outputs_.size();
      outputs_.push_back(stream.next);
    }
    SourceFile& file = outputs_[*stream.open].file;
    file.text.append(rest) += '\n';
    file.line_numbers.push_back(number);
  }

  Stream& stream_of(std::string_view sender) {
    if (const auto known = streams_.find(sender); known != streams_.end()) return known->second;
    if (sender.empty()) return streams_[sender] = {{{path_, ""}}};
    ToolOutput next = stream_of({}).next;
    next.host = is_digits(sender) ? fmt::format("task{}", sender) : std::string(sender);
    next.is_prefixed = true;
    return streams_[sender] = {std::move(next)};
  }

  void start_command(const Prompt& prompt, std::string_view sender) {
    if (sender.empty()) std::erase_if(streams_, [](const auto& one) { return !one.first.empty(); });
    Stream& stream = stream_of(sender);
    stream.open.reset();
    ToolOutput& next = stream.next;
    next.command = prompt.command;
    next.heading.device.clear();
    if (!sender.empty()) return;
    if (!prompt.host.empty()) prompted_host_ = prompt.host;
    const std::string remote = ssh_host(prompt.command);
    const bool keeps_heading = prompt.host.empty() && !next.heading.label.empty();
    next.host = keeps_heading ? next.heading.label : prompted_host_;
    if (!remote.empty()) next.host = remote.find('$') == kNowhere ? remote : "";
  }

  bool take_heading(std::string_view text, bool follows_rule, Stream& stream) {
    ToolOutput& next = stream.next;
    if (const std::optional<double> clock = date_in(text)) {
      next.clock = clock;
      stream.open.reset();
      return true;
    }
    std::optional<PlaceName> place = heading_in(text);
    // dshbak and clush -b put the hosts between two rules.
    if (const std::string_view hosts = text.substr(0, text.find(" ("));
        follows_rule && hosts.ends_with(']') && hosts.find_first_of(" :") == kNowhere) {
      place = {std::string(hosts), ""};
    }
    if (!place) return false;
    stream.open.reset();
    if (!place->label.empty()) next.host = next.heading.label = place->label;
    if (!place->device.empty()) next.heading.device = place->device;
    next.heading.tells_time = next.heading.tells_time || place->tells_time;
    return true;
  }

  std::filesystem::path path_;
  Headings headings_;
  std::map<std::string_view, bool> senders_;
  std::map<std::string_view, Stream> streams_;
  std::string prompted_host_;
  std::vector<ToolOutput> outputs_;
};

}  // namespace

std::optional<Prompt> prompt_in(std::string_view line) {
  line = trimmed(line);
  if (std::optional<Prompt> prompt = users_prompt(line)) return prompt;
  if (runs_known_tool(line)) return Prompt{line};
  const std::size_t name = host_length(line);
  if (name == line.size() || line.find_first_of("$#>+", name) != name) return std::nullopt;
  const std::string_view command = trimmed(line.substr(name + 1));
  if (line[name] == '$' && (command.empty() || line[name + 1] == ' ')) return Prompt{command};
  if (!runs_known_tool(command) && (name == 0 || !command.starts_with("nv "))) return std::nullopt;
  return Prompt{command, line.starts_with("bash") ? "" : std::string(line.substr(0, name))};
}

bool ToolOutput::reports_failure(std::string_view line) const {
  const std::string text = lower_case(line);
  const auto says = [&text](const char* words) { return text.find(words) != kNowhere; };
  if (says("command not found")) {
    return std::ranges::any_of(split(text, ':'), [](const std::string& part) {
      return is_known_tool(std::string(trimmed(part)));
    });
  }
  if (std::ranges::any_of(std::array{"ibpanic:", "iberror:", "ssh: ", "exited with exit code",
                                     "srun: error", "cannot get stats", "no stats available"},
                          says)) {
    return true;
  }
  return (command.empty() || runs_known_tool(command)) &&
         (trimmed(text).starts_with("-e- ") || (says("ibwarn:") && says(" failed")) ||
          says("permission denied") || says("no such device"));
}

std::string ToolOutput::argument(std::initializer_list<std::string_view> flags) const {
  std::string bare = command;
  std::ranges::replace_if(
      bare, [](char letter) { return std::string_view("'\";|=").find(letter) != kNowhere; }, ' ');
  const std::vector<std::string> words = words_of(bare);
  std::vector<std::string> found;
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    if (std::ranges::count(flags, words[index]) > 0) found.push_back(words[index + 1]);
  }
  // Of several commands on one line, any may have printed this.
  if (found.empty() || std::ranges::count(found, found[0]) < std::ssize(found)) return "";
  return found[0].find_first_of("${`<") == kNowhere && found[0][0] != '-' ? found[0] : "";
}

SourceFile ToolOutput::in_place() const {
  SourceFile whole{file.path, ""};
  int next = 1;
  file.for_each_line([&](std::string_view line, int number) {
    if (number < next) return;
    whole.text.append(static_cast<std::size_t>(number - next), '\n').append(line) += '\n';
    next = number + 1;
  });
  return whole;
}

std::vector<ToolOutput> split_capture(const SourceFile& file, Headings headings) {
  return CaptureSplitter(file, headings).outputs();
}

std::string without_rank_labels(std::string_view line) {
  const auto [sender, rest] = prefix_of(line);
  std::string plain(is_digits(sender) ? rest : line);
  for (const std::string_view tag : {"<stdout>:", "<stderr>:"}) {
    for (std::size_t at = plain.find(tag); at != kNowhere; at = plain.find(tag)) {
      const std::size_t start = std::min(plain.rfind('[', at), at);
      plain.replace(start, at + tag.size() - start, " ");
    }
  }
  return plain;
}

}  // namespace weft
