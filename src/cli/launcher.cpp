#include "cli/launcher.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <optional>

#include "cli/streams.hpp"
#include "core/error.hpp"

namespace weft {
namespace {

std::optional<unsigned> number_in(const char* variable) {
  const char* text = std::getenv(variable);
  if (text == nullptr) return std::nullopt;
  return static_cast<unsigned>(std::strtoul(text, nullptr, 10));
}

/// How many processes were started together, if the launcher says. Slurm's counts are heeded only
/// beside a rank of PMIx, as a batch script that runs weft once has them too.
std::optional<unsigned> launched_processes() {
  for (const char* variable : {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE"}) {
    if (const auto size = number_in(variable)) return size;
  }
  if (!number_in("PMIX_RANK")) return 1;
  for (const char* variable : {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"}) {
    if (const auto size = number_in(variable)) return size;
  }
  return std::nullopt;
}

}  // namespace

std::unique_ptr<Processes> join_processes() {
  const std::optional<unsigned> launched = launched_processes();
  if (launched && *launched <= 1) return nullptr;
  const Where where(number_in("SLURM_PROCID") ? "srun" : "mpiexec");
  void* module = dlopen("libweft_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  if (module == nullptr) {
    refuse(where,
           "this weft has no MPI ({}); install libmpich-dev or libopenmpi-dev and build it again, "
           "or run it as one process",
           dlerror());
  }
  std::unique_ptr<Processes> processes(
      reinterpret_cast<Processes* (*)()>(dlsym(module, "weft_join_mpi"))());
  // An MPI that does not speak the launcher's protocol takes each process for the only one.
  if (launched ? processes->count() != *launched : processes->count() == 1) {
    refuse(
        where,
        "it started {}, but weft's MPI sees {}; use the mpiexec of the MPI that weft was built "
        "with, or the --mpi of srun that suits it, or unset the launcher's variables to run alone",
        launched ? fmt::format("{} processes", *launched) : "weft through PMIx",
        processes->count());
  }
  return processes;
}

bool prepare_together(Processes* processes, const std::function<void()>& prepare) {
  std::vector<std::string> complaints(1);
  try {
    prepare();
  } catch (const InputError& error) {
    complaints[0] = error.what();
  }
  if (processes != nullptr) {
    complaints = processes->exchange(std::vector(processes->count(), complaints[0]));
  }
  std::erase(complaints, "");
  if (!complaints.empty() && (processes == nullptr || processes->rank() == 0)) {
    say("{}\n", complaints[0]);
  }
  return complaints.empty();
}

}  // namespace weft
