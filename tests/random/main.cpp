// random_scenarios [--draw] FIRST_SEED COUNT FOLDER
//
// Checks each scenario in a process of its own, so that a crash or a hang is one more finding. The
// files of one that fails, or of the only one, stay in FOLDER/SEED. With --draw, the scenarios are
// only written there.
#include <fmt/ranges.h>

#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cctype>
#include <csignal>
#include <cstring>
#include <fstream>

#include "checks.hpp"
#include "core/spelling.hpp"

namespace weft {
namespace {

constexpr const char* kVerdictFile = "verdict.txt";
constexpr const char* kFailed = "FAILED: ";
constexpr const char* kRefused = "refused: ";

std::string contents_of(const std::filesystem::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// The labels for the tally, a line each. What follows a failure's first line is its detail.
std::string verdict_on(std::uint64_t seed, const std::filesystem::path& folder) {
  try {
    Draw draw(seed, folder);
    return fmt::format("{}", fmt::join(check_scenario(draw), "\n"));
  } catch (const InputError& error) {
    const std::string message = error.what();
    return kRefused + message.substr(message.find(": ") + 2);
  } catch (const std::exception& error) {
    return kFailed + std::string(error.what());
  }
}

/// Threads meet thousands of times in a run. On one core they hand over directly, however busy the
/// machine is.
void keep_to_one_core() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &cores);
  sched_setaffinity(0, sizeof cores, &cores);
}

std::string verdict_of_child(std::uint64_t seed, const std::filesystem::path& folder) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  constexpr unsigned kSeconds = 200;
#else
  constexpr unsigned kSeconds = 10;
#endif
  constexpr rlimit kCpuSeconds = {kSeconds, kSeconds + 1};
  constexpr unsigned kWallSeconds = 60 * kSeconds;
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    setrlimit(RLIMIT_CPU, &kCpuSeconds);
    alarm(kWallSeconds);
    keep_to_one_core();
    save(folder / kVerdictFile, verdict_on(seed, folder));
    std::exit(0);
  }
  int status = 0;
  WEFT_CHECK(child > 0 && waitpid(child, &status, 0) == child, "{}", std::strerror(errno));
  if (status == 0) return contents_of(folder / kVerdictFile);
  if (!WIFSIGNALED(status)) return kFailed + std::string("a sanitizer objects, as printed above");
  const bool ran_on = WTERMSIG(status) == SIGXCPU || WTERMSIG(status) == SIGALRM;
  return kFailed + std::string(ran_on ? "it does not end" : strsignal(WTERMSIG(status)));
}

/// Alike for messages that differ only in their numbers and their remedy.
std::string label_of(const std::string& line) {
  std::string label;
  for (const char letter : line.substr(0, line.find(';'))) {
    if (std::isdigit(letter) == 0) {
      label += letter;
    } else if (!label.ends_with('#')) {
      label += '#';
    }
  }
  return label;
}

int check_seeds(std::uint64_t first, std::uint64_t count, const std::filesystem::path& folders) {
  std::map<std::string, std::vector<std::uint64_t>> tally;
  std::uint64_t failed = 0;
  std::uint64_t refused = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const std::filesystem::path folder = folders / std::to_string(seed);
    const std::string verdict = verdict_of_child(seed, folder);
    const bool has_failed = verdict.starts_with(kFailed);
    for (const std::string& line : split(verdict, '\n')) {
      tally[label_of(line)].push_back(seed);
      if (has_failed) break;
    }
    if (verdict.starts_with(kRefused)) ++refused;
    if (has_failed) ++failed;
    if (has_failed || count == 1) {
      fmt::print("seed {}: {}\n{}:\n{}\n", seed, verdict, (folder / kScenarioFile).string(),
                 contents_of(folder / kScenarioFile));
    } else {
      std::filesystem::remove_all(folder);
    }
  }
  fmt::print("{:>6}  {:>10}\n", "count", "first seed");
  for (const auto& [label, seeds] : tally) {
    fmt::print("{:6}  {:10}  {}\n", seeds.size(), seeds[0], label);
  }
  // What is refused checks nothing.
  const bool mostly_ran = refused <= 2 + count / 10;
  if (!mostly_ran) fmt::print("{}over a tenth were refused\n", kFailed);
  return failed == 0 && mostly_ran ? 0 : 1;
}

int draw_seeds(std::uint64_t first, std::uint64_t count, const std::filesystem::path& folders) {
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    try {
      Draw(seed, folders / std::to_string(seed)).load();
    } catch (const InputError&) {
      // It has been saved, and weft will refuse it too.
    }
  }
  return 0;
}

}  // namespace
}  // namespace weft

int main(int argc, char** argv) try {
  const bool only_draws = argc > 1 && argv[1] == std::string_view("--draw");
  if (argc != (only_draws ? 5 : 4)) {
    throw std::invalid_argument("usage: random_scenarios [--draw] FIRST_SEED COUNT FOLDER");
  }
  char** const given = argv + argc - 3;
  return (only_draws ? weft::draw_seeds : weft::check_seeds)(std::stoull(given[0]),
                                                             std::stoull(given[1]), given[2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
