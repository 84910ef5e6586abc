// Turns a SimAI workload into graphs of tasks.
#include <algorithm>
#include <map>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "workload/traces/readers.hpp"

namespace weft {
namespace {

/// The first line: a policy, and then keys with their values.
struct SimaiHeader {
  Where where;
  std::string policy;
  std::map<std::string, std::int64_t> keys = {};

  std::int64_t at_least_one(const std::string& key) const {
    const auto found = keys.find(key);
    return found == keys.end() ? 1 : std::max<std::int64_t>(found->second, 1);
  }
  bool states_gpus() const { return keys.contains("all_gpus") && keys.at("all_gpus") > 0; }
};

bool is_policy(const std::string& word) {
  return word.starts_with("hybrid_") || word == "data" || word == "model" || word == "micro" ||
         word == "distributed_inference";
}

std::optional<SimaiHeader> take_simai_header(Words& words) {
  constexpr int kTitleLines = 5;
  for (int line = 0; line <= kTitleLines && !words.at_end(); ++line) {
    const std::string policy = lower_case(words.take(""));
    SimaiHeader header{words.where(), policy};
    std::string rest;
    while (words.line_goes_on()) rest += lower_case(words.take("")) + ' ';
    const bool has_group = rest.find("model_parallel_npu_group") != std::string::npos;
    const bool before_count = !words.at_end() && is_bare_number(words.peek());
    if (!has_group && !(is_policy(policy) && before_count && (rest.empty() || policy.size() > 5))) {
      continue;
    }
    std::ranges::replace(rest, ':', ' ');
    std::vector<std::string> parts = split(rest, ' ');
    std::erase(parts, "");
    for (std::size_t index = 0; index < parts.size(); ++index) {
      const std::string& key = parts[index];
      const std::string value = index + 1 < parts.size() ? parts[index + 1] : "";
      if (key == "pp_comm") {
        header.keys[key] = words.parsed(value, key, parse_number) > 0 ? 1 : 0;
      } else if (key == "model_parallel_npu_group" || key == "ep" || key == "pp" ||
                 key == "all_gpus" || key == "checkpoints") {
        header.keys[key] = words.integer(value, key, 0, limits::kHosts);
      }
    }
    return header;
  }
  return std::nullopt;
}

/// A row has one of these for the forward pass, the input gradient and the weight gradient.
struct SimaiPhase {
  Time compute;
  std::optional<Task> collective;
};
struct Row {
  std::array<SimaiPhase, 3> phases;
  Time update;
};

/// In the order of the plan's families.
enum Family : std::uint32_t { kTensor, kData, kExpert, kExpertData };

Time take_nanoseconds(Words& words, std::string_view what) {
  return words.parsed(words.take_on_line(what), what,
                      [](std::string_view word) { return parse_offset(word, "ns"); });
}

SimaiPhase take_phase(Words& words, Family family) {
  SimaiPhase phase{take_nanoseconds(words, "the compute time"), {}};
  const std::string_view written = words.take_on_line("the collective");
  const Bytes size(words.integer(words.take_on_line("the size"), "the size in bytes", 0,
                                 limits::kMessageSize.count()));
  std::string name = lower_case(written);
  if (name == "none") return phase;
  for (const auto& [suffix, meant] :
       {std::pair<std::string_view, Family>{"_dp_ep", kExpertData}, {"_ep", kExpert}}) {
    if (!name.ends_with(suffix)) continue;
    name.resize(name.size() - suffix.size());
    family = meant;
  }
  std::erase(name, '_');
  for (const Operation operation :
       {Operation::all_reduce, Operation::all_gather, Operation::reduce_scatter,
        Operation::all_to_all, Operation::broadcast, Operation::reduce}) {
    if (name != lower_case(nccl_name(operation))) continue;
    if (size > 0_B) phase.collective = Task::collective(operation, family, size);
    return phase;
  }
  refuse(words.where(),
         "{} is no collective; write NONE, ALLREDUCE, ALLGATHER, REDUCESCATTER or ALLTOALL, which "
         "may end in _EP or _DP_EP",
         in_quotes(written));
}

std::vector<Row> take_rows(Words& words) {
  const std::int64_t count = words.take_integer("the number of rows", 0, kMostTraceTasks / 8);
  const Where stated_at = words.where();
  words.end_line();
  std::vector<Row> rows;
  while (!words.at_end()) {
    words.take("");
    words.parsed(words.take_on_line("the dependency"), "the dependency", parse_integer);
    rows.push_back(
        {{take_phase(words, kTensor), take_phase(words, kTensor), take_phase(words, kData)},
         take_nanoseconds(words, "the update time")});
    words.end_line();
  }
  if (std::ssize(rows) != count) {
    refuse(stated_at, "this promises {} rows, but the file has {}; correct it, or copy it whole",
           count, rows.size());
  }
  return rows;
}

/// Forwards through the rows and then back. Only a weight gradient's collective overlaps the rest.
TaskGraph graph_of_rows(const std::vector<Row>& rows) {
  TaskGraph graph;
  std::optional<TaskId> last;
  Time computing;  // runs of computation become one task
  const auto compute = [&](Time time) {
    computing = std::min(computing + time, limits::kHorizon * 2);
  };
  const auto flush = [&] {
    if (computing > Time{}) last = graph.add_after(last, Task::computation(computing));
    computing = {};
  };
  const auto block_on = [&](const SimaiPhase& phase) {
    compute(phase.compute);
    if (!phase.collective) return;
    flush();
    last = graph.add_after(last, *phase.collective);
  };
  for (const Row& row : rows) block_on(row.phases[0]);
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
    block_on(row->phases[1]);
    const SimaiPhase& weights = row->phases[2];
    compute(weights.compute);
    if (!weights.collective) continue;
    flush();
    graph.add_after(graph.add_after(last, *weights.collective), Task::computation(row->update, 1));
  }
  flush();
  graph.seal();
  return graph;
}

std::vector<GroupFamily> simai_families(const SimaiHeader& header, Rank ranks, bool has_experts) {
  const auto key = [&](const char* name) { return static_cast<Rank>(header.at_least_one(name)); };
  const Rank tp = header.policy == "model" ? ranks : key("model_parallel_npu_group");
  const std::uint64_t replica = std::uint64_t{tp} * key("pp");
  if (ranks % replica != 0) {
    refuse(header.where,
           "{} GPUs cannot be shared among model_parallel_NPU_group {} and pp {}; {} a multiple "
           "of {}",
           ranks, tp, key("pp"), header.states_gpus() ? "make all_gpus" : "give the job", replica);
  }
  const auto dp = static_cast<Rank>(ranks / replica);
  std::vector families{GroupFamily::strided("tensor-parallel", ranks, tp, 1),
                       GroupFamily::strided("data-parallel", ranks, dp, tp)};
  if (!has_experts) return families;
  const Rank ep = key("ep");
  // Where the data-parallel ranks are too few, the experts spread over the tensor-parallel ones
  // too.
  const Rank stride = dp % ep == 0 ? tp : 1;
  if (tp * dp % (stride * ep) != 0) {
    refuse(header.where, "ep {} does not divide the {} GPUs of a pipeline stage; correct it", ep,
           tp * dp);
  }
  families.push_back(GroupFamily::strided("expert-parallel", ranks, ep, stride));
  families.push_back(
      GroupFamily::strided("expert-data-parallel", ranks, tp * dp / (stride * ep), stride * ep));
  return families;
}

}  // namespace

