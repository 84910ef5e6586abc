#include "workload/job_kinds.hpp"

#include "core/limits.hpp"
#include "workload/nccl/settings.hpp"

namespace weft {

HostId JobSite::host(const Value& value, const std::string& key) const {
  const std::vector<HostId> listed = hosts(value, key);
  if (listed.size() != 1) refuse(value.where(), "{} lists {} hosts; name one", key, listed.size());
  return listed[0];
}

std::vector<HostId> JobSite::group(const Value& job) const {
  std::vector<HostId> listed = hosts(job["hosts"], "hosts");
  if (listed.size() < 2) {
    refuse((job["hosts"].given() ? job["hosts"] : job).where(),
           "hosts: a job of kind {} needs two or more, like 0-7", job.kind());
  }
  return listed;
}

SizeDistribution JobSite::sizes(const Value& job) const {
  const Value& unit = job["sizes_unit"];
  if (job["sizes"].given()) {
    return files.sizes(job["sizes"], unit.given() ? std::optional(unit.bytes()) : std::nullopt);
  }
  if (!job["size"].given()) {
    refuse(job.where(), "{} {} job needs \"size\", or \"sizes\" with a CDF file",
           job.kind() == "inference" ? "an" : "a", job.kind());
  }
  if (unit.given()) refuse(unit.where(), "sizes_unit applies to a file under \"sizes\"; remove it");
  return {{{job["size"].bytes(), 1}}};
}

CollectiveSettings JobSite::collective_settings(const Value& job, HostId host) const {
  return read_collective_settings(job, servers, host_rate(host), sharp);
}

std::unique_ptr<Workload> flow_job(const Value& job, Traffic traffic,
                                   const Repetition& repetition) {
  if (traffic.flows.empty()) {
    refuse(job.where(), "this job has no flows; give it at least one, or remove it");
  }
  return std::make_unique<FlowList>(std::move(traffic), repetition);
}

Params size_or_sizes(const std::string& size_help) {
  return {param::size("size", "", size_help).range(1_B, limits::kMessageSize).instead_of("sizes"),
          param::path("sizes", "A file with a cumulative distribution of sizes").instead_of("size"),
          param::size("sizes_unit", "",
                      "What a size of 1 in that file stands for; 1B for a file of two columns")
              .range(1_B, 1_GB)};
}

JobKinds job_kinds() {
  JobKinds kinds;
  add_patterns(kinds);
  add_trace(kinds);
  add_collectives(kinds);
  add_training(kinds);
  add_inference(kinds);
  add_file_transfer(kinds);
  return kinds;
}

Params hosts_and_size(const std::string& hosts_help, const std::string& size_help) {
  return {param::members("hosts", hosts_help),
          param::size("size", "", size_help).required().range(1_B, limits::kMessageSize)};
}

}  // namespace weft
