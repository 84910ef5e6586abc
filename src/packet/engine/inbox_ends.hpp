// Where the next message goes in each inbox of one thread, for the next few windows.
#pragma once

#include <array>
#include <cstdint>

#include "core/units.hpp"

namespace weft {

/// It is the engine's, and open to nodes so that sending a packet costs them no call.
template <class Message>
struct InboxEnds {
  static constexpr std::size_t kWindows = 4;
  /// Inboxes grow by chunks that are aligned to their size, so an end says whether it has room.
  static constexpr std::size_t kChunkBytes = 1024;
  /// With a window of under 2^22 ps, this makes the product an exact division.
  static constexpr int kInverseBits = 48;

  class Owner {
   public:
    virtual ~Owner() = default;
    /// The first place in a new chunk. Null for a placement that never has room.
    virtual Message* extend(std::size_t windows_ahead, std::uint32_t placement) = 0;
  };

  static bool has_room(const Message* end) {
    return reinterpret_cast<std::uintptr_t>(end) % kChunkBytes != 0;
  }

  /// A place for a message, which the caller fills in at once. Null where that takes more than
  /// this.
  Message* try_append(std::uint32_t placement, Time at) const {
    const auto ahead = static_cast<std::uint64_t>((at - start).count());
    if (ahead >= span) return nullptr;
    const std::size_t window = ahead * inverse >> kInverseBits;
    Message*& end = by_window[window][placement];
    if (has_room(end)) {
      [[likely]] return end++;
    }
    return owner->extend(window, placement);
  }

  Time start;                 ///< of the current window
  std::uint64_t span = 0;     ///< of all kWindows, in picoseconds
  std::uint64_t inverse = 0;  ///< of a window's length
  std::array<Message**, kWindows> by_window{};
  Owner* owner = nullptr;
};

}  // namespace weft
