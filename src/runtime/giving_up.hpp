// Why a connection gives up, in the same words under both engines.
#pragma once

#include <fmt/format.h>

#include <string>

#include "settings/quantity_text.hpp"

namespace weft {

/// A connection that has work, but whose lane sends nothing for this long, is given up. It has no
/// packet out to time out on, and other traffic could keep the run alive for ever.
constexpr Time kStarvation = 30_s;

inline std::string reason_starved() { return "it could send nothing for " + to_text(kStarvation); }

inline std::string reason_retries_spent(std::int64_t retries) {
  return fmt::format("its {} retries are spent", retries);
}

}  // namespace weft
