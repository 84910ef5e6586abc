// Makes one scenario from other tools' files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace weft {

struct ImportedScenario {
  std::string text;  ///< YAML, under comments that hold the warnings too
  std::vector<std::string> warnings;
};

/// One scenario from other tools' files. Each is recognised by its content.
/// Each assignment is the text of a `--set`.
ImportedScenario import_files(const std::vector<std::filesystem::path>& paths,
                              const std::vector<std::string>& assignments = {});

}  // namespace weft
