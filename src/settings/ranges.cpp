#include "settings/ranges.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <optional>
#include <utility>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

struct Range {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t step = 1;
};

std::optional<std::int64_t> digits_only(std::string_view text) {
  text = trimmed(text);
  if (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos) {
    return std::nullopt;
  }
  return parse_integer(text);
}

/// Nothing if the text has another form.
std::optional<Range> parse_range(std::string_view text) {
  const std::string plain = boost::algorithm::replace_all_copy(std::string(text), "\u2013", "-");
  const std::vector<std::string> stepped = split(plain, '/');
  const std::vector<std::string> ends = split(stepped[0], '-');
  if (stepped.size() > ends.size() || ends.size() > 2) return std::nullopt;
  const auto first = digits_only(ends.front());
  const auto last = digits_only(ends.back());
  const auto step = stepped.size() == 2 ? digits_only(stepped[1]) : 1;
  if (!first || !last || !step) return std::nullopt;
  if (*last < *first) {
    throw BadText(fmt::format("{} runs backwards; write {}-{}, or list them one by one",
                              in_quotes(text), *last, *first));
  }
  if (*step == 0) throw BadText(in_quotes(text) + " has a step of 0; it must be 1 or more");
  return Range{*first, *last, std::min(*step, *last - *first + 1)};
}

/// In "0-1,023" the comma groups digits. In "008,009" it does not.
bool continues_number(std::string_view before, std::string_view part) {
  const std::string_view last = before.substr(before.find_last_of("-/ ") + 1);
  const std::string_view first = part.substr(0, part.find_first_of("-/"));
  return first.size() == 3 && first[0] == '0' && digits_only(first) && last.size() < 3 &&
         !last.starts_with('0') && digits_only(last);
}

/// Commas within brackets do not part a list.
std::vector<std::string> split_outside_brackets(std::string_view text) {
  std::vector<std::string> parts(1);
  bool is_within = false;
  for (const char letter : text) {
    if (letter == '[' || letter == ']') is_within = letter == '[';
    if (letter == ',' && !is_within) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

/// Each number is as wide as the first of its range is written.
void expand_brackets(const std::string& done, std::string_view rest,
                     std::vector<std::string>& names) {
  constexpr std::size_t kLongestName = 255;
  const std::size_t open = rest.find('[');
  if (std::cmp_greater(names.size(), limits::kHosts) || done.size() > kLongestName) {
    throw BadText("this host list has more names, or longer ones, than any fabric; shorten it");
  }
  if (open == std::string_view::npos) return names.push_back(done + std::string(rest));
  const std::size_t close = rest.find(']', open);
  if (close == std::string_view::npos) throw BadText(in_quotes(rest) + " lacks its ]; add it");
  for (const std::string& part : split(rest.substr(open + 1, close - open - 1), ',')) {
    const std::optional<Range> range = parse_range(part);
    if (!range) throw BadText(in_quotes(part) + " is no range; write it like dgx[001-004,007]");
    const std::size_t width = trimmed(part.substr(0, part.find_first_not_of(" 0123456789"))).size();
    for (std::int64_t step = 0; step <= (range->last - range->first) / range->step; ++step) {
      expand_brackets(fmt::format("{}{}{:0{}}", done, rest.substr(0, open),
                                  range->first + step * range->step, width),
                      rest.substr(close + 1), names);
    }
  }
}

/// A name that has brackets of its own comes before the host list that it spells.
std::vector<std::uint32_t> members_named(const std::string& text, const std::string& what,
                                         const NameLookup& lookup) {
  if (!lookup) return {};
  std::vector<std::uint32_t> members = lookup(text);
  if (!members.empty() || text.find('[') == std::string::npos) return members;
  for (const std::string& name : expand_host_list(text)) {
    const std::vector<std::uint32_t> more = lookup(name);
    if (more.empty()) {
      throw BadText(fmt::format("{}, of {}, is none of the {}; check the list", in_quotes(name),
                                in_quotes(text), what));
    }
    members.insert(members.end(), more.begin(), more.end());
  }
  return members;
}

std::vector<Range> parse_members(const std::string& text, const std::string& what,
                                 const NameLookup& lookup) {
  std::vector<Range> ranges;
  std::string before;
  for (const std::string& part : split_outside_brackets(text)) {
    if (continues_number(std::exchange(before, part), part)) {
      throw BadText(in_quotes(text) +
                    " has a comma that could group digits; leave it out, or the 0 after it");
    }
    if (const std::optional<Range> range = parse_range(part)) {
      ranges.push_back(*range);
    } else if (const auto named = members_named(std::string(trimmed(part)), what, lookup);
               !named.empty()) {
      for (const std::uint32_t member : named) ranges.push_back({member, member});
    } else {
      throw BadText(fmt::format(
          "{} is none of the {}; write a name, or numbers like 3, 0-15, 0-3,8-11 or 0-63/8",
          in_quotes(trimmed(part)), what));
    }
  }
  return ranges;
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
  std::vector<std::string> names;
  for (const std::string& part : split_outside_brackets(list)) {
    if (!trimmed(part).empty()) expand_brackets("", trimmed(part), names);
  }
  return names;
}

std::vector<std::uint32_t> expand_members(const Value& members, const std::string& key,
                                          const std::string& what, std::size_t count,
                                          const NameLookup& lookup) {
  std::vector<std::uint32_t> numbers;
  for (const Value& item : members.is<Value::List>() ? members.items() : Value::List{members}) {
    try {
      for (const Range& range : parse_members(item.text(), what, lookup)) {
        if (std::cmp_greater_equal(range.last, count)) {
          throw BadText(
              fmt::format("there is no {}; the {} are 0 to {}", range.last, what, count - 1));
        }
        // Past `count` numbers some are repeats, which is reported below.
        for (std::int64_t i = range.first; i <= range.last && numbers.size() <= count;
             i += range.step) {
          numbers.push_back(static_cast<std::uint32_t>(i));
        }
      }
    } catch (const BadText& problem) {
      refuse(item.where().known() ? item.where() : members.where(), "{}: {}", key, problem.what());
    }
  }
  if (numbers.empty()) {
    refuse(members.where(), "{} is empty; list at least one of the {}", key, what);
  }
  std::vector<std::uint32_t> sorted = numbers;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    refuse(members.where(), "{}: {} is listed twice; keep one", key, *twice);
  }
  return numbers;
}

std::string to_ranges(const std::vector<std::uint32_t>& numbers) {
  std::vector<std::string> parts;
  for (std::size_t first = 0; first < numbers.size();) {
    std::size_t last = first;
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    parts.push_back(first == last ? fmt::to_string(numbers[first])
                                  : fmt::format("{}-{}", numbers[first], numbers[last]));
    first = last + 1;
  }
  return fmt::to_string(fmt::join(parts, ","));
}

}  // namespace weft
