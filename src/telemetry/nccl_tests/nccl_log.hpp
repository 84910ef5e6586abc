// Reads the output of nccl-tests.
#pragma once

#include "io/words.hpp"
#include "telemetry/nccl_run.hpp"

namespace weft {

bool is_nccl_log(const SourceFile& file);

/// Every run in the log, also those that failed or stop short. Refuses a file that has none.
/// `warnings` gets one if rows are damaged.
std::vector<NcclRun> read_nccl_log(const SourceFile& file,
                                   std::vector<std::string>* warnings = nullptr);

/// The runs of these files, and of the files in these folders. In a folder, what is no log gets a
/// warning.
std::vector<NcclRun> read_nccl_logs(const std::vector<std::filesystem::path>& paths,
                                    std::vector<std::string>& warnings);

/// The one run of a file that -J wrote.
NcclRun read_nccl_json(const SourceFile& file);

}  // namespace weft
