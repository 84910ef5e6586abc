// Reads as much of a shell script as a launch command needs: words, variables, arrays, arithmetic
// and simple conditions. It runs nothing.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/source_file.hpp"

namespace weft {

/// With its variables expanded. What the script does not define stays as it was written.
struct ShellWord {
  std::string text;
  int line = 0;
};
using ShellWords = std::vector<ShellWord>;

struct ShellScript {
  std::vector<ShellWords> commands;
  std::map<std::string, ShellWords> variables;
  /// Of conditions that could not be decided, and whose assignments were left out.
  std::vector<int> undecided_lines;
};

ShellScript read_shell_script(const SourceFile& file);

}  // namespace weft
