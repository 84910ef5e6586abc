// Writes a fuzzer's input into files for the readers that take paths.
#include <cstdlib>
#include <fstream>

#include "core/error.hpp"
#include "targets.hpp"

namespace weft::fuzz {

namespace fs = std::filesystem;

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "weft-fuzz-XXXXXX";
  WEFT_CHECK(mkdtemp(pattern.data()) != nullptr, "cannot make {}", pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code left_behind;
  fs::remove_all(path_, left_behind);
}

std::vector<fs::path> Scratch::lay_out(std::string_view input,
                                       std::initializer_list<const char*> names) const {
  constexpr std::string_view kParting = "\n====\n";
  std::vector<fs::path> files;
  for (const char* name : names) {
    fs::remove(path_ / name);
    if (input.empty() && !files.empty()) continue;
    const std::string_view part = input.substr(0, input.find(kParting));
    input.remove_prefix(std::min(part.size() + kParting.size(), input.size()));
    std::ofstream(files.emplace_back(path_ / name), std::ios::binary) << part;
  }
  return files;
}

}  // namespace weft::fuzz
