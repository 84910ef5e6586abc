#include <algorithm>

#include "core/quantity_text.hpp"
#include "workload/collective.hpp"
#include "workload/job_kinds.hpp"

namespace weft {
namespace {

std::unique_ptr<Schedule> schedule_for(Operation operation, const std::string& algorithm,
                                       const CollectiveShape& shape, Rank root) {
  if (operation == Operation::all_gather) return ring_schedule(shape, RingPhases::all_gather);
  if (operation == Operation::reduce_scatter) {
    return ring_schedule(shape, RingPhases::reduce_scatter);
  }
  if (operation == Operation::all_to_all) return all_to_all_schedule(shape);
  if (operation == Operation::broadcast) return chain_schedule(shape, root);
  if (algorithm == "tree") return tree_schedule(shape);
  return algorithm == "ring" ? ring_schedule(shape, RingPhases::both)
                             : halving_doubling_schedule(shape);
}

std::unique_ptr<Workload> build_collective(Operation operation, const Value& job,
                                           const JobSite& site) {
  std::vector<HostId> hosts = site.group(job);
  CollectiveShape shape{static_cast<Rank>(hosts.size()), job["size"].bytes(),
                        static_cast<std::uint32_t>(job["channels"].integer())};
  if (operation != Operation::all_reduce && operation != Operation::broadcast) {
    shape.size = shape.size / shape.ranks * shape.ranks;  // as nccl-tests rounds it
    if (shape.size == 0_B) {
      refuse(job["size"].where(), "size is shared among the ranks; make it {}B or more",
             shape.ranks);
    }
  }
  Rank root = 0;
  if (job["root"].given()) {
    root =
        static_cast<Rank>(std::ranges::find(hosts, site.host(job["root"], "root")) - hosts.begin());
    if (root == shape.ranks) refuse(job["root"].where(), "root must be one of the job's hosts");
  }
  return std::make_unique<Collective>(operation, shape,
                                      schedule_for(operation, job["algorithm"].text(), shape, root),
                                      std::move(hosts), site.repetition, root);
}

}  // namespace

void add_collectives(JobKinds& kinds) {
  const auto add = [&kinds](const char* name, const char* help, Operation operation,
                            const char* size_help, const Params& more) {
    const Params shared =
        hosts_and_size("The hosts in rank order; all by default", size_help) +
        Params{
            param::integer("channels", "1", "Parts of the data, each with connections of its own")
                .range(1, 64)};
    kinds.add({name, help, shared + more}, [operation](const Value& job, const JobSite& site) {
      return build_collective(operation, job, site);
    });
  };
  const Param ring = param::word("algorithm", "ring", {"ring"}, "The schedule");
  constexpr const char* kAllPieces =
      "All ranks' pieces together, rounded down to a multiple of the ranks";
  add("allreduce", "Every rank gets the sum of all buffers", Operation::all_reduce, "The buffer",
      {param::word("algorithm", "ring", {"ring", "tree", "halving-doubling"}, "The schedule")});
  add("allgather", "Every rank gets every rank's piece", Operation::all_gather, kAllPieces, {ring});
  add("reducescatter", "Every rank gets one piece of the sum", Operation::reduce_scatter,
      kAllPieces, {ring});
  add("alltoall", "Every rank sends a piece to every other, all at once", Operation::all_to_all,
      kAllPieces, {});
  add("broadcast", "Every rank gets the root's buffer", Operation::broadcast, "The buffer",
      {ring, param::host("root", "The host that has the data; the first by default")});
}

}  // namespace weft
