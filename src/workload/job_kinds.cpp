#include "workload/job_kinds.hpp"

#include "core/limits.hpp"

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

JobKinds job_kinds() {
  JobKinds kinds;
  add_patterns(kinds);
  add_collectives(kinds);
  add_file_transfer(kinds);
  return kinds;
}

Params hosts_and_size(const std::string& hosts_help, const std::string& size_help) {
  return {param::members("hosts", hosts_help),
          param::size("size", "", size_help).required().range(1_B, limits::kMessageSize)};
}

}  // namespace weft
