// Sorts the files of an import by the table of formats, to which a new format adds one row.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "import/cabling/cable_plan.hpp"
#include "import/megatron/megatron.hpp"
#include "import/switch_config/config_tables.hpp"
#include "io/words.hpp"
#include "workload/traces/trace_file.hpp"

namespace weft {

/// The files of one import, sorted by what they hold.
struct ImportInputs {
  std::optional<SourceFile> ns3_config;
  std::optional<SourceFile> topology;  ///< htsim's or ns-3's
  CablePlan cabling;
  std::vector<ConfigTables> switches;
  std::vector<SourceFile> flow_lists;
  std::vector<SourceFile> size_cdfs;
  std::vector<std::pair<std::filesystem::path, MegatronJob>> launches;
  std::vector<std::pair<std::filesystem::path, TraceSummary>> traces;
};

/// Recognises each file by its content. Cabling and switches' files are read at once.
ImportInputs sort_inputs(const std::vector<std::filesystem::path>& paths, Draft& draft);
/// The same for one file that has been read.
ImportInputs sort_text(const SourceFile& file, Draft& draft);

}  // namespace weft
