#include "formats/files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/erase.hpp>
#include <cerrno>
#include <fstream>

#include "core/quantity_text.hpp"
#include "core/spelling.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

bool starts_with(const fs::path& path, const std::string& signature) {
  std::string start(signature.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == signature;
}

/// The folder need not exist yet.
void check_writable(const Where& where, const fs::path& folder) {
  std::error_code unreadable;
  fs::path existing = fs::absolute(folder);
  while (!fs::exists(existing, unreadable)) existing = existing.parent_path();
  if (!fs::is_directory(existing)) {
    refuse(where, "{} is a file; name a folder", printable(existing.string()));
  }
  if (access(existing.c_str(), W_OK) != 0) {
    refuse(where, "cannot write there: {}; choose another folder", last_error());
  }
}

}  // namespace

std::string read_text(const fs::path& path, const Where& named_at, Bytes limit) {
  const std::string name = printable(path.string());
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse(named_at, "cannot read {}: {}; check the path", name, last_error());
  if (fs::is_directory(path)) refuse(named_at, "{} is a folder; name a file", name);
  const auto check_size = [&](std::uintmax_t size) {
    if (std::cmp_greater(size, limit.count())) {
      refuse(named_at, "{} is past the limit of {}; use a smaller file", name, to_text(limit));
    }
  };
  if (fs::is_regular_file(path)) check_size(fs::file_size(path));
  std::string text;
  for (std::array<char, 1 << 16> block{}; file.read(block.data(), block.size()).gcount() > 0;) {
    const std::string_view part(block.data(), static_cast<std::size_t>(file.gcount()));
    if (part.find('\0') != std::string_view::npos) {
      refuse(Where(name).at_line(1), "this is not UTF-8 text; save it as UTF-8");
    }
    text += part;
    check_size(text.size());
  }
  boost::algorithm::erase_all(text, "\ufeff");
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::erase(text, '\r');
  return text;
}

void check_output_folder(const fs::path& folder, const std::vector<OutputFile>& files) {
  const Where where("--out " + printable(folder.string()));
  check_writable(where, folder);
  for (const OutputFile& file : files) {
    if (!file.write) continue;
    const fs::path path = folder / file.name;
    check_writable(where, path.parent_path());
    if (fs::exists(path) && !starts_with(path, file.signature)) {
      refuse(where,
             "its {} is not this command's own earlier output, and would be lost; choose another "
             "folder, or move that file",
             file.name);
    }
  }
}

void write_output_folder(const fs::path& folder, const std::vector<OutputFile>& files) {
  fs::create_directories(folder);
  const auto draft_of = [&](const OutputFile& file) {
    const fs::path path = folder / file.name;
    return path.parent_path() / fmt::format(".{}.{}", path.filename().string(), getpid());
  };
  std::vector<fs::path> made;
  for (const OutputFile& file : files) {
    if (!file.write) continue;
    const fs::path draft = draft_of(file);
    if (fs::create_directories(draft.parent_path())) made.push_back(draft.parent_path());
    made.push_back(draft);
    std::ofstream out(draft, std::ios::binary);
    file.write(out);
    out.close();
    if (out) continue;
    const std::string why = last_error();
    for (; !made.empty(); made.pop_back()) fs::remove(made.back());
    refuse(Where(printable((folder / file.name).string())),
           "cannot write it: {}; the folder is unchanged", why);
  }
  for (const OutputFile& file : files) {
    const fs::path draft = draft_of(file);
    if (file.write && (file.signature.empty() || !fs::is_empty(draft))) {
      fs::rename(draft, folder / file.name);
      continue;
    }
    if (file.write) fs::remove(draft);
    if (starts_with(folder / file.name, file.signature)) fs::remove(folder / file.name);
  }
}

}  // namespace weft
