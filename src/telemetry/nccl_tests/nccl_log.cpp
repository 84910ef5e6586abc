#include "telemetry/nccl_tests/nccl_log.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "core/tally.hpp"
#include "io/capture.hpp"
#include "telemetry/nccl_tests/trimmed_ranks.hpp"

namespace weft {
namespace {

using Line = std::vector<std::string>;

/// The word that follows `label`, or nothing.
std::string word_after(const Line& words, std::string_view label) {
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    if (same_name(words[index], label)) return words[index + 1];
  }
  return "";
}

std::uint32_t number_after(const Line& words, std::string_view label) {
  const std::string word = word_after(words, label);
  return is_digits(word) && word.size() < 9 ? static_cast<std::uint32_t>(std::stoul(word)) : 0;
}

/// From "NCCL_ALGO set by environment to Ring", or from "NCCL_ALGO=Ring" in a command.
void add_environment(const Line& words, std::map<std::string, std::string>& environment) {
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (!word.starts_with("NCCL_")) continue;
    const std::size_t equals = word.find('=');
    std::string value = equals == std::string::npos ? "" : word.substr(equals + 1);
    if (index + 5 < words.size() && words[index + 1] == "set" && words[index + 4] == "to") {
      value = words[index + 5];
      if (value.ends_with('.')) value.pop_back();
    }
    std::erase_if(value, [](char letter) { return letter == '"' || letter == '\''; });
    if (!value.empty() && value[0] != '$') environment[word.substr(0, equals)] = value;
  }
}

/// Whether it has a size above 0, a count, a time and two bandwidths, however they are spelt.
bool seems_whole(const Line& row) {
  const auto is_numeric = [](const std::string& word) { return is_digits(word.substr(0, 1)); };
  return std::ranges::count_if(row, is_numeric) >= 5 && row[0] != "0";
}

class NcclLogReader {
 public:
  explicit NcclLogReader(const SourceFile& file)
      : source_(file.where()), file_hint_(collective_in(file.name())) {
    file.for_each_line([this](std::string_view line, int number) {
      line_ = number;
      read_line(without_rank_labels(line));
    });
    close();
    const auto has_no_row = [](const NcclRun& run) { return run.rows.empty(); };
    if (have_leaders_met_ && std::ranges::all_of(runs_, has_no_row)) refuse_leaders();
  }

  /// The lines of rows that have their figures, but not as nccl-tests prints them.
  const std::vector<int>& unread() const { return unread_; }
  const std::vector<std::string>& remarks() const { return remarks_; }
  std::vector<NcclRun> runs() && { return std::move(runs_); }

 private:
  /// The parts of a run, in the order in which it prints them.
  enum class Part { none, name, settings, ranks, heading, rows, end };

  /// A part that comes no later than the last one belongs to the next run.
  void reach(Part part) {
    const bool may_repeat = part == Part::ranks || part == Part::rows;
    if (part < Part::rows && part_ >= Part::rows) {
      leaders_.clear();
      spans_servers_ = false;
    }
    if (part < part_ || (part == part_ && !may_repeat)) close();
    if (part_ == Part::none) {
      run_.where = source_.at_line(line_);
      hint_ = std::exchange(next_hint_, "");
    }
    part_ = part;
  }

  void close() {
    if (part_ == Part::none) return;
    if (lacks_ranks(ranks_, run_, rows_)) {
      run_.ranks = restored_ranks(ranks_, run_, rows_);
      remarks_.push_back(fmt::format(
          "{}: this run lists only {} of its ranks, {}", run_.where.text(), ranks_.size(),
          run_.ranks.empty() ? "which does not show how many there are, or where"
                             : fmt::format("so {} are assumed, on servers like those that it lists",
                                           run_.ranks.size())));
    } else {
      for (const auto& [number, rank] : ranks_) run_.ranks.push_back(rank);
    }
    if (!rows_.empty() || part_ == Part::end) run_.environment = environment_;
    if (!rows_.empty()) environment_.clear();
    if (!run_.is_named) name_run();
    for (const NcclLogRow& row : rows_) run_.rows.push_back(row.measured);
    runs_.push_back(std::exchange(run_, {}));
    ranks_.clear();
    rows_.clear();
    drop_head();
    part_ = Part::none;
  }

  /// A head that waits for its figures is no damage: a failing test stops there.
  void drop_head() {
    if (std::exchange(head_is_damaged_, false) && !head_.empty()) unread_.push_back(head_line_);
    head_.clear();
  }

