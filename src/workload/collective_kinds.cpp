// The kinds of job that repeat one collective, as nccl-tests does.
#include <algorithm>

#include "settings/quantity_text.hpp"
#include "workload/job_kinds.hpp"
#include "workload/nccl/tuner.hpp"
#include "workload/tasks/task_job.hpp"

namespace weft {
namespace {

/// A graph of one task.
class CollectiveJob final : public TaskJob {
 public:
  CollectiveJob(const CollectiveSpec& spec, const std::vector<HostId>& hosts,
                const CollectiveSettings& settings, const Repetition& repetition,
                std::uint32_t family = 0)
      : TaskJob(plan_for(spec, family), hosts, settings, repetition), spec_(spec) {}

  BandwidthBasis bandwidth_basis() const override { return {spec_.size, spec_.bus_factor()}; }

 private:
  static TaskPlan plan_for(const CollectiveSpec& spec, std::uint32_t family) {
    TaskPlan plan{std::vector<TaskGraph>(1), std::vector<std::uint32_t>(spec.ranks),
                  std::vector<GroupFamily>(family)};
    plan.families.push_back(GroupFamily::strided("all", spec.ranks, spec.ranks, 1));
    plan.graphs[0].add(Task::collective(spec.operation, family, spec.size, spec.root));
    plan.graphs[0].seal();
    return plan;
  }

  CollectiveSpec spec_;
};

std::unique_ptr<Workload> build_collective(Operation operation, const Value& job,
                                           const JobSite& site) {
  const std::vector<HostId> hosts = site.group(job);
  CollectiveSpec spec{operation, static_cast<Rank>(hosts.size()), job["size"].bytes()};
  if (spec.is_in_pieces()) {
    spec.size = spec.size / spec.ranks * spec.ranks;  // as nccl-tests rounds it
    if (spec.size == 0_B) {
      refuse(job["size"].where(), "size is shared among the ranks; make it {}B or more",
             spec.ranks);
    }
  }
  if (job["root"].given()) {
    spec.root =
        static_cast<Rank>(std::ranges::find(hosts, site.host(job["root"], "root")) - hosts.begin());
    if (spec.root == spec.ranks) refuse(job["root"].where(), "root must be one of the job's hosts");
  }
  const CollectiveSettings settings = site.collective_settings(job, hosts[0]);
  if (settings.algorithm) {
    const std::string_view need =
        unmet_need(*settings.algorithm, Layout(hosts, site.servers), spec);
    if (!need.empty()) {
      refuse(job["algorithm"].where(),
             "algorithm: {} needs {}; change the job's hosts, or choose auto",
             job["algorithm"].text(), need);
    }
  }
  return std::make_unique<CollectiveJob>(spec, hosts, settings, site.repetition);
}

}  // namespace

std::unique_ptr<Workload> one_call_of(const Procedure& procedure, double share,
                                      const Repetition& repetition) {
  CollectiveSpec spec = procedure.spec();
  CollectiveSettings settings = procedure.chosen_settings();
  if (share < 1) {
    const Procedure::Part part = procedure.part(share);
    spec.size = std::max(spec.size.scaled(part.of_data) / spec.ranks, 1_B) * spec.ranks;
    settings.hop_share = part.of_hops;
  }
  std::vector<HostId> hosts;
  while (hosts.size() < spec.ranks) {
    hosts.push_back(procedure.layout().host(static_cast<Rank>(hosts.size())));
  }
  return std::make_unique<CollectiveJob>(spec, hosts, settings, repetition, procedure.family());
}

void add_collectives(JobKinds& kinds) {
  const auto add = [&kinds](const char* name, const char* help, Operation operation,
                            const char* size_help, const Params& more) {
    const Params shared =
        hosts_and_size("The hosts in rank order; all by default", size_help) + collective_params();
    kinds.add({name, help, shared + more}, [operation](const Value& job, const JobSite& site) {
      return build_collective(operation, job, site);
    });
  };
  using enum Algorithm;
  const Param in_pieces = algorithm_param({ring, nvls, pat});
  constexpr const char* kAllPieces =
      "All ranks' pieces together, rounded down to a multiple of the ranks";
  add("allreduce", "Every rank gets the sum of all buffers", Operation::all_reduce, "The buffer",
      {algorithm_param({ring, tree, halving_doubling, nvls, nvls_tree, sharp})});
  add("allgather", "Every rank gets every rank's piece", Operation::all_gather, kAllPieces,
      {in_pieces});
  add("reducescatter", "Every rank gets one piece of the sum", Operation::reduce_scatter,
      kAllPieces, {in_pieces});
  add("alltoall", "Every rank sends a piece to every other, all at once", Operation::all_to_all,
      kAllPieces, {});
  add("broadcast", "Every rank gets the root's buffer", Operation::broadcast, "The buffer",
      {algorithm_param({ring}),
       param::host("root", "The host that has the data; the first by default")});
  add("sendrecv", "Every rank sends its buffer to the next, as `sendrecv_perf` does",
      Operation::send_receive, "The buffer", {});
}

}  // namespace weft
