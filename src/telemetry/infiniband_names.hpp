// Names an InfiniBand node after the description that the fabric's tools print.
#pragma once

#include <algorithm>
#include <string>

#include "core/spelling.hpp"
#include "io/words.hpp"

namespace weft {

/// What a device calls itself until someone names it.
inline bool is_factory_description(const std::string& description) {
  const std::string lower = lower_case(trimmed(description));
  return lower.empty() || lower.starts_with("localhost") ||
         lower.find("mellanox technologies") != std::string::npos ||
         (lower.starts_with("mt") && lower.find("connectx") != std::string::npos);
}

/// "MF0;leaf1:MQM9700/U1" is leaf1, and "MF0;big:MCS8500/L02/U1" is big/L02.
inline std::string described_switch(const std::string& description) {
  const std::size_t semicolon = description.find(';');
  const std::size_t colon = description.rfind(':');
  if (semicolon == std::string::npos || colon == std::string::npos || colon < semicolon) {
    return description;
  }
  std::string module =
      description.substr(std::min(description.find('/', colon), description.size()));
  if (module.ends_with("/U1")) module.resize(module.size() - 3);
  return description.substr(semicolon + 1, colon - semicolon - 1) + module;
}

/// "gpu01 mlx5_0" is gpu01/mlx5_0. Some sites put addresses before a last word such as HCA-1.
inline std::string described_adapter(const std::string& description) {
  const std::vector<std::string> words = words_of(description);
  if (words.size() < 2) return std::string(trimmed(description));
  return words[0] + '/' + (words.back().starts_with("HCA-") ? words.back() : words[1]);
}

/// One spelling for all the ways in which the tools print a GUID: "0x2c9030001".
inline std::string guid_name(std::string_view guid) {
  if (guid.starts_with("0x")) guid.remove_prefix(2);
  return "0x" + lower_case(guid.substr(std::min(guid.find_first_not_of('0'), guid.size())));
}

}  // namespace weft
