// `weft replay --baseline`: judges logs against earlier ones, and simulates nothing.
#pragma once

#include "cli/batch_command.hpp"

namespace weft {

struct BaselineFlags {
  std::vector<std::filesystem::path> baseline;
  std::vector<std::filesystem::path> more_logs;

  /// After the flags of `replay` itself.
  void declare(CLI::App& command);
  /// Refuses a command line that fits neither way to replay.
  bool is_asked(const std::filesystem::path& fabric) const;
  /// `fabric` and `collective` may be empty.
  Exit run(const BatchCommand& flags, const std::filesystem::path& log,
           const std::filesystem::path& fabric, const std::string& collective) const;
};

}  // namespace weft
