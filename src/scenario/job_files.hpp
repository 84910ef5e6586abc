// Reads the traces, size distributions and other files that jobs name.
#pragma once

#include "scenario/memo.hpp"
#include "workload/job_kinds.hpp"
#include "workload/traces/readers.hpp"
#include "workload/traces/traffic_file.hpp"

namespace weft {

/// The files that have been parsed, by their paths.
struct FileCache {
  Memo<TrafficFile> traffic;
  Memo<std::unique_ptr<TaskTrace>> tasks;
  Memo<std::vector<std::byte>> bytes;
  Memo<SizeDistribution> sizes;
};

/// It adds what it has to say of a file to `warnings`, even if the file was read before.
class DiskJobFiles final : public JobFiles {
 public:
  DiskJobFiles(const FileCache& cache, std::vector<std::string>& warnings)
      : cache_(cache), warnings_(warnings) {}

  Traffic trace(const Value& path, const std::vector<std::optional<HostId>>& hosts) const override;
  std::unique_ptr<TaskPlan> tasks(const Value& path, std::size_t hosts,
                                  const Gpu& gpu) const override;
  std::vector<std::byte> bytes(const Value& path, const Value& to) const override;
  SizeDistribution sizes(const Value& path, std::optional<Bytes> unit) const override;

 private:
  void warn(const Value& path, const std::vector<std::string>& remarks) const;

  const FileCache& cache_;
  std::vector<std::string>& warnings_;
};

}  // namespace weft
