// The kind of job that replays a file of flows or tasks.
#include <algorithm>

#include "core/gpus.hpp"
#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "settings/ranges.hpp"
#include "workload/job_kinds.hpp"
#include "workload/tasks/task_job.hpp"

namespace weft {
namespace {

/// For each number that the file may give a node, the host that plays it.
std::vector<std::optional<HostId>> hosts_by_id(const Value& job, const std::vector<HostId>& hosts) {
  if (!job["node_ids"].given()) return {hosts.begin(), hosts.end()};
  const std::vector<std::uint32_t> ids =
      expand_members(job["node_ids"], "node_ids", "node ids", limits::kHosts + limits::kSwitches);
  if (ids.size() > hosts.size()) {
    refuse(job["node_ids"].where(), "node_ids lists {} ids for {} hosts; give one id for each host",
           ids.size(), hosts.size());
  }
  std::vector<std::optional<HostId>> by_id(std::ranges::max(ids) + 1);
  for (std::size_t index = 0; index < ids.size(); ++index) by_id[ids[index]] = hosts[index];
  return by_id;
}

void refuse_collective_keys(const Value& job) {
  for (const char* key : {"algorithm", "channels", "nccl"}) {
    const std::string word = job[key].is_scalar() ? job[key].text() : "";
    if (!job[key].given() || word == "auto" || word == "ring") continue;
    refuse(job[key].where(), "{} applies to collectives, and this file has none; remove it", key);
  }
}

std::unique_ptr<Workload> build_trace(const Value& job, const JobSite& site) {
  const std::vector<std::optional<HostId>> by_id =
      hosts_by_id(job, site.hosts(job["hosts"], "hosts"));
  const Gpu& gpu = *(site.servers.gpu == nullptr ? find_gpu("h100") : site.servers.gpu);
  const std::unique_ptr<TaskPlan> plan = site.files.tasks(job["path"], by_id.size(), gpu);
  if (!plan || plan->families.empty()) refuse_collective_keys(job);
  if (!plan) return flow_job(job, site.files.trace(job["path"], by_id), site.repetition);
  std::vector<HostId> hosts;
  for (Rank rank = 0; rank < plan->ranks(); ++rank) {
    if (rank >= by_id.size() || !by_id[rank]) {
      refuse(job["path"].where(),
             "{} has {} ranks, but the job has no host for rank {}; use a larger topology, or "
             "give the job more hosts",
             printable(job["path"].text()), plan->ranks(), rank);
    }
    hosts.push_back(*by_id[rank]);
  }
  CollectiveSettings settings = site.collective_settings(job, hosts[0]);
  if (plan->families.empty()) settings.rotation = 1;  // its messages are split over qps instead
  return std::make_unique<TaskJob>(std::move(*plan), std::move(hosts), settings, site.repetition);
}

}  // namespace

void add_trace(JobKinds& kinds) {
  kinds.add(
      {"trace",
       "An htsim `.cm` file, an ns-3 flow file, a GOAL schedule, a Chakra trace or a SimAI "
       "workload",
       Params{param::path("path", "The file or, for Chakra, the folder or one of its files")
                  .required(),
              param::members("hosts", "The hosts that play the file's nodes; all by default"),
              param::members(
                  "node_ids",
                  "The numbers that the file gives those hosts, where they are not 0, 1, 2, ..."),
              algorithm_param()} +
           collective_params()},
      build_trace);
}

}  // namespace weft
