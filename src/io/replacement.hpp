// Replaces several files, all or none.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <set>
#include <vector>

namespace weft {

/// The new files are hidden drafts until `commit`.
class Replacement {
 public:
  /// The files lie in or under `folder`.
  explicit Replacement(std::filesystem::path folder) : folder_(std::move(folder)) {}
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  /// Removes the drafts that were not committed, and the folders that were made for them.
  ~Replacement();

  /// Gives false, and adds no file, if `write` writes nothing.
  bool add(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);
  void remove(const std::filesystem::path& path);

  /// Wherever a kill comes, readers find all the earlier files or all the new ones. For more than
  /// one file, the caller holds a `FolderLock`.
  void commit();

 private:
  void make_folder(const std::filesystem::path& folder);
  /// For file systems without links. The last file to be added is the first to go and the last to
  /// come, so old and new never mix, and with that file the others are there.
  void rename_in_turn() const;

  std::filesystem::path folder_;
  std::vector<std::filesystem::path> changes_;
  std::set<std::filesystem::path> subfolders_;
  std::vector<std::filesystem::path> made_;
};

}  // namespace weft
