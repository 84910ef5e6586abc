// Turns the Chakra traces of all ranks into graphs of tasks.
#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "io/json.hpp"
#include "workload/tasks/matching.hpp"
#include "workload/traces/chakra_file.hpp"
#include "workload/traces/chakra_streams.hpp"
#include "workload/traces/readers.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

/// A file's name, taken apart round its last number: `name.` 7 `.et`.
struct RankFileName {
  std::string prefix;
  std::int64_t rank = 0;
  std::string suffix;  ///< in lower case, and without any `.gz`
};

std::optional<RankFileName> split_rank(const fs::path& path) {
  constexpr const char* kDigits = "0123456789";
  std::string name = path.filename().string();
  if (lower_case(name).ends_with(".gz")) name.resize(name.size() - 3);
  const std::size_t last = name.find_last_of(kDigits);
  if (last == std::string::npos || name[0] == '.') return std::nullopt;
  const std::size_t first = name.find_last_not_of(kDigits, last) + 1;
  if (last - first > 8) return std::nullopt;
  return RankFileName{name.substr(0, first), std::stoll(name.substr(first)),
                      lower_case(name.substr(last + 1))};
}

bool is_named_like_chakra(const fs::path& path) {
  const std::optional<RankFileName> name = split_rank(path);
  return name && name->suffix == ".et";
}

/// The files of one rank each that are named like `example`, in the order of their ranks.
std::vector<fs::path> files_like(const RankFileName& example, const std::set<fs::path>& files,
                                 const fs::path& folder) {
  std::map<std::int64_t, fs::path> by_rank;  // a plain file sorts before its gzipped copy
  for (const fs::path& file : files) {
    const std::optional<RankFileName> name = split_rank(file);
    if (name && name->prefix == example.prefix && name->suffix == example.suffix) {
      by_rank.emplace(name->rank, file);
    }
  }
  std::vector<fs::path> ordered;
  for (const auto& [rank, file] : by_rank) {
    if (rank != std::ssize(ordered)) {
      refuse(Where(printable(folder.string())),
             "rank {0} has no file, though rank {1} has; add {2}{0}{3}", ordered.size(), rank,
             printable(example.prefix), printable(example.suffix));
    }
    ordered.push_back(file);
  }
  return ordered;
}

/// By Chakra's `comm_type`. A barrier is an all-reduce of next to nothing.
constexpr std::array kChakraOperations{Operation::all_reduce,     Operation::reduce,
                                       Operation::all_gather,     Operation::gather,
                                       Operation::scatter,        Operation::broadcast,
                                       Operation::all_to_all,     Operation::reduce_scatter,
                                       Operation::reduce_scatter, Operation::all_reduce};
constexpr std::int64_t kBarrier = 9;

/// PyTorch calls the operator that launches a message "nccl:send 0->1" or "nccl:recv 1<-0".
struct NamedMessage {
  bool sends = false;
  std::size_t own = 0;  ///< both count within the message's group
  std::size_t peer = 0;
};

std::optional<NamedMessage> named_message(const std::string& name) {
  const bool sends = name.starts_with("nccl:send ");
  if (!sends && !name.starts_with("nccl:recv ")) return std::nullopt;
  const std::size_t arrow = name.find(sends ? "->" : "<-");
  if (arrow == std::string::npos) return std::nullopt;
  return NamedMessage{sends, std::strtoul(&name[name.find(' ')], nullptr, 10),
                      std::strtoul(&name[arrow + 2], nullptr, 10)};
}

class ChakraReader {
 public:
  explicit ChakraReader(const std::vector<fs::path>& files)
      : files_(files), ranks_(static_cast<Rank>(files.size())), ids_(files.size()) {}

  TaskTrace read() {
    trace_.plan.graphs.resize(ranks_);
    for (rank_ = 0; rank_ < ranks_; ++rank_) read_rank(trace_.plan.graphs[rank_]);
    form_groups();
    trace_.remarks =
        match_tasks(trace_.plan, {[this](Rank rank, TaskId task) { return name_of(rank, task); },
                                  [this](std::uint32_t tag) { return tags_[tag]; }});
    if (world_size_ > ranks_) {
      trace_.remarks.push_back(
          fmt::format("it was recorded on {} ranks, but only {} have a file and take part; add the "
                      "others' files",
                      world_size_, ranks_));
    }
    if (silent_ > 0) {
      trace_.remarks.push_back(fmt::format(
          "communication nodes with no size or no peer: {}; they take their recorded time and "
          "send nothing",
          silent_));
    }
    if (absent_ > 0) {
      trace_.remarks.push_back(
          fmt::format("dependencies on nodes that are not in the trace: {}; ignored", absent_));
    }
    remark_on_losses();
    return std::move(trace_);
  }

