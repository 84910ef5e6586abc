#include "settings/quantity_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/erase.hpp>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "core/spelling.hpp"

namespace weft {
namespace {

struct UnitName {
  std::string_view name;
  std::int64_t scale;
};
using UnitNames = std::span<const UnitName>;

constexpr std::int64_t kKilo = 1000;
constexpr std::int64_t kMega = kKilo * kKilo;
constexpr std::int64_t kGiga = kMega * kKilo;
constexpr std::int64_t kTera = kGiga * kKilo;

// Each table is in rising order.
constexpr auto kTimeUnits =
    std::to_array<UnitName>({{"ps", 1}, {"ns", kKilo}, {"us", kMega}, {"ms", kGiga}, {"s", kTera}});
// These are read but not written, as the exact text of a time is a decimal fraction of its unit.
constexpr auto kLongTimeUnits =
    std::to_array<UnitName>({{"min", 60 * kTera}, {"h", 3'600 * kTera}, {"d", 86'400 * kTera}});
constexpr auto kDecimalSizes =
    std::to_array<UnitName>({{"B", 1}, {"KB", kKilo}, {"MB", kMega}, {"GB", kGiga}, {"TB", kTera}});
constexpr auto kBinarySizes = std::to_array<UnitName>(
    {{"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}, {"TiB", std::int64_t{1} << 40}});
constexpr auto kRateUnits = std::to_array<UnitName>(
    {{"bps", 1}, {"Kbps", kKilo}, {"Mbps", kMega}, {"Gbps", kGiga}, {"Tbps", kTera}});

template <class... Args>
[[noreturn]] void bad(std::string_view text, fmt::format_string<Args...> problem, Args&&... args) {
  throw BadText(in_quotes(text) + ' ' + fmt::format(problem, std::forward<Args>(args)...));
}

struct Reading {
  long double number = 0;
  std::string digits;
  std::string unit;
};

std::optional<Reading> try_reading(std::string_view text) {
  std::string plain(trimmed(text));
  for (const char* filler : {"_", "\u00a0", "\u202f"}) boost::algorithm::erase_all(plain, filler);
  const char* first = plain.data() + (plain.starts_with('+') ? 1 : 0);
  const char* last = plain.data() + plain.size();
  Reading reading;
  const auto [end, error] = std::from_chars(first, last, reading.number);
  if (error != std::errc{} || !std::isfinite(reading.number)) return std::nullopt;
  reading.digits.assign(first, end);
  reading.unit = trimmed({end, last});
  return reading;
}

Reading read_number(std::string_view text, std::string_view example) {
  const std::optional<Reading> reading = try_reading(text);
  if (!reading) bad(text, "is not a number; write it like {}", example);
  if (reading->unit.starts_with(',')) {
    bad(text, "has a comma, which could be a decimal mark or group digits; write 2.5 or 2500");
  }
  return *reading;
}

std::optional<std::int64_t> scale_of(std::string_view unit, UnitNames names) {
  for (const UnitName& known : names) {
    if (same_name(unit, known.name)) return known.scale;
  }
  return std::nullopt;
}

std::int64_t to_count(std::string_view text, long double amount) {
  if (std::abs(amount) > 9e18L) bad(text, "is too large");
  const std::int64_t count = std::llround(amount);
  if (count == 0 && amount != 0) bad(text, "is too small to tell from 0");
  return count;
}

double to_double(std::string_view text, long double amount) {
  const auto number = static_cast<double>(amount);
  if (!std::isfinite(number)) bad(text, "is out of range");
  return number;
}

std::int64_t to_whole(std::string_view text, const Reading& reading) {
  const std::string& digits = reading.digits;
  if (reading.number != std::floor(reading.number)) bad(text, "is not a whole number");
  if (reading.number != 0 && digits.size() <= 7 && digits.ends_with(".000")) {
    bad(text, "has a point, which could be a decimal mark or group digits; leave it out");
  }
  return to_count(text, reading.number);
}

const UnitName& largest_unit(std::int64_t count, UnitNames names) {
  const auto above = std::ranges::upper_bound(names, std::abs(count), {}, &UnitName::scale);
  return above == names.begin() ? names.front() : *(above - 1);
}

std::string exact_text(std::int64_t count, UnitNames names) {
  const UnitName& unit = largest_unit(count, names);
  // Adding the scale pads the fraction with its leading zeros.
  std::string fraction = std::to_string(std::abs(count) % unit.scale + unit.scale).substr(1);
  fraction.erase(fraction.find_last_not_of('0') + 1);
  return fmt::format("{}{}{}{}", count / unit.scale, fraction.empty() ? "" : ".", fraction,
                     unit.name);
}

std::string rounded_text(std::int64_t count, UnitNames names) {
  const UnitName& unit = largest_unit(count, names);
  return fmt::format("{:.4g} {}", static_cast<double>(count) / static_cast<double>(unit.scale),
                     unit.name);
}

}  // namespace

bool is_bare_number(std::string_view text) {
  const std::optional<Reading> reading = try_reading(text);
  return reading && reading->unit.empty();
}

double parse_number(std::string_view text) {
  const Reading reading = read_number(text, "0.5");
  if (reading.unit == "%") return to_double(text, reading.number / 100);
  if (!reading.unit.empty()) bad(text, "is not a plain number; write it like 0.5 or 50%");
  double number = 0;  // read again, as narrowing a long double would round twice
  const std::string& digits = reading.digits;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc{}) {
    bad(text, "is out of range");
  }
  return number;
}

std::int64_t parse_integer(std::string_view text) {
  const Reading reading = read_number(text, "8");
  if (!reading.unit.empty()) bad(text, "is not a whole number; write it like 8");
  return to_whole(text, reading);
}

bool parse_boolean(std::string_view text) {
  const std::string word = lower_case(trimmed(text));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  bad(text, "is neither true nor false");
}

Time parse_time(std::string_view text) {
  const Reading reading = read_number(text, "1us");
  std::string unit = lower_case(reading.unit);
  if (unit.empty()) {
    if (reading.number == 0) return {};
    bad(text, "has no unit; write {0}ns, {0}us, {0}ms or {0}s", reading.digits);
  }
  if (unit.ends_with("sec")) unit.resize(unit.size() - 2);
  if (unit == "\u00b5s" || unit == "\u03bcs") unit = "us";
  if (unit == "m") {
    bad(text, "could mean minutes or milliseconds; write {0}min or {0}ms", reading.digits);
  }
  std::optional<std::int64_t> scale = scale_of(unit, kTimeUnits);
  if (!scale) scale = scale_of(unit, kLongTimeUnits);
  if (!scale) bad(text, "is not a time; its unit must be ps, ns, us, ms, s, min, h or d");
  return Time(to_count(text, reading.number * *scale));
}

Bytes parse_bytes(std::string_view text) {
  const Reading reading = read_number(text, "4MiB");
  const std::string& unit = reading.unit;
  if (unit.empty() || same_name(unit, "b") || same_name(unit, "byte") || same_name(unit, "bytes")) {
    return Bytes(to_whole(text, reading));
  }
  if (scale_of(unit + 'B', kDecimalSizes)) {
    bad(text, "could count in 1000s or 1024s; write {0}{1}B or {0}{1}iB", reading.digits,
        static_cast<char>(std::toupper(unit[0])));
  }
  std::optional<std::int64_t> scale = scale_of(unit, kDecimalSizes);
  if (!scale) scale = scale_of(unit, kBinarySizes);
  if (!scale) bad(text, "is not a size; its unit must be B, KB, MB, GB, KiB, MiB or GiB");
  if (unit.back() == 'b' && unit != lower_case(unit)) {
    bad(text, "could mean bits; sizes are bytes, so write {}{}B", reading.digits,
        unit.substr(0, unit.size() - 1));
  }
  return Bytes(to_count(text, reading.number * *scale));
}

Rate parse_rate(std::string_view text) {
  const Reading reading = read_number(text, "400Gbps");
  if (reading.unit.empty()) {
    if (reading.number == 0) return {};
    bad(text, "has no unit; write {0}Gbps or {0}Mbps", reading.digits);
  }
  if (reading.unit.ends_with("Bps") || reading.unit.ends_with("B/s") ||
      reading.unit.ends_with("BPS")) {
    bad(text, "could mean bytes a second; rates are bits, so write it like 400Gbps");
  }
  std::string prefix = lower_case(reading.unit);
  for (const std::string_view suffix : {"bps", "b/s", "bit/s", "bits/s", "bit", "be"}) {
    if (prefix.ends_with(suffix)) {
      prefix.resize(prefix.size() - suffix.size());
      break;
    }
  }
  const std::optional<std::int64_t> scale = scale_of(prefix + "bps", kRateUnits);
  if (!scale) bad(text, "is not a rate; its unit must be Mbps, Gbps or Tbps");
  return Rate(to_count(text, reading.number * *scale));
}

double parse_metres(std::string_view text) {
  const Reading reading = read_number(text, "30m");
  const double number = to_double(text, reading.number);
  if (same_name(reading.unit, "m")) return number;
  if (same_name(reading.unit, "km")) return to_double(text, number * kKilo);
  bad(text, "is not a length; its unit must be m or km");
}

std::string to_text(Time time) {
  return time == Time{} ? "0ns" : exact_text(time.count(), kTimeUnits);
}

std::string to_text(Rate rate) { return exact_text(rate.count(), kRateUnits); }

std::string to_text(Bytes size) {
  std::string shortest = fmt::format("{}B", size.count());
  const auto consider = [&shortest](const std::string& text) {
    if (text.size() <= shortest.size()) shortest = text;
  };
  const UnitName& binary = largest_unit(size.count(), kBinarySizes);
  if (size > 0_B && size.count() % binary.scale == 0) {
    consider(fmt::format("{}{}", size.count() / binary.scale, binary.name));
  }
  consider(exact_text(size.count(), kDecimalSizes));
  return shortest;
}

std::string rounded(Time time) { return rounded_text(time.count(), kTimeUnits); }

std::string rounded(Bytes size) { return rounded_text(size.count(), kDecimalSizes); }

}  // namespace weft
