// What an nccl-tests log says of its GPUs, its launch and NCCL's settings.
#pragma once

#include <string>
#include <vector>

#include "core/gpus.hpp"
#include "scenario/changes.hpp"
#include "telemetry/nccl_run.hpp"

namespace weft {

/// From a product's name, such as "NVIDIA H100 80GB HBM3". Null for one that weft does not know.
const Gpu* gpu_called(std::string_view product);

/// One of NCCL's variables, as changes to the job or to the fabric.
struct LoggedSetting {
  std::string variable;  ///< with its value
  Changes job = {};
  Changes fabric = {};
};

/// Those that weft models. SHARP is left out where the fabric states it.
std::vector<LoggedSetting> logged_settings(const NcclRun& run, const Value& fabric);

/// The least time of a row, as one process launches its GPUs' kernels in turn.
Time launch_floor(const NcclRun& run);

}  // namespace weft
