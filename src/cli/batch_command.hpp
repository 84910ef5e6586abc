#pragma once

#include <chrono>

#include "analysis/batch.hpp"
#include "analysis/changes.hpp"
#include "cli/command.hpp"
#include "report/html/page.hpp"

namespace weft {

/// What `compare`, `lab` and `tune` share: many runs of one file, and one answer.
struct BatchCommand : CommonFlags {
  void declare_batch_flags(CLI::App& command, const std::string& out_help);

  /// Reads the file once, so that it may be a pipe. The user's `--set` come first.
  ScenarioLoader file_loader(const std::filesystem::path& path) const;
  ScenarioLoader text_loader(std::string text, Where source, std::filesystem::path folder) const;

  /// Shows the runs done so far on a terminal.
  BatchOptions batch_options() const;
  void print_warnings(const std::vector<std::string>& warnings) const;

  /// results.json and report.html.
  static std::vector<OutputFile> answer_files(const std::string& command,
                                              std::function<std::string()> make_json,
                                              std::function<html::Page()> make_page);
  void check_out(const std::vector<OutputFile>& files) const;
  /// Prints the answer, saves the files and says how long it all took.
  void conclude(const std::string& answer, const std::vector<OutputFile>& files,
                const Batch& batch) const;

 private:
  bool shows_progress() const;

  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

void add_compare_command(Commands& commands);
void add_lab_command(Commands& commands);
void add_tune_command(Commands& commands);

}  // namespace weft
