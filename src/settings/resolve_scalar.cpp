// Parses one value, and checks it against its parameter's range.
#include "settings/resolve.hpp"

#include <algorithm>

#include "core/spelling.hpp"
#include "settings/quantity_text.hpp"

namespace weft {
namespace {

using Type = Param::Type;

std::string bound_text(const Param& param, double bound) {
  const auto count = static_cast<std::int64_t>(bound);
  switch (param.type) {
    case Type::time:
      return to_text(Time(count));
    case Type::size:
      return to_text(Bytes(count));
    case Type::rate:
      return to_text(Rate(count));
    case Type::length:
      return fmt::format("{}m", bound);
    case Type::integer:
      return with_commas(count);
    default:
      return fmt::format("{}", bound);
  }
}

/// Host numbers are kept as numbers, so that JSON shows them as such.
Value member(const Value& written) {
  if (!written.is_scalar()) throw BadText("expected a number, a range or a name");
  const std::string text(trimmed(written.text()));
  const bool is_number = !text.empty() && text.size() < 18 &&
                         std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
  return is_number ? Value(parse_integer(text), written.where()) : Value(text, written.where());
}

std::string with_unit(const std::string& text, const Param& param) {
  if (param.bare_unit != "%") return is_bare_number(text) ? text + param.bare_unit : text;
  return text.ends_with('%') ? text.substr(0, text.size() - 1)
                             : text;  // it counts in percent already
}

Value ranged(const Param& param, const std::string& text) {
  const auto checked = [&](auto value, double amount) {
    if (amount < param.low || amount > param.high.value_or(amount)) {
      throw BadText(
          fmt::format("{} is out of range; it must be {}", in_quotes(text), range_text(param)));
    }
    return Value(value);
  };
  const auto quantity = [&](auto value) { return checked(value, value.real()); };
  switch (param.type) {
    case Type::time:
      return quantity(parse_time(text));
    case Type::size:
      return quantity(parse_bytes(text));
    case Type::rate:
      return quantity(parse_rate(text));
    case Type::length:
      return checked(text, parse_metres(text));
    case Type::integer:
      return checked(parse_integer(text), static_cast<double>(parse_integer(text)));
    default:
      return checked(parse_number(text), parse_number(text));
  }
}

}  // namespace

std::string range_text(const Param& param) {
  if (param.high) return bound_text(param, param.low) + " to " + bound_text(param, *param.high);
  const bool is_numeric = param.type == Type::integer || param.type == Type::number;
  return is_numeric ? bound_text(param, param.low) + " or more" : "";
}

Value resolve_scalar(const Value& written, const Param& param) {
  if (param.type == Type::members && written.is<Value::List>()) {
    Value::List members;
    for (const Value& item : written.items()) members.push_back(member(item));
    return Value(std::move(members));
  }
  if (!written.is_scalar()) throw BadText("expected a single value, not a list or a map");
  const std::string text = written.text();
  for (const std::string& word : param.words) {
    // YAML 1.1 tools read `off` as false, and write it back so.
    if (same_name(word, trimmed(text)) || (word == "off" && same_name(text, "false"))) {
      return Value(word);
    }
  }
  switch (param.type) {
    case Type::boolean:
      return Value(parse_boolean(text));
    case Type::text:
    case Type::path:
      return Value(text);
    case Type::host:
    case Type::members:
      return member(written);
    case Type::word:
      throw BadText(
          fmt::format("{} is not known; {}", in_quotes(text), suggest(text, param.words)));
    default:
      return ranged(param, with_unit(text, param));
  }
}

}  // namespace weft
