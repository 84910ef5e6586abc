// The registry of job kinds, and what a kind is given to build its workload.
#pragma once

#include "core/servers.hpp"
#include "settings/registry.hpp"
#include "workload/flow_list.hpp"
#include "workload/size_distribution.hpp"

namespace weft {

struct CollectiveSettings;
struct TaskPlan;

/// Reads the files that jobs name. The scenario provides this.
class JobFiles {
 public:
  virtual ~JobFiles() = default;

  /// `hosts` has, for each node number in the file, its host or nothing.
  virtual Traffic trace(const Value& path,
                        const std::vector<std::optional<HostId>>& hosts) const = 0;
  /// Null unless it is a trace of tasks. `hosts` are the ranks of a file that states no number,
  /// and `gpu` times the work that it only counts.
  virtual std::unique_ptr<TaskPlan> tasks(const Value& path, std::size_t hosts,
                                          const Gpu& gpu) const = 0;
  /// A file to carry. It also checks that a copy can be written `to` there, if that is given.
  virtual std::vector<std::byte> bytes(const Value& path, const Value& to) const = 0;
  /// `unit` is what a size of 1 in the file stands for, if the user said so.
  virtual SizeDistribution sizes(const Value& path, std::optional<Bytes> unit) const = 0;
};

/// What a job is built for.
struct JobSite {
  /// Expands a key that lists hosts. An absent one lists them all.
  std::function<std::vector<HostId>(const Value&, const std::string& key)> hosts;
  std::function<Rate(HostId)> host_rate;
  const JobFiles& files;
  Repetition repetition;
  Servers servers = {};
  bool sharp = false;  ///< the switches can reduce

  HostId host(const Value& value, const std::string& key) const;
  /// The job's `hosts`, of which there must be two or more.
  std::vector<HostId> group(const Value& job) const;
  /// From the keys of `size_or_sizes`.
  SizeDistribution sizes(const Value& job) const;
  /// For a job whose NICs are like that of `host`.
  CollectiveSettings collective_settings(const Value& job, HostId host) const;
};

using JobKinds = Registry<std::unique_ptr<Workload>, const JobSite&>;

/// Declares a job's `hosts` and its `size`.
Params hosts_and_size(const std::string& hosts_help, const std::string& size_help);

/// Declares `size`, or `sizes` with `sizes_unit`.
Params size_or_sizes(const std::string& size_help);

/// Refuses one that has no flows.
std::unique_ptr<Workload> flow_job(const Value& job, Traffic traffic, const Repetition& repetition);

/// Every kind of job.
JobKinds job_kinds();

void add_patterns(JobKinds& kinds);
void add_trace(JobKinds& kinds);
void add_collectives(JobKinds& kinds);
void add_training(JobKinds& kinds);
void add_inference(JobKinds& kinds);
void add_file_transfer(JobKinds& kinds);

}  // namespace weft
