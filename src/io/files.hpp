// Reads binary files, and describes those that a command writes.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/source_file.hpp"

struct gzFile_s;

namespace weft {

/// A file's bytes as they are, up to `most` of them. Nothing if it cannot be read.
std::optional<std::string> read_bytes(const std::filesystem::path& path,
                                      Bytes most = limits::kFileSize);

/// Reads a file a piece at a time, and unpacks it if it is gzipped.
class GzipReader {
 public:
  explicit GzipReader(const std::filesystem::path& path);

  /// If not, `errno` says why.
  bool is_open() const { return file_ != nullptr; }
  /// False unless it could fill all of `bytes`.
  bool read(std::span<char> bytes);
  /// After a `read` has failed: whether the cause was other than the file's proper end.
  bool is_damaged() const;

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

/// A file that weft writes into an output folder.
struct OutputFile {
  std::string name;  ///< may lie in a subfolder: "telemetry/ports.csv"
  /// How weft's own file of this name starts. Any other file of the name is the user's.
  std::string signature;
  /// If it is empty, or writes not even the signature, this run has no such file, and an earlier
  /// run's is removed.
  std::function<void(std::ostream&)> write = {};
  /// Users go on to edit such a file, and it is then theirs. Its first line is a comment, which
  /// gains a checksum to tell.
  bool editable = false;
  /// The input that it restates. If that is the very file, it is left as it is.
  std::filesystem::path original = {};
};

}  // namespace weft