 private:
  struct Group {
    std::string name;
    std::set<Rank> members;  ///< those that are declared, and those that call it
  };

  void remark_on_losses() {
    std::vector<std::string>& remarks = trace_.remarks;
    if (has_side_streams_) {
      remarks.emplace_back(
          "it communicates on one stream and computes on another, and Chakra's converter may have "
          "lost the waits between them; they overlap wherever no edge forbids it, so the time may "
          "be too short");
    }
    if (has_only_callers_) {
      remarks.emplace_back(
          "its nodes have only control dependencies, which order nothing; write them as data_deps");
    }
    if (!trace_.counted_work.empty()) {
      remarks.push_back(
          fmt::format("nodes with operations but no time: {}; they run at the peak rate of "
                      "topology.gpu, by default an H100",
                      trace_.counted_work.size()));
    }
  }

  Where file_of(Rank rank) const { return Where(printable(files_[rank].string())); }
  static std::string label_of(const ChakraNode& node) {
    return fmt::format("node {} ({})", node.id, in_quotes(node.name));
  }
  /// Names are not kept, so it reads the file again.
  TaskName name_of(Rank rank, TaskId task) const {
    TaskName name{file_of(rank), {}};
    for_each_chakra_node(files_[rank], [&](const ChakraNode& node) {
      if (node.id == ids_[rank][task]) name.label = label_of(node);
    });
    return name;
  }

  void read_rank(TaskGraph& graph) {
    declared_.clear();
    own_families_.clear();
    launchers_.clear();
    latest_launcher_.reset();
    std::vector<StreamPlace> places;
    std::array<std::set<std::int64_t>, 2> streams;  // that compute, and that communicate
    bool has_callers = false;
    std::unordered_map<std::uint64_t, TaskId> task_of;
    std::vector<std::pair<std::uint64_t, TaskId>> dependencies;
    for_each_chakra_node(files_[rank_], [&](const ChakraNode& node) {
      if (++tasks_ > kMostTraceTasks) {
        refuse(file_of(rank_), "the trace is past the limit of {} nodes; shorten it",
               with_commas(kMostTraceTasks));
      }
      const TaskId task = graph.add(task_for(node));
      if (!task_of.emplace(node.id, task).second) {
        refuse(file_of(rank_), "two nodes have the id {}; convert the trace again", node.id);
      }
      ids_[rank_].push_back(node.id);
      const bool is_kernel = !node.on_cpu && node.type > ChakraNode::kMetadata && node.stream;
      places.push_back({is_kernel ? node.stream : std::nullopt, node.start_us});
      if (is_kernel) streams.at(node.type >= ChakraNode::kSend ? 1 : 0).insert(*node.stream);
      has_callers = has_callers || !node.callers.empty();
      if (node.type < ChakraNode::kSend && node.duration_us == 0 && node.num_ops > 0) {
        trace_.counted_work.push_back({rank_, task, static_cast<double>(node.num_ops),
                                       static_cast<double>(node.tensor_size)});
      }
      for (const std::uint64_t id : node.dependencies) {
        if (id != node.id) dependencies.emplace_back(id, task);
      }
    });
    has_only_callers_ = has_only_callers_ || (has_callers && dependencies.empty());
    has_side_streams_ = has_side_streams_ ||
                        (!streams[0].empty() && !std::ranges::includes(streams[0], streams[1]));
    std::vector<TaskGraph::Edge> edges;
    for (const auto& [id, task] : dependencies) {
      const auto before = task_of.find(id);
      if (before == task_of.end()) {
        ++absent_;
      } else {
        graph.add_edge(edges.emplace_back(TaskGraph::Edge{before->second, task}));
      }
    }
    for (const TaskGraph::Edge& edge : stream_edges(places, edges)) graph.add_edge(edge);
  }

  std::int64_t within(const ChakraNode& node, const char* what, std::int64_t value,
                      std::int64_t most) const {
    if (value >= 0 && value <= most) return value;
    refuse(file_of(rank_), "{} has {} {}; it must be 0 to {}{}", label_of(node), what, value, most,
           most + 1 == ranks_ ? ", unless a rank's file is missing" : "");
  }

