#include "cli/batch_command.hpp"

#include <ostream>

#include "cli/interruption.hpp"
#include "core/tally.hpp"
#include "report/html/page.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace weft {

void BatchCommand::declare_batch_flags(CLI::App& command, const std::string& out_help) {
  add_set(command);
  add_json(command);
  add_out(command, out_help);
  add_threads(command, "The results are the same for any number. By default one for each core");
  add_quiet(command);
}

CLI::Option* BatchCommand::add_vary(CLI::App& command, std::vector<std::string>& varied,
                                    const std::string& help) {
  return command.add_option("--vary", varied, help)->type_name("KEY=A,B")->allow_extra_args(false);
}

BatchOptions BatchCommand::batch_options() const {
  BatchOptions options{.threads = threads, .interrupted = was_interrupted};
  if (shows_progress()) {
    options.on_run = [](std::size_t done) { say("\r\033[Kruns done: {}", done); };
  }
  return options;
}

void BatchCommand::carry_out(const Answer& answer, const std::vector<std::string>& warnings,
                             const Batch& batch, const std::function<void()>& work) const {
  const auto document = [&] {
    report::Document made = answer.document();
    made.partial = batch.is_partial();
    return made;
  };
  const auto data = [&] {
    return dump(batch.is_partial() ? marked_partial(answer.json()) : answer.json());
  };
  std::vector<OutputFile> files = answer.tables;
  files.push_back(report::page_file(answer.command, document));
  files.push_back(
      {"results.json",
       fmt::format("{{\n  \"command\": \"{}\",\n  \"format\": {},", answer.command, kFormat),
       [&](std::ostream& stream) { stream << data(); }});
  Delivery delivery(out, std::move(files));
  warn(warnings);
  catch_interruptions();
  work();
  if (shows_progress()) say("\r\033[K");
  delivery.hand_over(json ? data() : as_text(document()), batch.is_partial());
  sign_off(batch, delivery.folder());
  if (batch.is_partial()) delivery.tell_of_interruption();
}

void BatchCommand::sign_off(const Batch& batch, const std::filesystem::path& folder) const {
  if (quiet || (batch.runs() == 0 && folder.empty())) return;
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - started_;
  say("{}{} run{} in {:.1f} s{}\n", json ? "" : "\n", batch.runs(), batch.runs() == 1 ? "" : "s",
      wall.count(),
      folder.empty() ? "" : "; the report is " + printable((folder / "report.html").string()));
}

}  // namespace weft
