#include "cli/memory.hpp"

#include <sys/resource.h>
#include <sys/sysinfo.h>

#include <filesystem>
#include <sstream>

#include "core/spelling.hpp"
#include "io/files.hpp"
#include "settings/quantity_text.hpp"
#include "simulation/estimate.hpp"

namespace weft {
namespace {

/// Containers and Slurm set theirs on the process's control group, or on one above it.
double within_control_groups(double bytes) {
  for (const std::string& line : split(read_bytes("/proc/self/cgroup").value_or(""), '\n')) {
    if (!line.starts_with("0::")) continue;
    for (std::filesystem::path group = line.substr(3);; group = group.parent_path()) {
      double most = 0;
      const auto limit = read_bytes("/sys/fs/cgroup" / group.relative_path() / "memory.max");
      if (limit && std::istringstream(*limit) >> most) bytes = std::min(bytes, most);
      if (!group.has_relative_path()) break;
    }
  }
  return bytes;
}

double usable_memory() {
  struct sysinfo machine {};
  sysinfo(&machine);
  const double unit = machine.mem_unit;
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min(within_control_groups(static_cast<double>(machine.totalram) * unit) +
                      static_cast<double>(machine.totalswap) * unit,
                  static_cast<double>(address_space.rlim_cur));
}

}  // namespace

bool check_memory(Scenario& scenario, unsigned processes) {
  const RunEstimate estimate = estimate_run(scenario);
  const double usable = usable_memory();
  if (estimate.memory_bytes / processes <= usable) return true;
  scenario.warnings.push_back(fmt::format(
      "a run needs about {} of memory{}, and weft may have {} here; use fewer hosts, flows or qps, "
      "or more machines under mpiexec",
      rounded((1_B).scaled(estimate.memory_bytes / processes)),
      processes > 1 ? " in each process" : "", rounded((1_B).scaled(usable))));
  return estimate.least_memory_bytes / processes <= usable;
}

}  // namespace weft
