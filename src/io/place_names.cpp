#include "io/place_names.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "core/spelling.hpp"
#include "io/words.hpp"

namespace weft {
namespace {

constexpr std::string_view kEarlier = " before pre old start begin first baseline earlier ";
constexpr std::string_view kLater = " after post new end second later now ";
constexpr std::string_view kMoments =
    " t snap snapshot sample reading scrape poll iteration round time day monday tuesday wednesday "
    "thursday friday saturday sunday morning evening yesterday today ";
constexpr std::string_view kFiller =
    " txt log logs json out output prom file dump run stats counters counter metrics hw db ethtool "
    "perfquery mlxlink ibstat ibqueryerrors sysfs sys class infiniband ports sonic exporter show "
    "pfc fec nic interface iface device dev hostname on of for ";
constexpr std::string_view kInterfaces =
    " eth ens enp eno enx ib ibp ibs swp ethernet bond rdma rocep roce hca ";
/// Their number follows an underscore, as in mlx5_0 and bnxt_re1.
constexpr std::string_view kDrivers = " mlx hfi bnxt ionic erdma mt ";

bool is_among(std::string_view words, const std::string& word) {
  return !word.empty() && words.find(' ' + word + ' ') != std::string_view::npos;
}

bool ends_in_digit(std::string_view text) {
  return !text.empty() && is_digits(text.substr(text.size() - 1));
}

struct NameToken {
  char before;
  std::string text;

  /// The letters that it starts with.
  std::string stem() const { return lower_case(text.substr(0, text.find_first_of("0123456789"))); }
};

std::vector<NameToken> name_tokens(std::string_view text) {
  std::vector<NameToken> tokens;
  char before = ' ';
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) == 0 && byte < 0x80) {
      before = letter;
      continue;
    }
    if (before != 0) tokens.push_back({std::exchange(before, 0), ""});
    tokens.back().text += letter;
  }
  return tokens;
}

/// Moves `at` to the last token of the device's name. Empty if none starts there.
std::string take_device(const std::vector<NameToken>& tokens, std::size_t& at) {
  std::string name = tokens[at].text;
  const std::string stem = tokens[at].stem();
  if (is_among(kInterfaces, stem) && stem.size() < name.size()) return name;
  if (!is_among(kDrivers, stem)) return "";
  for (std::size_t next = at + 1; next < tokens.size() && tokens[next].before == '_'; ++next) {
    name += '_' + tokens[next].text;
    if (!ends_in_digit(name)) continue;
    at = next;
    return name;
  }
  return "";
}

bool starts_address(const std::vector<NameToken>& tokens, std::size_t at) {
  for (std::size_t part = at; part < at + 4; ++part) {
    if (part >= tokens.size() || !is_digits(tokens[part].text) || tokens[part].text.size() > 3 ||
        (part > at && tokens[part].before != '.')) {
      return false;
    }
  }
  return true;
}

bool starts_date(const std::vector<NameToken>& tokens, std::size_t at) {
  const std::string& text = tokens[at].text;
  if (!is_digits(text.substr(0, 4)) || text.size() < 4) return false;
  return text.size() >= 6 || (at + 1 < tokens.size() && is_digits(tokens[at + 1].text));
}

}  // namespace

bool PlaceName::names_host() const {
  return ends_in_digit(label) && label.find_first_of(" /") == std::string::npos &&
         (!is_digits(label.substr(0, 1)) || std::ranges::count(label, '.') == 3);
}

PlaceName place_named_by(std::string_view text) {
  const std::vector<NameToken> tokens = name_tokens(text);
  PlaceName place;
  bool follows_label = false;
  const auto keep = [&](const NameToken& token) {
    if (!place.label.empty()) place.label += token.before;
    place.label += token.text;
    follows_label = true;
  };
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const bool continues = std::exchange(follows_label, false);
    const NameToken& token = tokens[at];
    const std::string stem = token.stem();
    if (std::string device = take_device(tokens, at); !device.empty()) {
      place.device = std::move(device);
    } else if (starts_address(tokens, at)) {
      for (const std::size_t last = at + 3; at < last; ++at) keep(tokens[at]);
      keep(tokens[at]);
    } else if (starts_date(tokens, at) || is_among(kMoments, stem)) {
      place.tells_time = true;
    } else if (is_among(kEarlier, stem) || is_among(kLater, stem)) {
      place.tells_time = true;
      place.order = is_among(kEarlier, stem) ? -1 : 1;
    } else if (stem.empty()) {
      // The number belongs to node-3, but only counts the readings of gpu01-3.
      if (continues && !ends_in_digit(place.label)) keep(token);
    } else if (!is_among(kFiller, stem) && (token.text.size() > 1 || continues)) {
      keep(token);
    }
  }
  return place;
}

}  // namespace weft
