// Names the known limits that explain a replayed run's shortfall, by simulating each.
#include <fmt/ranges.h>

#include <cmath>

#include "studies/replay/replay.hpp"
#include "workload/nccl/costs.hpp"

namespace weft {
namespace {

struct Ceiling {
  std::string name;
  Changes changes;
};

/// Each slows all of the NICs, as the slowest server sets the pace of a collective.
std::vector<Ceiling> nic_ceilings(const Graph& graph, HostId host, std::size_t ranks_in_server) {
  const auto slowed = [&](double share) {
    return Changes{{"topology.pcie", graph.host_rate(graph.servers().nic_of(host)).scaled(share)}};
  };
  const std::size_t nics = ranks_in_server / graph.servers().gpus_per_nic;
  const double each = 1 / static_cast<double>(std::max<std::size_t>(nics, 1));
  std::vector<Ceiling> all = {
      {nics > 1 ? "a link at half its rate, or one NIC missing so that two GPUs share another"
                : "a link at half its rate",
       slowed(0.5)}};
  if (nics > 2) {
    all.push_back({fmt::format("one NIC of {} missing", nics), slowed(1 - each)});
    all.push_back({fmt::format("only one NIC of {} in use", nics), slowed(each)});
  }
  return all;
}

}  // namespace

void Replay::find_ceilings(Batch& batch, ReplayedRun& run, const Setup& setup) const {
  const ReplayedRow& judged = run.rows[run.judged];
  const Bytes size = judged.measured.size;
  const Changes usual = changes_for(run.logged, setup, size);
  const Graph graph = fabric_.source->check(usual).graph;
  const std::size_t in_server = run.ranks / std::max<std::size_t>(run.servers, 1);
  std::vector<Ceiling> ceilings;
  if (run.servers > 1) ceilings = nic_ceilings(graph, setup.placement.hosts[0], in_server);
  if (run.servers > 1 && run.gpu != nullptr &&
      run.gpu->pcie < graph.host_rate(setup.placement.hosts[0])) {
    ceilings.push_back({fmt::format("the usual PCIe of the {}", run.gpu->name),
                        {{"topology.pcie", run.gpu->pcie}}});
  }
  for (Ceiling& ceiling : ceilings) ceiling.changes = usual + ceiling.changes;
  if (run.gpu != nullptr && costs_of(graph.servers()).nvls.share > 0 &&
      run.logged.collective == "allreduce") {
    Setup without = setup;
    without.job = without.job + Changes{{"algorithm", "auto"}, {"nccl.nvls", false}};
    ceilings.push_back({"NVLS off", changes_for(run.logged, without, size)});
  }
  if (run.servers > 1 && graph.servers().domain > in_server && !run.logged.ranks.empty()) {
    Setup apart = setup;
    apart.placement = place_ranks(run.logged, fabric_, options_.hosts, Trays::apart);
    ceilings.push_back({"trays that fell back to their NICs, as NVLink does not join them",
                        changes_for(run.logged, apart, size)});
  }

  std::vector<ReplayedRow> rows(ceilings.size(), ReplayedRow{judged.measured});
  batch.for_each_until_interrupted(ceilings.size(), [&](std::size_t index) {
    try {
      simulate(batch, ceilings[index].changes, run, rows[index]);
    } catch (const InputError&) {  // the user's own changes to the job rule this one out
      rows[index].time_us = 0;
    }
  });
  constexpr double kNearEnough = 0.08;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const double share = rows[index].busbw_gbytes / judged.busbw_gbytes;
    if (rows[index].time_us > 0 && std::abs(*run.share / share - 1) <= kNearEnough) {
      run.ceilings.push_back(ceilings[index].name);
    }
  }
  if (!run.ceilings.empty()) {
    run.reason +=
        fmt::format("; that is the ceiling of {}", fmt::join(run.ceilings, ", and that of "));
  }
}

}  // namespace weft
