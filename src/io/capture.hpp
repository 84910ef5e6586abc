// Splits a saved terminal into the outputs of its commands. Every reader of pasted text starts
// here.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/place_names.hpp"
#include "io/source_file.hpp"

namespace weft {

struct Prompt {
  std::string_view command;
  std::string host = {};  ///< empty where the prompt does not show it
};

/// Nothing unless the line starts with a shell's or a switch's prompt.
std::optional<Prompt> prompt_in(std::string_view line);

/// What one command printed on one host, without prompts, prefixes and headings.
struct ToolOutput {
  SourceFile file;
  std::string host = {};  ///< from the prefix, a heading, `ssh` or the prompt, in that order
  std::string command = {};
  PlaceName heading = {};
  std::optional<double> clock = {};  ///< in Unix seconds, if `date` ran before it
  bool is_prefixed = false;          ///< pdsh or the like put the host before each line

  /// Whether the line says that a tool, or the way to a host, failed.
  bool reports_failure(std::string_view line) const;
  /// The word that follows one of these flags in the command, unless the shell would expand it.
  std::string argument(std::initializer_list<std::string_view> flags) const;
  /// With blank lines in place of the rest of the file, for readers that count lines themselves.
  SourceFile in_place() const;
};

/// Whether lines such as "== gpu01 ==" part the text. In a configuration they are mere comments.
enum class Headings { part_it, are_text };

/// In the order in which they start. Blank ones are left out.
std::vector<ToolOutput> split_capture(const SourceFile& file, Headings headings);

/// The line without the labels that srun and mpirun put before, and within, a rank's output.
std::string without_rank_labels(std::string_view line);

}  // namespace weft
