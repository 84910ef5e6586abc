// NCCL Inspector's log: one JSON object for each rank and collective.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "io/words.hpp"
#include "telemetry/telemetry.hpp"

namespace weft {

void write_inspector_log(std::ostream& stream, const Telemetry& telemetry);

struct InspectorRecord {
  Where where;
  std::string id;
  Communicator communicator;
  std::string hostname;
  /// Without its communicator and host. Its times count from `origin_us` on the host's clock.
  CollectiveRecord collective;
  std::int64_t origin_us = 0;
};

/// Leaves out sends and receives. `cut_short` is set if the file ends within a record, as that of a
/// running job does.
std::vector<InspectorRecord> read_inspector_log(const SourceFile& file, bool& cut_short);

/// The id that weft writes for the communicator of this index.
std::string inspector_id(std::size_t communicator);

}  // namespace weft