  Task task_for(const ChakraNode& node) {
    within(node, "type", static_cast<std::int64_t>(node.type), ChakraNode::kCollective);
    const Time duration =
        1_us * within(node, "a duration in us of", static_cast<std::int64_t>(node.duration_us),
                      limits::kDuration.count() / (1_us).count());
    if (node.name.find("process_group:init") != std::string::npos) declare_groups(node);
    if (const std::optional<NamedMessage> message = named_message(node.name)) {
      latest_launcher_ = launchers_[node.id] = *message;
    }
    if (node.type <= ChakraNode::kMetadata) return {};
    if (node.type >= ChakraNode::kSend) {
      const std::optional<Task> task =
          node.type == ChakraNode::kCollective ? collective_for(node) : message_for(node);
      if (task) return *task;
      ++silent_;
    }
    return Task::computation(duration, node.on_cpu ? 1 : 0);
  }

  Bytes size_of(const ChakraNode& node) const {
    return Bytes(
        within(node, "comm_size", node.comm_size.value_or(0), limits::kMessageSize.count()));
  }

  /// The converter drops a message's peer, but keeps the operator that launched its kernel.
  std::optional<std::int64_t> launchers_peer(const ChakraNode& node) {
    if (node.on_cpu) return std::nullopt;
    std::optional<NamedMessage> message = std::exchange(latest_launcher_, std::nullopt);
    for (const std::uint64_t id : node.callers) {
      if (launchers_.contains(id)) message = launchers_[id];
    }
    if (!message || message->sends != (node.type == ChakraNode::kSend)) return std::nullopt;
    const auto group = declared_.find(node.pg_name);
    if (group == declared_.end() || group->second.empty()) {
      if (message->own != rank_) return std::nullopt;
      return static_cast<std::int64_t>(message->peer);
    }
    const std::vector<Rank>& members = group->second;
    if (std::max(message->own, message->peer) >= members.size()) return std::nullopt;
    return members[message->peer];
  }

  std::optional<Task> message_for(const ChakraNode& node) {
    const bool sends = node.type == ChakraNode::kSend;
    std::optional<std::int64_t> other = sends ? node.comm_dst : node.comm_src;
    if (!other) other = launchers_peer(node);
    if (!other) return std::nullopt;
    const auto peer =
        static_cast<Rank>(within(node, sends ? "comm_dst" : "comm_src", *other, ranks_ - 1));
    const auto [tag, added] = tag_index_.emplace(node.comm_tag, tags_.size());
    if (added) tags_.push_back(node.comm_tag);
    return Task::message(sends ? Task::Kind::send : Task::Kind::receive,
                         (peer + ranks_ - rank_) % ranks_, tag->second, size_of(node));
  }

  std::optional<Task> collective_for(const ChakraNode& node) {
    const std::int64_t type = within(node, "comm_type", node.comm_type.value_or(0), kBarrier);
    if (!node.comm_size && type != kBarrier) return std::nullopt;
    const std::uint32_t family = family_of(node.pg_name);
    groups_[family].members.insert(rank_);
    const Operation operation = kChakraOperations.at(static_cast<std::size_t>(type));
    const bool to_root = operation == Operation::reduce || operation == Operation::gather;
    const bool from_root = operation == Operation::broadcast || operation == Operation::scatter;
    const std::int64_t root = to_root     ? node.comm_dst.value_or(0)
                              : from_root ? node.comm_src.value_or(0)
                                          : 0;
    return Task::collective(operation, family, size_of(node),
                            static_cast<Rank>(within(node, "the root", root, ranks_ - 1)));
  }

  /// Finding a group costs as much as it has ranks, so each rank does it once.
  std::uint32_t family_of(const std::string& name) {
    const auto [entry, added] = own_families_.try_emplace(name);
    if (added) entry->second = find_family(name);
    return entry->second;
  }

  std::uint32_t find_family(const std::string& name) {
    const auto own = declared_.find(name);
    std::vector<Rank> members = own == declared_.end() ? std::vector<Rank>() : own->second;
    const auto [entry, added] = family_index_.emplace(std::pair(name, members), groups_.size());
    if (!added) return entry->second;
    if (name.empty() || (own != declared_.end() && members.empty())) {
      members.resize(ranks_);
      std::iota(members.begin(), members.end(), 0);
    }
    groups_.push_back({name.empty() ? "default" : name, {members.begin(), members.end()}});
    return entry->second;
  }

  /// PyTorch lists a rank's groups as JSON within this node's inputs. No ranks stand for all.
  void declare_groups(const ChakraNode& node) {
    const std::size_t first = node.inputs.find("[{");
    const std::size_t last = node.inputs.rfind("}]");
    if (first == std::string::npos || last == std::string::npos || last < first) return;
    // If it cannot be read, a group is the ranks that call it.
    read_json(node.inputs.substr(first, last + 2 - first), [&](const ParsedJson& groups) {
      for (const auto& group : groups) {
        std::vector<Rank> members;
        for (const double listed : group.at("ranks").get<std::vector<double>>()) {
          const auto member = static_cast<std::int64_t>(std::clamp(listed, -1e15, 1e15));
          members.push_back(static_cast<Rank>(within(node, "a group's rank", member, ranks_ - 1)));
        }
        const auto name = group.at("pg_name").get<std::string>();
        declared_[name] = members;
        if (members.empty()) world_size_ = std::max(world_size_, group.value("group_size", 0.0));
        own_families_.erase(name);
      }
    });
  }

