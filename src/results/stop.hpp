// Why a job stopped before its end.
#pragma once

#include <fmt/format.h>

#include <string>

#include "settings/quantity_text.hpp"

namespace weft {

struct Stop {
  enum class Cause : std::uint8_t {
    none,
    interrupted,
    until,        ///< the scenario's, which is `limit`
    horizon,      ///< the end of weft's clock
    background,   ///< the other jobs have ended
    gave_up,      ///< a connection did
    predecessor,  ///< it waits for a job that did not finish
    deadlock,
    host_killed,  ///< in a live run
  };

  Cause cause = Cause::none;
  std::string detail = {};  ///< for the last four causes, a clause that names who and where
  Time limit = {};

  explicit operator bool() const { return cause != Cause::none; }

  /// A clause for people to read. Code asks for the `cause`.
  std::string text() const {
    switch (cause) {
      case Cause::interrupted:
        return "the run was interrupted";
      case Cause::until:
        return fmt::format("until ({}) was reached", to_text(limit));
      case Cause::horizon:
        return "the run reached the end of weft's clock, at 30 days";
      case Cause::background:
        return "it is in the background, and stopped with the other jobs";
      default:
        return detail;
    }
  }
};

}  // namespace weft
