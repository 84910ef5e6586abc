// What lets a control's defaults follow the path, where they were published for one link.
#pragma once

#include <optional>

#include "core/param.hpp"
#include "settings/quantity_text.hpp"
#include "settings/value.hpp"
#include "wire/congestion_control.hpp"

namespace weft {

/// A rate that was published for one line rate, and keeps its share of any other.
struct PublishedRate {
  const char* key;
  Rate value;
  Rate line_rate;

  Param param(const std::string& help) const {
    return param::rate(key, "auto",
                       fmt::format("{}. `auto` is {} for each {} of line rate", help,
                                   to_text(value), to_text(line_rate)))
        .or_word("auto");
  }
};

/// The user's rate, or else the published one in proportion.
class ScaledRate {
 public:
  ScaledRate(const PublishedRate& published, const Value& keys)
      : own_(keys[published.key].if_is<Rate>()), published_(published) {}

  Rate on(const PathFacts& path) const {
    return own_.value_or(published_.value.scaled(path.line_rate / published_.line_rate));
  }

 private:
  std::optional<Rate> own_;
  PublishedRate published_;
};

/// A window of just one round trip idles the link for as long as an ACK is held back, so a law that
/// has one asks for 32 ACKs a window.
inline void keep_acks_coming(Packet& packet, Bytes window, Bytes frame) {
  const std::int64_t spacing = std::max<std::int64_t>(window.count() / (32 * frame.count()), 1);
  if (packet.psn % spacing == 0) packet.set(Packet::kAckRequest);
}

}  // namespace weft
