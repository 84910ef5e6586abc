// What the commands of all studies share: many runs of one file, and one answer.
#pragma once

#include <chrono>

#include "cli/command.hpp"
#include "cli/delivery.hpp"
#include "core/spelling.hpp"
#include "io/json.hpp"
#include "report/document.hpp"
#include "studies/batch.hpp"

namespace weft {

struct BatchCommand : CommonFlags {
  /// The forms of the answer. Each is made once the runs are over.
  struct Answer {
    std::string command;
    std::function<report::Document()> document;
    std::function<Json()> json;
    std::vector<OutputFile> tables = {};
  };

  void declare_batch_flags(CLI::App& command, const std::string& out_help);

  /// `--vary`, for the rows of a study.
  static CLI::Option* add_vary(CLI::App& command, std::vector<std::string>& varied,
                               const std::string& help);

  /// Shows the runs done so far on a terminal.
  BatchOptions batch_options() const;

  /// Checks `--out`, prints the warnings and calls `work`. Then it saves and prints the answer,
  /// which is marked if Ctrl-C has left it partial.
  void carry_out(const Answer& answer, const std::vector<std::string>& warnings, const Batch& batch,
                 const std::function<void()>& work) const;

  /// Unfinished if any row has a `failure`. Beside JSON, it then says which.
  template <class Row>
  Exit exit_for(const std::vector<Row>& rows, const Batch& batch) const {
    Exit exit = Exit::done;
    for (const Row& row : rows) {
      if (row.failure.empty()) continue;
      exit = Exit::unfinished;
      if (json && !batch.is_partial()) {
        say("{}\n", printable((row.name.empty() ? "" : row.name + ": ") + row.failure));
      }
    }
    return exit;
  }

 private:
  bool shows_progress() const { return !quiet && has_terminal(); }
  void sign_off(const Batch& batch, const std::filesystem::path& folder) const;

  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace weft
