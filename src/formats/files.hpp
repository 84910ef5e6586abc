#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/limits.hpp"

namespace weft {

/// UTF-8 text without its byte order mark, and with every line ending in a line feed alone.
/// `named_at` is where the user asked for the file.
std::string read_text(const std::filesystem::path& path, const Where& named_at,
                      Bytes limit = limits::kFileSize);

/// A file that weft writes into an output folder.
struct OutputFile {
  std::string name;  ///< may lie in a subfolder: "telemetry/ports.csv"
  /// How weft's own file of this name starts. Any other file of the name is the user's.
  std::string signature;
  /// If it is empty, or writes not even the signature, this run has no such file, and an earlier
  /// run's is removed.
  std::function<void(std::ostream&)> write = {};
};

/// Refuses a folder that cannot be written, or where one of the user's files would be replaced.
void check_output_folder(const std::filesystem::path& folder, const std::vector<OutputFile>& files);

/// Writes them all under other names first, so that a failure leaves the earlier files whole.
void write_output_folder(const std::filesystem::path& folder, const std::vector<OutputFile>& files);

}  // namespace weft
