#include "report/html/json_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/spelling.hpp"

namespace weft::html {

JsonWriter& JsonWriter::token(std::string_view token) {
  if (after_value_) text_ += ',';
  text_ += token;
  after_value_ = true;
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  token({&bracket, 1});
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  text_ += bracket;
  after_value_ = true;
  return *this;
}

JsonWriter& JsonWriter::verbatim(std::string_view text) {
  token("\"");
  text_.append(text).push_back('"');
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  verbatim(name);
  text_ += ':';
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::value(const std::string& text) {
  const auto is_plain = [](char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<';
  };
  if (std::ranges::all_of(text, is_plain)) return verbatim(text);
  std::string quoted = nlohmann::json(printable(text))
                           .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  boost::algorithm::replace_all(quoted, "<", "\\u003c");
  return token(quoted);
}

JsonWriter& JsonWriter::value(std::int64_t count) {
  const fmt::format_int digits(count);
  return token({digits.data(), digits.size()});
}

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return token("null");
  std::array<char, 24> digits{};
  char* const first = digits.data();
  const auto end =
      std::to_chars(first, first + digits.size(), number, std::chars_format::general, 6);
  return token({first, end.ptr});
}

}  // namespace weft::html