  /// Sizes become those of nccl-tests, and roots are counted within their groups.
  void form_groups() {
    for (const Group& group : groups_) {
      trace_.plan.families.push_back({group.name, {{group.members.begin(), group.members.end()}}});
    }
    for (TaskGraph& graph : trace_.plan.graphs) {
      for (Task& task : graph.tasks()) {
        if (task.kind != Task::Kind::collective) continue;
        const std::vector<Rank>& members = trace_.plan.families[task.line].groups[0];
        const auto root = std::ranges::lower_bound(members, task.peer);
        task.peer = root == members.end() ? 0 : static_cast<Rank>(root - members.begin());
        if (task.operation != Operation::all_gather && task.operation != Operation::gather) {
          continue;
        }
        if (task.size > limits::kMessageSize / std::ssize(members)) {
          refuse(file_of(0), "a gather in group {} is past the limit of {}; check its comm_size",
                 in_quotes(groups_[task.line].name), to_text(limits::kMessageSize));
        }
        task.size = task.size * std::ssize(members);
      }
    }
  }

  const std::vector<fs::path>& files_;
  Rank ranks_;
  Rank rank_ = 0;
  TaskTrace trace_;
  std::vector<std::vector<std::uint64_t>> ids_;
  std::vector<std::int64_t> tags_;
  std::unordered_map<std::int64_t, std::uint32_t> tag_index_;
  /// These four are of the rank that is being read.
  std::map<std::string, std::vector<Rank>> declared_;
  std::map<std::string, std::uint32_t> own_families_;
  std::unordered_map<std::uint64_t, NamedMessage> launchers_;
  std::optional<NamedMessage> latest_launcher_;
  std::map<std::pair<std::string, std::vector<Rank>>, std::uint32_t> family_index_;
  std::vector<Group> groups_;
  std::int64_t tasks_ = 0;
  std::int64_t silent_ = 0;
  std::int64_t absent_ = 0;
  bool has_side_streams_ = false;
  bool has_only_callers_ = false;
  double world_size_ = 0;  // as PyTorch states it
};

}  // namespace

std::vector<fs::path> chakra_files(const fs::path& path) {
  std::error_code unreadable;
  const bool is_folder = fs::is_directory(path, unreadable);
  const auto is_trace = [&unreadable](const fs::path& file) {
    return (is_named_like_chakra(file) && fs::is_regular_file(file, unreadable)) ||
           is_chakra_file(file);
  };
  if (!is_folder && !is_trace(path)) return {};
  if (!is_folder && !split_rank(path)) return {path};
  const fs::path folder = is_folder ? path : fs::absolute(path).parent_path();
  std::set<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) files.insert(entry.path());
  if (!is_folder) return files_like(*split_rank(path), files, folder);

  std::optional<RankFileName> example;
  for (const fs::path& file : files) {
    const std::optional<RankFileName> name = split_rank(file);
    if (!name || (example && name->prefix == example->prefix) || !is_trace(file)) continue;
    if (example) {
      refuse(Where(printable(path.string())),
             "it holds two traces, {} and {}; name one file of the one that you mean",
             in_quotes(example->prefix + "*"), in_quotes(name->prefix + "*"));
    }
    example = name;
  }
  return example ? files_like(*example, files, folder) : std::vector<fs::path>();
}

void time_counted_work(const std::vector<CountedWork>& work, const Gpu& gpu, TaskPlan& plan) {
  std::vector<double> totals(plan.graphs.size());
  for (const CountedWork& piece : work) {
    const double seconds =
        std::max(piece.operations / gpu.bf16_flops, piece.bytes * 8 / gpu.memory_rate.real());
    totals[piece.graph] += seconds;
    if (totals[piece.graph] > limits::kDuration / 1_s) {
      refuse({}, "rank {} of the trace would compute for over a day; check its num_ops",
             piece.graph);
    }
    plan.graphs[piece.graph].tasks()[piece.task].duration = (1_s).scaled(seconds);
  }
}

TaskTrace read_chakra(const std::vector<fs::path>& files) { return ChakraReader(files).read(); }

}  // namespace weft
