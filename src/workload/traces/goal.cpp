// Turns a GOAL schedule into graphs of tasks.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "workload/tasks/matching.hpp"
#include "workload/traces/readers.hpp"

namespace weft {
namespace {

/// Without its comments, in either of C's styles, and with braces and colons as words of their own.
SourceFile spaced_goal(const SourceFile& file, std::size_t most = std::string::npos) {
  const std::string_view text = std::string_view(file.text).substr(0, most);
  SourceFile spaced{file.path, {}};
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//") || rest[0] == '#') {
      at += std::min(rest.find('\n'), rest.size()) - 1;
    } else if (rest.starts_with("/*")) {
      const std::string_view comment = rest.substr(0, rest.find("*/", 2));
      if (comment.size() == rest.size() && most == std::string::npos) {
        refuse(file.where(at), "a comment opens here and is never closed; end it with */");
      }
      spaced.text += ' ';
      spaced.text.append(static_cast<std::size_t>(std::ranges::count(comment, '\n')), '\n');
      at += comment.size() + 1;
    } else if (rest[0] == '{' || rest[0] == '}' || rest[0] == ':') {
      spaced.text += {' ', rest[0], ' '};
    } else {
      spaced.text += rest[0];
    }
  }
  return spaced;
}

/// Takes the words up to the number of ranks, past any title.
std::optional<std::int64_t> take_goal_header(Words& words) {
  constexpr int kTitleLines = 5;
  for (int line = 0; line <= kTitleLines && !words.at_end(); ++line) {
    const std::string_view word = words.take("");
    if (same_name(word, "num_ranks")) {
      if (words.peek() == ":") words.take("");
      return words.take_integer("num_ranks", 1, limits::kHosts);
    }
    words.skip_line();
  }
  return std::nullopt;
}

class GoalReader {
 public:
  explicit GoalReader(const SourceFile& file) : file_(spaced_goal(file)), words_(file_) {}

  TaskTrace read() {
    ranks_ = take_goal_header(words_).value_or(0);
    TaskTrace trace;
    trace.plan.graphs.resize(static_cast<std::size_t>(ranks_));
    names_.resize(trace.plan.graphs.size());
    std::vector<bool> seen(names_.size());
    while (!words_.at_end()) {
      expect("rank", words_.take(""));
      rank_ = static_cast<Rank>(words_.take_integer("the rank", 0, ranks_ - 1));
      if (seen[rank_]) refuse(words_.where(), "rank {} has a second block; join them", rank_);
      seen[rank_] = true;
      expect("{", words_.take("\"{\""));
      read_block(trace.plan.graphs[rank_]);
    }
    trace.remarks = match_tasks(
        trace.plan, {[this](Rank rank, TaskId task) {
                       const Name& name = names_[rank][task];
                       return TaskName{name.where, name.label.empty() ? "an unlabelled operation"
                                                                      : printable(name.label)};
                     },
                     [this](std::uint32_t tag) { return tags_[tag]; }});
    if (const auto absent = std::ranges::count(seen, false); absent > 0) {
      trace.remarks.push_back(fmt::format("ranks that have no block, and so idle: {}", absent));
    }
    if (names_nics_) trace.remarks.emplace_back("\"nic\" is ignored, as a host has one NIC");
    return trace;
  }

 private:
  struct Name {
    Where where;
    std::string_view label;
  };
  struct Dependency {
    Where where;
    std::string_view after;
    std::string_view before;
    bool on_start = false;
  };

  void expect(std::string_view wanted, std::string_view word) const {
    if (same_name(word, wanted)) return;
    refuse(words_.where(), "expected \"{}\", not {}; correct the line", wanted, in_quotes(word));
  }

