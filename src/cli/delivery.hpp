// Saves a command's files under `--out`, and prints its answer.
#pragma once

#include <optional>

#include "io/output_folder.hpp"

namespace weft {

class Delivery {
 public:
  /// Refuses a folder that could not be written, before anything runs. Saves nothing if `out` is
  /// empty.
  Delivery(const std::filesystem::path& out, std::vector<OutputFile> files);

  /// Saves and prints. If one of the two fails, the other is still done. Partial results never
  /// replace whole ones, but go into `partial/` beside them.
  void hand_over(const std::string& answer, bool partial = false);

  /// Where the files went.
  std::filesystem::path folder() const { return folder_ ? folder_->path() : ""; }
  /// Says on stderr that the results are partial, and where they are.
  void tell_of_interruption() const;

 private:
  void save(bool partial);

  std::optional<OutputFolder> folder_;
  bool spares_earlier_ = false;
};

}  // namespace weft
