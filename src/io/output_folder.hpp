// The folder that `--out` names, in which weft replaces and removes only its own files.
#pragma once

#include <filesystem>
#include <vector>

#include "io/files.hpp"

namespace weft {

/// The files of one command in one folder.
class OutputFolder {
 public:
  /// Refuses a folder that cannot be written, or where one of the user's files would be replaced.
  /// The file that tells readers of a whole result goes last.
  OutputFolder(std::filesystem::path path, std::vector<OutputFile> files);

  const std::filesystem::path& path() const { return path_; }
  OutputFolder subfolder(const std::string& name) const { return {path_ / name, files_}; }

  /// Writes every file, or else leaves the folder as it was.
  void save() const;
  /// Removes what an earlier `save` wrote there, and the folder if nothing else is in it.
  void clear_subfolder(const std::string& name) const;

 private:
  void check() const;

  std::filesystem::path path_;
  std::vector<OutputFile> files_;
};

}  // namespace weft
