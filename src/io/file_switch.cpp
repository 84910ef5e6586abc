#include "io/file_switch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <charconv>
#include <csignal>

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSwitchPrefix = ".weft-switch-";

/// The process that a hidden file's name tells of, or 0.
pid_t writer_of(const fs::path& path, std::string_view prefix) {
  const std::string name = path.filename().string();
  pid_t writer = 0;
  if (name.starts_with(prefix)) {
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), writer);
  }
  return std::max(writer, 0);
}

bool is_gone(pid_t process) { return kill(process, 0) != 0 && errno == ESRCH; }

/// A hidden folder with three lists of numbered links: `files`, to the files that change, and
/// `earlier` and `drafts`, to their staging files. The link `shown` leads to one of the last two.
class FileSwitch {
 public:
  FileSwitch(const fs::path& folder, pid_t writer)
      : writer_(writer),
        root_(fs::weakly_canonical(fs::absolute(folder)) /
              fmt::format("{}{}", kSwitchPrefix, writer)) {}

  bool exists() const { return fs::exists(root_); }

  /// False if the file system has no symbolic links.
  bool open() const {
    for (const char* list : {"files", "earlier", "drafts"}) fs::create_directories(root_ / list);
    std::error_code problem;
    fs::create_symlink("earlier", root_ / "shown", problem);
    if (problem == std::errc::operation_not_permitted ||
        problem == std::errc::operation_not_supported ||
        problem == std::errc::function_not_supported) {
      return false;
    }
    if (problem) throw fs::filesystem_error("", root_, problem);
    return true;
  }

  /// Makes the file a link, which leads to what it held.
  void connect(const fs::path& given, std::size_t number) const {
    const fs::path path = fs::canonical(fs::absolute(given).parent_path()) / given.filename();
    const fs::path earlier = staging_path(path, kEarlierPrefix, writer_);
    const std::string name = fmt::format(".weft-{}", number);
    const auto list = [&](const char* in, const fs::path& target) {
      fs::create_symlink(target.lexically_relative(root_ / in), root_ / in / name);
    };
    list("files", path);
    list("earlier", earlier);
    list("drafts", staging_path(path, kDraftPrefix, writer_));
    fs::remove(earlier);
    if (fs::exists(path) && link(path.c_str(), earlier.c_str()) != 0) {
      fs::copy_file(path, earlier);  // another user's file allows no hard link
    }
    const fs::path spare = staging_path(path, kLinkPrefix, writer_);
    fs::create_symlink((root_ / "shown" / name).lexically_relative(path.parent_path()), spare);
    fs::rename(spare, path);
  }

  void show_drafts() const {
    fs::create_symlink("drafts", root_ / "next");
    fs::rename(root_ / "next", root_ / "shown");
  }

  /// Puts what is shown in the place of each link, and removes the rest. No step changes what a
  /// reader finds, so it may stop anywhere, and be done again.
  void close() const {
    std::error_code problem;
    const bool shows_drafts = fs::read_symlink(root_ / "shown", problem) == "drafts";
    for (const fs::directory_entry& entry : fs::directory_iterator(root_ / "files", problem)) {
      const fs::path path = root_ / "files" / fs::read_symlink(entry);
      if (fs::read_symlink(path, problem).parent_path().parent_path().filename() ==
          root_.filename()) {
        const fs::path shown =
            staging_path(path, shows_drafts ? kDraftPrefix : kEarlierPrefix, writer_);
        if (fs::exists(shown)) {
          fs::rename(shown, path);
        } else {
          fs::remove(path);
        }
      }
      fs::remove(staging_path(path, kEarlierPrefix, writer_));
      fs::remove(staging_path(path, kLinkPrefix, writer_));
    }
    fs::remove_all(root_);
  }

  /// If it fails the files are still whole, and the next command tries again.
  bool try_to_close() const {
    try {
      close();
    } catch (const fs::filesystem_error&) {
      return false;
    }
    return true;
  }

 private:
  static constexpr std::string_view kLinkPrefix = ".weft-link-";

  pid_t writer_;
  fs::path root_;
};

}  // namespace

fs::path staging_path(const fs::path& path, std::string_view prefix, pid_t writer) {
  constexpr std::size_t kLongestName = 200;
  return path.parent_path() /
         fmt::format("{}{}-{}", prefix, writer, path.filename().string().substr(0, kLongestName));
}

bool switch_files(const fs::path& folder, std::span<const fs::path> paths) {
  const FileSwitch file_switch(folder, getpid());
  bool has_links = false;
  try {
    has_links = file_switch.open();
    if (has_links) {
      for (std::size_t number = 0; number < paths.size(); ++number) {
        file_switch.connect(paths[number], number);
      }
      file_switch.show_drafts();
    }
  } catch (const fs::filesystem_error&) {
    file_switch.try_to_close();
    throw;
  }
  file_switch.try_to_close();
  return has_links;
}

void remove_stale_files(const fs::path& folder, const fs::path& subfolder,
                        std::string_view prefix) {
  std::error_code stays;
  for (const fs::directory_entry& entry : fs::directory_iterator(subfolder, stays)) {
    const pid_t writer = writer_of(entry.path(), prefix);
    if (writer > 0 && is_gone(writer) && !FileSwitch(folder, writer).exists()) {
      fs::remove(entry.path(), stays);
    }
  }
}

FolderLock::FolderLock(const fs::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  bool is_held = false;
  for (int tries = 0; tries < 1000; ++tries) {
    is_held = flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
    if (is_held || errno != EWOULDBLOCK) break;
    usleep(1000);
  }
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    const pid_t writer = writer_of(entry.path(), kSwitchPrefix);
    if (writer == 0 || entry.is_symlink()) continue;
    // In a container, each run may have the same number.
    if (is_held || writer == getpid() || is_gone(writer)) FileSwitch(folder, writer).try_to_close();
  }
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace weft
