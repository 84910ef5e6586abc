// Finds the host, the device and the moment that a heading or a file's name speaks of.
#pragma once

#include <string>
#include <string_view>

namespace weft {

/// What a text such as "gpu01-eth2-before.txt" says.
struct PlaceName {
  std::string label;   ///< the words that name no device, tool or moment: "gpu01"
  std::string device;  ///< "eth2"
  bool tells_time = false;
  int order = 0;  ///< -1 for a word like "before", and 1 for one like "after"

  /// Whether the label is shaped like a server's name, which ends in a number.
  bool names_host() const;
};

PlaceName place_named_by(std::string_view text);

}  // namespace weft
