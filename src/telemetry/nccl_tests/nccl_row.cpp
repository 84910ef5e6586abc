#include "telemetry/nccl_tests/nccl_row.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/spelling.hpp"
#include "io/words.hpp"

namespace weft {
namespace {

std::optional<double> figure_of(const std::string& word) {
  double number = 0;
  const auto [end, problem] = std::from_chars(word.data(), word.data() + word.size(), number);
  const bool is_whole_word = problem == std::errc{} && end == word.data() + word.size();
  return is_whole_word && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

bool is_data_type(const std::string& word) {
  const std::string type = lower_case(word);
  return std::ranges::any_of(
      std::initializer_list<const char*>{"int", "uint", "half", "float", "double", "bfloat", "bf16",
                                         "char", "f8", "fp"},
      [&type](const char* start) { return type.starts_with(start); });
}

/// Time, algbw, busbw and the check. The first version counted milliseconds.
std::optional<NcclLogRow> read_half(Bytes size, std::span<const std::string> half) {
  if (half.size() < 4) return std::nullopt;
  const std::optional<double> time = figure_of(half[0]);
  const std::optional<double> algbw = figure_of(half[1]);
  const std::optional<double> busbw = figure_of(half[2]);
  if (!time || !algbw || !busbw || *time <= 0 || *busbw < 0) return std::nullopt;
  // A line that is wrapped within a figure makes two of it. No test doubles its algbw, and only one
  // rank alone has no busbw.
  if (*busbw > 2 * *algbw + 0.03 || (*busbw > 0 && *busbw < *algbw / 2 - 0.02) ||
      (half[1].find('.') != std::string::npos && *busbw != 0 && is_digits(half[2]))) {
    return std::nullopt;
  }
  for (const double to_us : {1.0, 1000.0}) {
    // A long time is printed to two digits, and a small bandwidth to two decimals.
    const double expected = size.real() / (*time * to_us) / 1000;
    if (std::abs(expected - *algbw) > 0.011 + 0.06 * expected) continue;
    return NcclLogRow{{size, *time * to_us, *busbw}, *algbw};
  }
  return std::nullopt;
}

/// Old versions print the largest rounding error in place of a count.
bool counts_wrong_values(const std::string& word) { return figure_of(word).value_or(0) >= 1; }

}  // namespace

bool is_figure(const std::string& word) { return same_name(word, "N/A") || figure_of(word); }

std::span<const std::string> find_row(std::span<const std::string> words) {
  constexpr std::size_t kLongestSize = 15;
  for (; words.size() >= 3 && !words[0].starts_with('#'); words = words.subspan(1)) {
    if (is_digits(words[0]) && words[0].size() <= kLongestSize && is_digits(words[1]) &&
        is_data_type(words[2])) {
      return words;
    }
  }
  return {};
}

NcclColumns columns_in(const std::vector<std::string>& heading) {
  const auto is_time = [](const std::string& word) { return word == "time" || word == "cputime"; };
  const auto first = std::ranges::find_if(heading, is_time);
  if (first == heading.end()) return {};
  const std::span half(first, std::find_if(first + 1, heading.end(), is_time));
  const auto place_of = [&half](std::initializer_list<std::string_view> names) {
    return static_cast<std::size_t>(std::ranges::find_first_of(half, names) - half.begin());
  };
  const NcclColumns columns{
      half.size(),
      {0, place_of({"algbw"}), place_of({"busbw"}), place_of({"#wrong", "error", "res"})}};
  return std::ranges::count(columns.places, half.size()) == 0 ? columns : NcclColumns{};
}

std::string collective_in(const std::string& text) {
  std::string letters = lower_case(text);
  std::erase_if(letters, [](char letter) { return letter == '_' || letter == '-'; });
  std::string longest;
  for (const std::string& name : nccl_collectives()) {
    if (name.size() > longest.size() && letters.find(name) != std::string::npos) longest = name;
  }
  return longest;
}

std::optional<NcclLogRow> parse_row(std::span<const std::string> row, const NcclColumns& columns) {
  const Bytes size(std::stoll(row[0]));
  row = row.subspan(3);
  const bool has_operation = !row.empty() && !is_figure(row[0]);
  const bool reduces = has_operation && !same_name(row[0], "none");
  row = row.subspan(has_operation ? 1 : 0);
  row = row.first(
      static_cast<std::size_t>(std::find_if_not(row.begin(), row.end(), is_figure) - row.begin()));
  // Both halves have as many figures, so one more is the root. A row that is cut short may be
  // either.
  const std::size_t likely = row.size() % columns.count == 0 ? 0 : 1;
  for (const std::size_t skipped : {likely, 1 - likely}) {
    if (row.size() <= skipped || (skipped == 1 && row[0] != "-1" && !is_digits(row[0]))) continue;
    std::vector<std::string> halves;
    for (const std::size_t start : {skipped, skipped + columns.count}) {
      if (start + std::ranges::max(columns.places) >= row.size()) break;
      for (const std::size_t place : columns.places) halves.push_back(row[start + place]);
    }
    std::optional<NcclLogRow> read = read_half(size, halves);
    if (!read) continue;
    const bool is_whole = halves.size() >= 8;
    // Without its heading, a row of more columns does not say which is the second check.
    const bool is_plain = row.size() <= skipped + 2 * columns.count + 1;
    read->reduces = reduces;
    read->has_root = skipped == 1 && row[0] != "-1";
    read->skips_in_place_check = is_whole && figure_of(halves[3]) && !figure_of(halves[7]);
    read->measured.is_wrong =
        counts_wrong_values(halves[3]) || (is_whole && is_plain && counts_wrong_values(halves[7]));
    return read;
  }
  return std::nullopt;
}

std::vector<std::string> fitting_collectives(const std::vector<NcclLogRow>& rows,
                                             std::size_t ranks) {
  const NcclLogRow& best = *std::ranges::max_element(rows, {}, &NcclLogRow::algbw_gbytes);
  std::vector<std::string> names;
  if (best.has_root) {
    names = best.reduces ? std::vector<std::string>{"reduce"}
                         : std::vector<std::string>{"broadcast", "gather", "scatter"};
  } else if (best.skips_in_place_check) {
    names = {"alltoall", "sendrecv"};
  } else if (best.reduces) {
    names = {"allreduce", "reducescatter", "sendrecv"};
  } else {
    names = {"allgather", "alltoall", "sendrecv"};
  }
  std::erase_if(names, [&](const std::string& name) {
    const auto busbw = [&](std::size_t count) {
      return best.algbw_gbytes * bus_factor(name, count);
    };
    constexpr std::size_t kManyRanks = 1'000'000;
    constexpr double kRounding = 0.016;
    return best.measured.busbw_gbytes < busbw(ranks == 0 ? 2 : ranks) - kRounding ||
           best.measured.busbw_gbytes > busbw(ranks == 0 ? kManyRanks : ranks) + kRounding;
  });
  return names;
}

}  // namespace weft
