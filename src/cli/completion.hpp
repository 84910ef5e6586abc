// Tab completion for bash, zsh and fish.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

namespace weft {

/// What a shell can offer for the program's commands and flags.
struct Vocabulary {
  enum class Takes { nothing, anything, file, folder, word, setting };

  struct Argument {
    std::string flag;  ///< without its dashes; empty for a positional
    std::string help;
    Takes takes = Takes::nothing;
    std::string words = {};  ///< separated by spaces
  };
  struct Command {
    std::string name;
    std::string help;
    std::vector<Argument> arguments;
  };

  explicit Vocabulary(const CLI::App& app);

  Command program;
  std::vector<Command> commands;
  std::string keys;      ///< each as `nic.cc=`
  std::string settings;  ///< each as `nic.cc=dcqcn`
};

std::string bash_completion(const Vocabulary& vocabulary);
std::string zsh_completion(const Vocabulary& vocabulary);
std::string fish_completion(const Vocabulary& vocabulary);

}  // namespace weft
