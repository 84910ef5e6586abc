// The flags of the command in a script that launches Megatron-LM.
#pragma once

#include <optional>

#include "import/megatron/shell_script.hpp"

namespace weft {

/// Flags are named without their dashes, and with `-` for `_`. Of one that is given twice, the last
/// counts. Slurm's `#SBATCH` lines are flags too.
class LaunchFlags {
 public:
  explicit LaunchFlags(const SourceFile& file);

  bool has(const std::string& flag) const { return flags_.contains(flag); }
  /// Empty for one that is absent. Refuses a variable that the script does not set.
  std::string text(const std::string& flag) const;
  std::optional<std::int64_t> count(const std::string& flag, std::int64_t least = 1) const;
  std::int64_t needed_count(const std::string& flag) const;
  /// The first of these flags whose value is known. Failing that, of variables of these names.
  std::optional<std::int64_t> known_count(std::initializer_list<const char*> names) const;
  /// With each `(...)*N`, `[...]*N` and `x*N` written out.
  std::string pattern(const std::string& flag) const;

  Where where(const std::string& flag) const;
  const std::vector<int>& undecided_lines() const { return script_.undecided_lines; }

 private:
  void add_flags(const ShellWords& words);

  Where file_;
  ShellScript script_;
  std::map<std::string, ShellWord> flags_;
  int command_line_ = 1;
};

}  // namespace weft
