// Finds the servers and the leaves that slow runs share, and that no healthy run clears.
#include <algorithm>
#include <set>

#include "core/tally.hpp"
#include "studies/replay/baseline.hpp"

namespace weft {
namespace {

using RunSet = std::set<std::size_t>;
using LeavesByServer = std::map<std::string, std::set<std::string>>;

struct Culprit {
  std::string kind;
  std::string name;
  RunSet runs = {};  ///< that would be slow if it were at fault
};

LeavesByServer leaves_by_server(const Cabling& fabric) {
  LeavesByServer leaves;
  for (const Cabling::Link& link : fabric.links) {
    const Cabling::Node& a = fabric.nodes[link.a.node];
    const Cabling::Node& b = fabric.nodes[link.b.node];
    if (a.is_switch == b.is_switch) continue;
    leaves[machine_key((a.is_switch ? b : a).server())].insert((a.is_switch ? a : b).name);
  }
  return leaves;
}

/// Its runs of those tests in which it is always slow. A healthy run of another test, or of fewer
/// GPUs, may not have used the NIC that is at fault.
RunSet never_cleared(const std::vector<ComparedRun>& runs, RunSet its) {
  const auto shape = [&runs](std::size_t run) {
    return std::pair(runs[run].logged.collective,
                     runs[run].logged.ranks.size() / runs[run].servers.size());
  };
  std::set<std::pair<std::string, std::size_t>> cleared;
  for (const std::size_t run : its) {
    if (!runs[run].is_slow()) cleared.insert(shape(run));
  }
  std::erase_if(its, [&](std::size_t run) { return cleared.contains(shape(run)); });
  return its;
}

/// A leaf may slow all of its servers' runs, or by its uplinks only those that leave it.
std::vector<Culprit> list_culprits(const std::vector<ComparedRun>& runs, LeavesByServer& leaves) {
  std::map<std::string, RunSet> on_server;
  std::map<std::string, RunSet> on_leaf;
  std::map<std::string, RunSet> across_leaf;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const ComparedRun& run = runs[index];
    if (run.verdict == ReplayVerdict::inconclusive) continue;
    std::map<std::string, std::size_t> below;
    for (const std::string& server : run.servers) {
      // Within one server a run tests no NIC, so it clears nothing.
      if (run.servers.size() > 1 || run.is_slow()) on_server[server].insert(index);
      for (const std::string& leaf : leaves[server]) ++below[leaf];
    }
    for (const auto& [leaf, servers] : below) {
      if (run.servers.size() > 1) on_leaf[leaf].insert(index);
      if (servers < run.servers.size()) across_leaf[leaf].insert(index);
    }
  }
  std::vector<Culprit> culprits;
  for (const auto& [kind, all] : {std::pair("server", &on_server), std::pair("leaf", &on_leaf),
                                  std::pair("leaf", &across_leaf)}) {
    for (const auto& [name, its] : *all) culprits.push_back({kind, name, never_cleared(runs, its)});
  }
  return culprits;
}

}  // namespace

void find_shared_parts(BaselineComparison& comparison, const Cabling* fabric) {
  const std::vector<ComparedRun>& runs = comparison.runs;
  std::set<std::vector<std::string>> groups;
  for (const ComparedRun& run : runs) groups.insert(run.servers);
  auto unexplained = static_cast<std::size_t>(std::ranges::count_if(runs, &ComparedRun::is_slow));
  if (groups.size() < 2 || unexplained == 0) return;
  LeavesByServer leaves = fabric == nullptr ? LeavesByServer() : leaves_by_server(*fabric);
  std::vector<Culprit> culprits = list_culprits(runs, leaves);
  const auto explains = [](const Culprit& culprit) { return culprit.runs.size(); };
  // Of equals the first wins, so a server comes before its leaf.
  while (!culprits.empty()) {
    const Culprit best = *std::ranges::max_element(culprits, {}, explains);
    if (best.runs.empty()) break;
    SharedPart part{best.kind, {}, best.runs.size()};
    for (Culprit& other : culprits) {
      if (other.kind == best.kind && other.runs == best.runs &&
          std::ranges::count(part.names, other.name) == 0) {
        part.names.push_back(other.name);
      }
      std::erase_if(other.runs, [&best](std::size_t run) { return best.runs.contains(run); });
    }
    unexplained -= part.slow_runs;
    comparison.suspects.push_back(std::move(part));
  }
  if (std::ranges::all_of(runs, &ComparedRun::is_slow) &&
      (comparison.suspects.size() != 1 || unexplained > 0)) {
    comparison.suspects.clear();
    comparison.notes.emplace_back("Every run is slow, so look for what all of the cluster shares.");
  } else if (unexplained > 0) {
    comparison.notes.push_back(
        fmt::format("No server{} explains {}, as each is also in a healthy run of that test.{}",
                    fabric == nullptr ? "" : " or leaf", count_of(unexplained, "slow run"),
                    fabric == nullptr ? " --fabric adds the leaves." : ""));
  }
  std::vector<std::string> strangers;
  for (const auto& [server, its] : leaves) {
    if (fabric != nullptr && its.empty()) strangers.push_back(server);
  }
  if (strangers.empty()) return;
  comparison.notes.push_back(
      fmt::format("The fabric lacks {}, so no leaf is known for them.", some_of(strangers)));
}

}  // namespace weft
