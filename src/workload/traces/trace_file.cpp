#include "workload/traces/trace_file.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "workload/traces/readers.hpp"

namespace weft {
namespace {

void check_work(TaskTrace& trace, const std::filesystem::path& path) {
  bool sends = false;
  double longest = 0;
  for (const TaskGraph& graph : trace.plan.graphs) {
    double computing = 0;
    for (const Task& task : graph.tasks()) {
      computing += task.duration.real();
      sends = sends || (task.kind == Task::Kind::send && task.peer != 0) ||
              (task.kind == Task::Kind::collective &&
               trace.plan.families[task.line].groups[0].size() > 1);
    }
    longest = std::max(longest, computing);
  }
  const Where where = Where(printable(path.string())).at_line(1);
  if (longest > limits::kHorizon.real()) {
    refuse(where, "a rank computes past weft's clock, which ends at 30 days; check the units");
  }
  if (sends) return;
  if (longest == 0 && trace.counted_work.empty()) {
    refuse(where, "no rank computes or sends anything, so there is nothing to run; is it whole?");
  }
  trace.remarks.emplace_back("the trace only computes, so no bytes are sent");
}

}  // namespace

std::optional<TraceSummary> recognise_trace(const std::filesystem::path& path) {
  if (const auto files = chakra_files(path); !files.empty()) {
    return TraceSummary{"Chakra", std::ssize(files), files};
  }
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return std::nullopt;
  const SourceFile file = SourceFile::read(path, {});
  if (const auto ranks = goal_ranks(file)) return TraceSummary{"GOAL", *ranks};
  if (const auto ranks = simai_ranks(file)) return TraceSummary{"SimAI", *ranks};
  return std::nullopt;
}

std::unique_ptr<TaskTrace> read_trace(const std::filesystem::path& path, const Where& named_at,
                                      std::size_t hosts) {
  TaskTrace trace;
  std::error_code unreadable;
  if (const auto files = chakra_files(path); !files.empty()) {
    trace = read_chakra(files);
  } else if (std::filesystem::is_directory(path, unreadable)) {
    refuse(named_at, "the folder {} has no Chakra files, like name.0.et; check the path",
           printable(path.string()));
  } else if (const SourceFile file = SourceFile::read(path, named_at); goal_ranks(file)) {
    trace = read_goal(file);
  } else if (simai_ranks(file)) {
    trace = read_simai(file, hosts);
  } else {
    return nullptr;
  }
  check_work(trace, path);
  return std::make_unique<TaskTrace>(std::move(trace));
}

}  // namespace weft
