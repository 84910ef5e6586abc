#include "formats/counters/dump.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <cstdlib>

#include "core/spelling.hpp"

namespace weft {
namespace {

/// Text copied from a terminal or a web page has colour codes and no-break spaces.
std::string plain_line(std::string_view written) {
  std::string line = boost::algorithm::replace_all_copy(std::string(written), "\u00a0", " ");
  for (std::size_t at = line.find("\x1b["); at != std::string::npos; at = line.find("\x1b[", at)) {
    line.erase(at, std::min(line.find_first_not_of("0123456789;", at + 2), line.size()) + 1 - at);
  }
  return std::string(trimmed(line));
}

}  // namespace

std::optional<Count> parse_count(std::string_view text) {
  std::string number = lower_case(trimmed(text));
  if (number.empty() || number.starts_with("n/a") || number == "nan") return std::nullopt;
  // SONiC's tools and spreadsheets group digits in threes.
  for (std::size_t at = number.size(); at > 4 && number[at - 4] == ','; at -= 4) {
    number.erase(at - 4, 1);
  }
  char* end = nullptr;
  const Count count = std::strtold(number.c_str(), &end);
  if (*end != '\0' || !std::isfinite(count) || count < 0) {
    throw BadText(in_quotes(trimmed(text)) + " is no count; give the tool's output unchanged");
  }
  return count;
}

void for_each_dump_line(const SourceFile& file, const std::function<void(std::string_view)>& read) {
  int number = 0;
  for (std::string_view rest = file.text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    ++number;
    try {
      if (const std::string plain = plain_line(line); !plain.empty()) read(plain);
    } catch (const BadText& problem) {
      refuse(Where(printable(file.path.string())).at_line(number), "{}", problem.what());
    }
  }
}

}  // namespace weft