std::optional<std::int64_t> simai_ranks(const SourceFile& file) {
  Words words(file);
  const std::optional<SimaiHeader> header = take_simai_header(words);
  if (!header) return std::nullopt;
  if (header->states_gpus()) return header->keys.at("all_gpus");
  // Two replicas, so that its data-parallel collectives have something to do.
  return std::min(2 * header->at_least_one("model_parallel_npu_group") * header->at_least_one("pp"),
                  limits::kHosts);
}

TaskTrace read_simai(const SourceFile& file, std::size_t hosts) {
  Words words(file);
  const SimaiHeader header = *take_simai_header(words);
  TaskTrace trace;
  const TaskGraph& graph = trace.plan.graphs.emplace_back(graph_of_rows(take_rows(words)));
  const Rank ranks = header.states_gpus() ? static_cast<Rank>(header.keys.at("all_gpus"))
                                          : static_cast<Rank>(hosts);
  trace.plan.graph_of.resize(ranks);
  trace.plan.families =
      simai_families(header, ranks, std::ranges::any_of(graph.collectives(), [&graph](TaskId task) {
                       return graph.tasks()[task].line >= kExpert;
                     }));
  if (!header.states_gpus()) {
    trace.remarks.push_back(
        fmt::format("it has no all_gpus, so it runs on all {} of the job's hosts", ranks));
  }
  if (header.at_least_one("pp") > 1) {
    trace.remarks.emplace_back(
        "its rows do not say when pipeline stages send to each other, so the stages run side by "
        "side and pp_comm is ignored; a training job has those sends");
  }
  if (header.keys.contains("checkpoints") && header.keys.at("checkpoints") > 0) {
    trace.remarks.emplace_back("checkpoints is ignored, so no layer is computed again");
  }
  return trace;
}

}  // namespace weft
