#include "settings/ranges.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <utility>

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

std::vector<Range> parse_members(const std::string& text, const std::string& what,
                                 const NameLookup& lookup) {
  std::vector<Range> ranges;
  std::string before;
  for (const std::string& part : split(text, ',')) {
    if (continues_number(std::exchange(before, part), part)) {
      throw BadText(in_quotes(text) +
                    " has a comma that could group digits; leave it out, or the 0 after it");
    }
    if (const std::optional<Range> range = parse_range(part)) {
      ranges.push_back(*range);
    } else if (const auto named = lookup ? lookup(std::string(trimmed(part))) : std::nullopt) {
      ranges.push_back({*named, *named});
    } else {
      throw BadText(fmt::format(
          "{} is none of the {}; write a name, or numbers like 3, 0-15, 0-3,8-11 or 0-63/8",
          in_quotes(trimmed(part)), what));
    }
  }
  return ranges;
}

}  // namespace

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
