#include "cli/batch_command.hpp"

#include <ostream>

#include "cli/progress_line.hpp"
#include "core/spelling.hpp"
#include "formats/scenario_file.hpp"

namespace weft {

void BatchCommand::declare_batch_flags(CLI::App& command, const std::string& out_help) {
  add_set(command);
  add_json(command);
  add_out(command, out_help);
  add_threads(command, "The results are the same for any number. By default one for each core");
  add_quiet(command);
}

ScenarioLoader BatchCommand::file_loader(const std::filesystem::path& path) const {
  return text_loader(read_text(path, {}, limits::kScenarioSize), Where(printable(path.string())),
                     path.parent_path());
}

ScenarioLoader BatchCommand::text_loader(std::string text, Where source,
                                         std::filesystem::path folder) const {
  return [text = std::move(text), source = std::move(source), folder = std::move(folder),
          own = assignments](const std::vector<std::string>& further) {
    std::vector<std::string> all = own;
    all.insert(all.end(), further.begin(), further.end());
    return load_scenario_text(text, source, folder, all);
  };
}

bool BatchCommand::shows_progress() const { return !quiet && ProgressLine::has_terminal(); }

BatchOptions BatchCommand::batch_options() const {
  BatchOptions options{.threads = threads};
  if (shows_progress()) {
    options.on_run = [](std::size_t done) { fmt::print(stderr, "\r\033[Kruns done: {}", done); };
  }
  return options;
}

void BatchCommand::print_warnings(const std::vector<std::string>& warnings) const {
  if (quiet) return;
  for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
}

std::vector<OutputFile> BatchCommand::answer_files(const std::string& command,
                                                   std::function<std::string()> make_json,
                                                   std::function<html::Page()> make_page) {
  return {{"results.json", fmt::format("{{\n  \"command\": \"{}\"", command),
           [make = std::move(make_json)](std::ostream& stream) { stream << make(); }},
          html::page_file(command, [make = std::move(make_page)](std::ostream& stream) {
            html::write_page(stream, make());
          })};
}

void BatchCommand::check_out(const std::vector<OutputFile>& files) const {
  if (!out.empty()) check_output_folder(out, files);
}

void BatchCommand::conclude(const std::string& answer, const std::vector<OutputFile>& files,
                            const Batch& batch) const {
  if (shows_progress()) std::fputs("\r\033[K", stderr);
  fmt::print("{}", answer);
  if (!out.empty()) write_output_folder(out, files);
  std::fflush(stdout);
  if (quiet) return;
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - started_;
  fmt::print(stderr, "{}{} run{} in {:.1f} s{}\n", json ? "" : "\n", batch.runs(),
             batch.runs() == 1 ? "" : "s", wall.count(),
             out.empty() ? "" : "; the report is " + printable((out / "report.html").string()));
}

}  // namespace weft
