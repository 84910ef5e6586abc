#include "io/output_folder.hpp"

#include <unistd.h>

#include <boost/crc.hpp>
#include <fstream>
#include <optional>
#include <sstream>

#include "core/spelling.hpp"
#include "io/file_switch.hpp"
#include "io/replacement.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kChecksumOpening = " [checksum ";

std::string with_checksum(std::string text) {
  boost::crc_32_type checksum;
  checksum.process_bytes(text.data(), text.size());
  return text.insert(text.find('\n'), fmt::format("{}{:08x}]", kChecksumOpening, checksum()));
}

/// The first release wrote no checksum.
bool was_edited(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string text = std::move(content).str();
  const std::size_t line_end = text.find('\n');
  if (line_end == std::string::npos) return true;
  const std::size_t mark = text.rfind(kChecksumOpening, line_end);
  return mark != std::string::npos &&
         with_checksum(text.substr(0, mark) + text.substr(line_end)) != text;
}

/// weft makes no links or pipes, so those are the user's, whatever they lead to.
bool has_signature(const fs::path& path, const OutputFile& file) {
  std::error_code absent;
  if (!fs::is_regular_file(fs::symlink_status(path, absent))) return false;
  std::string start(file.signature.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == file.signature;
}

bool is_wefts(const fs::path& path, const OutputFile& file) {
  return has_signature(path, file) && !(file.editable && was_edited(path));
}

bool is_original(const fs::path& path, const OutputFile& file) {
  std::error_code absent;
  return fs::equivalent(path, file.original, absent) && has_signature(path, file);
}

/// Also by a link that leads nowhere.
bool is_taken(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

/// The folder need not exist yet.
void check_writable(const Where& where, const fs::path& folder) {
  fs::path existing = fs::absolute(folder);
  std::error_code problem;
  while (!fs::exists(fs::symlink_status(existing, problem))) {
    if (problem == std::errc::filename_too_long) {
      refuse(where, "that name is too long; choose another folder");
    }
    existing = existing.parent_path();
  }
  if (!fs::is_directory(existing, problem)) {
    refuse(where, "{} is {}; name a folder", printable(existing.string()),
           problem ? "a link that leads nowhere" : "a file");
  }
  if (access(existing.c_str(), W_OK | X_OK) != 0) {
    refuse(where, "cannot write there: {}; choose another folder",
           std::generic_category().message(errno));
  }
}

void write_content(std::ostream& out, const OutputFile& file) {
  if (!file.editable) return file.write(out);
  std::ostringstream text;
  file.write(text);
  out << with_checksum(std::move(text).str());
}

}  // namespace

OutputFolder::OutputFolder(fs::path path, std::vector<OutputFile> files)
    : path_(std::move(path)), files_(std::move(files)) {
  const FolderLock lock(path_);
  check();
}

void OutputFolder::check() const {
  const Where where("--out " + printable(path_.string()));
  for (const OutputFile& file : files_) {
    if (!file.write) continue;
    const fs::path path = path_ / file.name;
    check_writable(where, path.parent_path());
    if (!is_taken(path) || is_original(path, file) || is_wefts(path, file)) continue;
    refuse(
        where, "its {} {}, and would be lost; choose another folder, or move that file", file.name,
        has_signature(path, file) ? "has been edited" : "is not this command's own earlier output");
  }
}

void OutputFolder::save() const {
  std::optional<FolderLock> lock(path_);
  std::vector<const OutputFile*> changed;
  for (const OutputFile& file : files_) {
    if (!is_original(path_ / file.name, file)) changed.push_back(&file);
  }
  lock.reset();  // the drafts may take long

  Replacement replacement(path_);
  std::vector<const OutputFile*> absent;
  for (const OutputFile* file : changed) {
    const auto write = [file](std::ostream& out) { write_content(out, *file); };
    if (!file->write || !replacement.add(path_ / file->name, write)) absent.push_back(file);
  }
  lock.emplace(path_);
  for (const OutputFile* file : absent) {
    if (is_wefts(path_ / file->name, *file)) replacement.remove(path_ / file->name);
  }
  check();  // again, as the run may have taken hours
  replacement.commit();
}

void OutputFolder::clear_subfolder(const std::string& name) const {
  const fs::path folder = path_ / name;
  const FolderLock lock(folder);
  if (!is_wefts(folder / files_.back().name, files_.back()) || access(folder.c_str(), W_OK) != 0) {
    return;
  }
  Replacement replacement(folder);
  for (const OutputFile& file : files_) {
    if (is_wefts(folder / file.name, file)) replacement.remove(folder / file.name);
  }
  replacement.commit();
  for (const OutputFile& file : files_) {
    rmdir((folder / file.name).parent_path().c_str());  // only if it is empty
  }
}

}  // namespace weft
