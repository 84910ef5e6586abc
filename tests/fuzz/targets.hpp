// One entry for each parser. libFuzzer drives them under `make fuzz`, and the test suite replays
// their seeds.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace weft::fuzz {

/// A folder in which a target lays out its input. It is removed with the object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  /// Lines of `====` part the input into files, which get the `names` in turn and replace the last
  /// input's.
  std::vector<std::filesystem::path> lay_out(std::string_view input,
                                             std::initializer_list<const char*> names) const;
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct Target {
  std::string_view name;  ///< also that of its folder under seeds/
  /// It may throw InputError. Anything else that leaves it is a fault in weft.
  void (*read)(std::string_view input, const Scratch& scratch);
};

std::span<const Target> targets();

/// False if the input is refused.
bool accepts(const Target& target, std::string_view input, const Scratch& scratch);

}  // namespace weft::fuzz