  void name_run() {
    run_.collective = hint_;
    if (rows_.empty()) return;
    const auto first_group = std::ranges::count(run_.ranks, 0U, &NcclRun::Rank::group);
    std::vector<std::string> fitting =
        fitting_collectives(rows_, static_cast<std::size_t>(first_group));
    for (const std::string& hint : {hint_, file_hint_}) {
      if (std::ranges::count(fitting, hint) > 0) fitting = {hint};
    }
    if (fitting.empty()) return;
    run_.collective = fitting[0];
    run_.alternatives.assign(fitting.begin() + 1, fitting.end());
  }

  void read_rank(const Line& words) {
    const std::uint32_t number = number_after(words, "Rank");
    if (number >= limits::kHosts) {
      refuse(source_.at_line(line_), "rank {} is past the limit of {} hosts", number,
             with_commas(limits::kHosts));
    }
    if (part_ == Part::ranks && ranks_.contains(number)) {
      have_leaders_met_ =
          have_leaders_met_ || (number == 0 && ranks_[0].server != word_after(words, "on"));
      close();
    }
    reach(Part::ranks);
    if (number == 0) leaders_.push_back(word_after(words, "on"));
    if (number > 0 && !leaders_.empty() &&
        std::ranges::count(leaders_, word_after(words, "on")) == 0) {
      spans_servers_ = true;
    }
    ranks_[number] = {word_after(words, "on"), number_after(words, "device"),
                      number_after(words, "Group")};
    const auto bus = std::ranges::find_if(words, [](const std::string& word) {
      return word.starts_with('[') && word.ends_with(']') && word.size() > 3;
    });
    if (bus != words.end()) run_.gpu = fmt::to_string(fmt::join(bus + 1, words.end(), " "));
  }

  /// Several ranks 0 have begun, and now each of them prints the same row.
  void refuse_copies(const NcclLogRow& row) const {
    const auto is_twin = [&row](const NcclLogRow& other) {
      return row.measured.size > 0_B && other.measured.size == row.measured.size;
    };
    if (leaders_.size() > 1 && std::ranges::any_of(rows_, is_twin)) refuse_leaders();
  }

  [[noreturn]] void refuse_leaders() const {
    if (spans_servers_) {
      refuse(source_.at_line(line_),
             "the rows of {} runs are mixed here; give each run a file of its own",
             leaders_.size());
    }
    refuse(
        source_.at_line(line_),
        "{} copies of the test each ran alone, with a rank 0 of its own, so nothing crossed the "
        "network; nccl-tests was built without MPI, or for another launcher. Build it with MPI=1",
        leaders_.size());
  }

  /// A row is printed in pieces, so other output may come between its sizes and its figures.
  bool read_row(const Line& words) {
    const std::span<const std::string> start = find_row(words);
    if (!start.empty()) {
      reach(Part::rows);
      drop_head();
      head_.assign(start.begin(), start.end());
      head_line_ = line_;
    } else if (!head_.empty() && !words.empty() && is_figure(words.back()) && words.size() >= 4) {
      // What stands before the figures is the launcher's prefix, and what follows the head is
      // noise.
      const auto noise = std::find_if_not(
          head_.begin() + std::min<std::ptrdiff_t>(4, std::ssize(head_)), head_.end(), is_figure);
      head_.erase(noise, head_.end());
      head_.insert(head_.end(), std::find_if_not(words.rbegin(), words.rend(), is_figure).base(),
                   words.end());
    } else {
      return false;
    }
    const std::optional<NcclLogRow> row = parse_row(head_, columns_);
    if (row) {
      refuse_copies(*row);
      rows_.push_back(*row);
      head_.clear();
    } else if (seems_whole(head_)) {
      head_is_damaged_ = true;
    }
    return row.has_value();
  }