  void read_block(TaskGraph& graph) {
    std::unordered_map<std::string_view, TaskId> labels;
    std::vector<Dependency> dependencies;
    for (std::string_view word; (word = words_.take("the block's \"}\"")) != "}";) {
      const bool on_start = same_name(words_.peek(), "irequires");
      if (on_start || same_name(words_.peek(), "requires")) {
        words_.take("");
        dependencies.push_back({words_.where(), word, words_.take_on_line("a label"), on_start});
        continue;
      }
      std::string_view label;
      if (words_.peek() == ":") {
        words_.take("");
        label = std::exchange(word, words_.take("send, recv or calc"));
        if (!labels.emplace(label, graph.tasks().size()).second) {
          refuse(words_.where(), "rank {} has two operations called {}; rename one", rank_,
                 in_quotes(label));
        }
      }
      if (++tasks_ > kMostTraceTasks) {
        refuse(words_.where(), "the trace is past the limit of {} operations; shorten it",
               with_commas(kMostTraceTasks));
      }
      names_[rank_].push_back({words_.where(), label});
      graph.add(read_operation(word));
    }
    for (const Dependency& dependency : dependencies) {
      const auto task = [&](std::string_view label) {
        const auto found = labels.find(label);
        if (found != labels.end()) return found->second;
        refuse(dependency.where, "rank {} has no operation called {}; correct the label", rank_,
               in_quotes(label));
      };
      graph.add_edge({task(dependency.before), task(dependency.after), dependency.on_start});
    }
  }

  Task read_operation(std::string_view verb) {
    const bool computes = same_name(verb, "calc");
    Task task = computes ? Task::computation(words_.parsed(
                               words_.take_on_line("the time"), "calc",
                               [](std::string_view word) { return parse_offset(word, "ns"); }))
                         : read_message(verb);
    std::int64_t tag = 0;
    while (words_.line_goes_on() && words_.peek() != "}") {
      const std::string option = lower_case(words_.peek());
      if (option != "cpu" && option != "nic" && (option != "tag" || computes)) words_.end_line();
      words_.take("");
      const bool may_be_any = option == "tag" && task.kind == Task::Kind::receive;
      const std::int64_t number =
          words_.integer(words_.take_on_line("its number"), option, may_be_any ? -1 : 0,
                         option == "tag" ? std::numeric_limits<std::int64_t>::max() : 1'000'000);
      if (option == "tag") tag = number;
      if (option == "cpu" && computes) task.line = static_cast<std::uint32_t>(number);
      names_nics_ = names_nics_ || (option == "nic" && number > 0);
    }
    if (!computes) task.line = tag < 0 ? Task::kAny : index_of_tag(tag);
    return task;
  }

  Task read_message(std::string_view verb) {
    const bool sends = same_name(verb, "send");
    if (!sends && !same_name(verb, "recv")) {
      refuse(words_.where(), "{} is no operation; write send, recv or calc", in_quotes(verb));
    }
    std::string_view size = words_.take_on_line("the size");
    if (size.ends_with('b') || size.ends_with('B')) size.remove_suffix(1);
    const Bytes bytes(words_.integer(size, "the size in bytes", 0, limits::kMessageSize.count()));
    if (same_name(words_.peek(), "b")) words_.take("");
    expect(sends ? "to" : "from", words_.take_on_line("the other rank"));
    const std::int64_t peer = words_.integer(words_.take_on_line("the other rank"),
                                             "the other rank", sends ? 0 : -1, ranks_ - 1);
    return Task::message(
        sends ? Task::Kind::send : Task::Kind::receive,
        peer < 0 ? Task::kAny : static_cast<std::uint32_t>((peer + ranks_ - rank_) % ranks_), 0,
        bytes);
  }

  std::uint32_t index_of_tag(std::int64_t tag) {
    const auto [entry, added] = tag_index_.emplace(tag, tags_.size());
    if (added) tags_.push_back(tag);
    return entry->second;
  }

  SourceFile file_;
  Words words_;
  std::int64_t ranks_ = 0;
  Rank rank_ = 0;
  std::int64_t tasks_ = 0;
  bool names_nics_ = false;
  std::vector<std::vector<Name>> names_;
  std::vector<std::int64_t> tags_;
  std::unordered_map<std::int64_t, std::uint32_t> tag_index_;
};

}  // namespace

std::optional<std::int64_t> goal_ranks(const SourceFile& file) {
  constexpr std::size_t kHead = 1 << 16;
  const SourceFile head = spaced_goal(file, kHead);
  Words words(head);
  return take_goal_header(words);
}

TaskTrace read_goal(const SourceFile& file) { return GoalReader(file).read(); }

}  // namespace weft
