#include "scenario/job_files.hpp"

#include <unistd.h>

#include "core/spelling.hpp"
#include "io/files.hpp"
#include "settings/quantity_text.hpp"
#include "workload/traces/size_cdf.hpp"
#include "workload/traces/trace_file.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

void check_destination(const Value& to, const fs::path& original) {
  const fs::path path = to.text();
  const std::string name = printable(to.text());
  std::error_code absent;
  if (fs::exists(path, absent) && !fs::is_regular_file(path, absent)) {
    refuse(to.where(), "to: {} is a folder or a device; name a file", name);
  }
  if (fs::equivalent(path, original, absent)) {
    refuse(to.where(), "to: {} is the file that is sent; name another", name);
  }
  if (!fs::is_directory(path.parent_path(), absent) ||
      access(path.parent_path().c_str(), W_OK) != 0) {
    refuse(to.where(), "to: cannot write {}; name a file in a folder that exists and is writable",
           name);
  }
}

TrafficFile read_traffic(const Value& path) {
  const SourceFile source = SourceFile::read(path.text(), path.where());
  if (is_htsim_traffic(source)) return read_htsim_traffic(source);
  if (is_ns3_flows(source)) return read_ns3_flows(source);
  refuse(path.where(),
         "{} is neither an htsim .cm file nor an ns-3 flow file, nor a GOAL, Chakra or SimAI "
         "trace; check the path",
         printable(path.text()));
}

std::vector<std::byte> read_carried_file(const Value& path) {
  const std::string name = printable(path.text());
  std::error_code problem;
  const std::uintmax_t size = fs::file_size(path.text(), problem);
  if (problem) {
    refuse(path.where(), "cannot read {}: {}; name a plain file", name, problem.message());
  }
  if (size == 0 || std::cmp_greater(size, limits::kFileSize.count())) {
    refuse(path.where(), "{} has {} bytes; a file job carries 1B to {}", name, size,
           to_text(limits::kFileSize));
  }
  const std::optional<std::string> content = read_bytes(path.text());
  if (!content) refuse(path.where(), "cannot read {}; check its permissions", name);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(*content));
  return {bytes.begin(), bytes.end()};
}

}  // namespace

Traffic DiskJobFiles::trace(const Value& path,
                            const std::vector<std::optional<HostId>>& hosts) const {
  const TrafficFile& file = cache_.traffic.get(path.text(), [&] { return read_traffic(path); });
  warn(path, file.ignored);
  Traffic traffic = file.traffic;
  for (std::size_t index = 0; index < file.lines.size(); ++index) {
    Flow& flow = traffic.flows[index];
    if (flow.src == flow.dst) {
      refuse(file.lines[index], "a flow goes from node {} to itself; change one end", flow.src);
    }
    for (HostId* end : {&flow.src, &flow.dst}) {
      if (*end >= hosts.size() || !hosts[*end]) {
        refuse(file.lines[index],
               "node {} is not among the job's hosts; use a larger topology, or set the job's "
               "hosts and node_ids",
               *end);
      }
      *end = *hosts[*end];
    }
  }
  return traffic;
}

std::unique_ptr<TaskPlan> DiskJobFiles::tasks(const Value& path, std::size_t hosts,
                                              const Gpu& gpu) const {
  const auto& trace = cache_.tasks.get(fmt::format("{} {}", hosts, path.text()), [&] {
    return read_trace(path.text(), path.where(), hosts);
  });
  if (!trace) return nullptr;
  warn(path, trace->remarks);
  auto plan = std::make_unique<TaskPlan>(trace->plan);
  time_counted_work(trace->counted_work, gpu, *plan);
  return plan;
}

std::vector<std::byte> DiskJobFiles::bytes(const Value& path, const Value& to) const {
  const auto& bytes = cache_.bytes.get(path.text(), [&] { return read_carried_file(path); });
  if (to.given()) check_destination(to, path.text());
  return bytes;
}

SizeDistribution DiskJobFiles::sizes(const Value& path, std::optional<Bytes> unit) const {
  return cache_.sizes.get(fmt::format("{} {}", unit.value_or(0_B).count(), path.text()), [&] {
    return read_size_cdf(SourceFile::read(path.text(), path.where()), unit);
  });
}

void DiskJobFiles::warn(const Value& path, const std::vector<std::string>& remarks) const {
  for (const std::string& remark : remarks) {
    warnings_.push_back(fmt::format("{}: {}", printable(path.text()), remark));
  }
}

}  // namespace weft
