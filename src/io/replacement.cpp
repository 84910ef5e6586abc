#include "io/replacement.hpp"

#include <unistd.h>

#include <csignal>
#include <fstream>

#include "core/error.hpp"
#include "core/spelling.hpp"
#include "io/file_switch.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_to_write(const fs::path& path, const std::error_code& why) {
  refuse(Where(printable(path.string())), "cannot write it: {}; the folder is unchanged",
         why.message());
}

class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

Replacement::~Replacement() {
  std::error_code stays;
  for (; !made_.empty(); made_.pop_back()) fs::remove(made_.back(), stays);
}

void Replacement::make_folder(const fs::path& folder) {
  std::error_code problem;
  if (folder.empty() || fs::exists(folder, problem)) return;
  make_folder(folder.parent_path());
  if (fs::create_directory(folder, problem)) made_.push_back(folder);
  if (problem) refuse_to_write(folder, problem);
}

bool Replacement::add(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  make_folder(path.parent_path());
  if (subfolders_.insert(path.parent_path()).second) {
    remove_stale_files(folder_, path.parent_path(), kDraftPrefix);
  }
  const fs::path draft = made_.emplace_back(staging_path(path, kDraftPrefix, getpid()));
  fs::remove(draft);
  std::ofstream out(draft, std::ios::binary);
  if (out) write(out);
  out.close();
  if (!out) refuse_to_write(path, {errno, std::generic_category()});
  if (fs::is_empty(draft)) return !fs::remove(draft);
  std::error_code absent;
  if (const fs::file_status earlier = fs::status(path, absent); fs::exists(earlier)) {
    fs::permissions(draft, earlier.permissions(), absent);
  }
  changes_.push_back(path);
  return true;
}

void Replacement::remove(const fs::path& path) {
  fs::remove(staging_path(path, kDraftPrefix, getpid()));
  changes_.push_back(path);
}

void Replacement::rename_in_turn() const {
  std::vector<std::pair<fs::path, fs::path>> renames;
  for (auto path = changes_.rbegin(); path != changes_.rend(); ++path) {
    if (fs::exists(*path)) {
      renames.emplace_back(*path, staging_path(*path, kEarlierPrefix, getpid()));
    }
  }
  for (const fs::path& path : changes_) {
    const fs::path draft = staging_path(path, kDraftPrefix, getpid());
    if (fs::exists(draft)) renames.emplace_back(draft, path);
  }
  for (std::size_t done = 0; done < renames.size(); ++done) {
    std::error_code problem;
    fs::rename(renames[done].first, renames[done].second, problem);
    if (!problem) continue;
    const fs::path culprit = renames[done].first;
    while (done-- > 0) fs::rename(renames[done].second, renames[done].first);
    refuse_to_write(culprit, problem);
  }
  for (const fs::path& path : changes_) fs::remove(staging_path(path, kEarlierPrefix, getpid()));
}

void Replacement::commit() {
  if (changes_.empty()) return;
  const SignalsHeld held;
  try {
    const fs::path draft = staging_path(changes_[0], kDraftPrefix, getpid());
    if (changes_.size() == 1 && fs::exists(draft)) {
      fs::rename(draft, changes_[0]);
    } else if (!switch_files(folder_, changes_)) {
      rename_in_turn();
    }
  } catch (const fs::filesystem_error& error) {
    refuse_to_write(folder_, error.code());
  }
  made_.clear();
  for (const fs::path& subfolder : subfolders_) {
    remove_stale_files(folder_, subfolder, kEarlierPrefix);
  }
}

}  // namespace weft
