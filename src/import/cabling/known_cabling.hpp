// Reads a fabric's cabling for those who only look things up in it.
#pragma once

#include <filesystem>

#include "telemetry/cabling.hpp"

namespace weft {

/// From any file of cabling that `weft import` reads, with its ports' names, or from a scenario.
Cabling read_known_cabling(const std::filesystem::path& path);

}  // namespace weft
