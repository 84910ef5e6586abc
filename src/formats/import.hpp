#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace weft {

/// One scenario, as YAML, from other tools' files. Each is recognised by its content.
/// Each assignment is the text of a `--set`.
std::string import_files(const std::vector<std::filesystem::path>& paths,
                         const std::vector<std::string>& assignments = {});

}  // namespace weft