  void read_line(const std::string& line) {
    const Line words = words_of(line);
    const std::string text = lower_case(fmt::to_string(fmt::join(words, " ")));
    const auto says = [&text](const char* phrase) {
      return text.find(phrase) != std::string::npos;
    };
    if (says("nccl_")) add_environment(words, environment_);
    if (read_row(words)) return;
    if (says("collective test starting")) {
      reach(Part::name);
      const std::string name = collective_in(words.back());
      run_.collective = name.empty() || says("alltoallv") ? words.back() : name;
      run_.is_named = true;
    } else if (says("nthread ") && says("ngpus ")) {
      reach(Part::settings);
      run_.gpus_per_process =
          std::max(number_after(words, "nThread") * number_after(words, "nGpus"), 1U);
    } else if (is_digits(word_after(words, "Rank")) && is_digits(word_after(words, "device")) &&
               !says("nccl info")) {
      read_rank(words);
    } else if (says(" algbw busbw")) {
      reach(Part::heading);
      columns_ = columns_in(words_of(text));
    } else if (says("avg bus bandwidth") || says("out of bounds values")) {
      run_.has_footer = part_ != Part::none;
      if (run_.has_footer) part_ = Part::end;
    } else if (says("test nccl failure") || says("test cuda failure") || says("test failure")) {
      read_failure(line);
    } else if (says("_perf") && !says("concluded") && !collective_in(line).empty()) {
      next_hint_ = collective_in(line);
    }
  }

  void read_failure(const std::string& line) {
    if (!run_.failure.empty()) return;
    if (part_ == Part::none) reach(Part::end);
    run_.failure = trimmed(line);
    run_.failed_at = source_.at_line(line_);
  }

  Where source_;
  int line_ = 0;
  /// Tests that the file's name, and a command line before this run and the next, point to.
  std::string file_hint_;
  std::string hint_;
  std::string next_hint_;

  Part part_ = Part::none;
  NcclRun run_;
  ListedRanks ranks_;
  NcclColumns columns_;
  std::map<std::string, std::string> environment_;
  /// The servers of each rank 0 since the last row, and whether any other server has a rank.
  std::vector<std::string> leaders_;
  bool spans_servers_ = false;
  bool have_leaders_met_ = false;  ///< one list of ranks had the ranks 0 of two servers
  std::vector<std::string> remarks_;
  std::vector<NcclLogRow> rows_;
  Line head_;
  int head_line_ = 0;
  bool head_is_damaged_ = false;
  std::vector<int> unread_;
  std::vector<NcclRun> runs_;
};

}  // namespace

bool is_nccl_log(const SourceFile& file) {
  return file.contains("busbw") || file.contains("nThread") || file.contains("\"bus_bw\"");
}

std::vector<NcclRun> read_nccl_log(const SourceFile& file, std::vector<std::string>* warnings) {
  constexpr const char* kRemedy =
      "give the output as it was printed, with decimal points and no wrapped lines";
  if (file.contains("\"nthreads\"") && file.contains("{")) return {read_nccl_json(file)};
  NcclLogReader reader(file);
  if (warnings != nullptr) std::ranges::copy(reader.remarks(), std::back_inserter(*warnings));
  const std::vector<int> unread = reader.unread();
  std::vector<NcclRun> runs = std::move(reader).runs();
  if (!unread.empty()) {
    const Where where = file.where().at_line(unread[0]);
    if (std::ranges::all_of(
            runs, [](const NcclRun& run) { return run.rows.empty() && run.failure.empty(); })) {
      refuse(where, "no row has a time and bandwidths that fit its size; {}", kRemedy);
    }
    if (warnings != nullptr) {
      warnings->push_back(
          fmt::format("{}: left out {}, from here on, whose figures do not add up; {}",
                      where.text(), count_of(unread.size(), "row"), kRemedy));
    }
  }
  if (runs.empty()) {
    refuse(file.where().at_line(1),
           "this is not an nccl-tests log; give the whole output of a program such as "
           "all_reduce_perf");
  }
  return runs;
}

std::vector<NcclRun> read_nccl_logs(const std::vector<std::filesystem::path>& paths,
                                    std::vector<std::string>& warnings) {
  namespace fs = std::filesystem;
  std::vector<NcclRun> runs;
  const auto add = [&](const fs::path& file) {
    std::ranges::move(read_nccl_log(SourceFile::read(file, {}), &warnings),
                      std::back_inserter(runs));
  };
  for (const fs::path& path : paths) {
    std::error_code unreadable;
    if (!fs::is_directory(path, unreadable)) {
      add(path);
      continue;
    }
    for (const fs::path& file :
         std::set<fs::path>(fs::recursive_directory_iterator(path, unreadable), {})) {
      if (!fs::is_regular_file(file, unreadable) || file.filename().string()[0] == '.') continue;
      try {
        add(file);
      } catch (const InputError& problem) {
        warnings.push_back(fmt::format("left out {}", problem.what()));
      }
    }
  }
  return runs;
}

}  // namespace weft
