// Changes what several files hold in one step, so that a kill at any point leaves no mix.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <span>
#include <string_view>

namespace weft {

inline constexpr std::string_view kDraftPrefix = ".weft-draft-";
inline constexpr std::string_view kEarlierPrefix = ".weft-earlier-";

/// Where the process `writer` keeps the new or the earlier content of `path`, beside it.
std::filesystem::path staging_path(const std::filesystem::path& path, std::string_view prefix,
                                   pid_t writer);

/// Gives each of `paths` the content of its draft, or removes it if it has none. They lie in or
/// under `folder`. Gives false, and changes nothing, on a file system without symbolic links.
/// After a `filesystem_error` the files are as they were.
///
/// A rename changes only one name, so each file first becomes a link that leads to its earlier
/// content through one shared link. One rename turns that to the drafts, which then take the place
/// of the links.
bool switch_files(const std::filesystem::path& folder,
                  std::span<const std::filesystem::path> paths);

/// Removes from `subfolder` of `folder` the staging files of processes that are gone.
void remove_stale_files(const std::filesystem::path& folder, const std::filesystem::path& subfolder,
                        std::string_view prefix);

/// Keeps two commands from switching files in one folder at once, and makes plain files of the
/// links that a killed one left. Not every file system has locks, and the user's own script may
/// hold this one, so after a second it goes without.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

}  // namespace weft
