// The folder `telemetry/`, which a run writes and `weft diagnose` reads.
#pragma once

#include <filesystem>
#include <vector>

#include "io/files.hpp"
#include "telemetry/telemetry.hpp"

namespace weft {

inline constexpr int kTelemetryFormat = 1;

/// Their names start with "telemetry/". They read `telemetry` only when they are written.
std::vector<OutputFile> telemetry_files(const Telemetry& telemetry);

/// Whether this is such a folder, or the folder of a run that has one.
bool holds_telemetry(const std::filesystem::path& folder);

/// Takes either. A row that only ever shows its resting value is left out of its series. `notes`
/// gains what is missing from the folder.
Telemetry read_telemetry(const std::filesystem::path& folder, std::vector<std::string>& notes);

}  // namespace weft
