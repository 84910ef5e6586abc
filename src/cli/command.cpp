#include "cli/command.hpp"

#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"
#include "settings/resolve.hpp"

namespace weft {

CLI::Validator has_value() {
  const auto check = [](const std::string& text) -> std::string {
    if (text.starts_with("--")) return "its value is missing before " + printable(text);
    return text.empty() ? "it is empty; give a value" : "";
  };
  return {check, ""};
}

CLI::Validator whole_number(std::int64_t least, std::int64_t most) {
  const auto read = [least, most](std::string& text) -> std::string {
    try {
      text = resolve_scalar(Value(text),
                            param::integer("", "", "")
                                .range(static_cast<double>(least), static_cast<double>(most)))
                 .text();
      return "";
    } catch (const BadText& problem) {
      return problem.what();
    }
  };
  return {read, fmt::format("{} to {}", least, most)};
}

void CommonFlags::add_set(CLI::App& command) {
  command
      .add_option("--set", assignments, "Change a key, like nic.cc=none or jobs.train.size=1GiB")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void CommonFlags::add_out(CLI::App& command, const std::string& help) {
  command.add_option("--out", out, help)->type_name("DIR")->check(has_value());
}

void CommonFlags::add_threads(CLI::App& command, const std::string& help) {
  constexpr unsigned kMostThreads = 256;
  command.add_option("--threads", threads, help)->transform(whole_number(1, kMostThreads));
}

void CommonFlags::add_json(CLI::App& command) {
  command.add_flag("--json", json, "Print one JSON document");
}

void CommonFlags::add_quiet(CLI::App& command) {
  command.add_flag("--quiet", quiet, "Print no warnings, progress or wall-clock time");
}

void CommonFlags::warn(const std::vector<std::string>& warnings) const {
  if (quiet) return;
  for (const std::string& warning : warnings) say("warning: {}\n", warning);
}

}  // namespace weft
