// A packet as one UDP datagram: weft's extension header, the Ethernet frame, and a CRC of both.
// docs/live.md has the layout.
#pragma once

#include <optional>

#include "packet/frames/frame.hpp"

namespace weft {

struct Arrival {
  Packet packet;  ///< its `extension` is 0
  std::optional<Extension> extension;
};

class DatagramCodec {
 public:
  /// The most that a datagram has besides the payload and the congestion control's own bytes.
  static constexpr std::size_t kOverhead = 256;

  DatagramCodec(FrameStyle style, std::uint32_t hosts, std::size_t jobs)
      : style_(std::move(style)), hosts_(hosts), jobs_(jobs) {}

  /// Valid until the next call.
  std::span<const std::byte> encode(const FrameContent& content, const Hop& hop);

  /// Nothing, unless these are the very bytes that `encode` makes of some packet of this fabric on
  /// this hop.
  std::optional<Arrival> decode(std::span<const std::byte> datagram, const Hop& hop);

 private:
  bool is_possible(const Arrival& arrival, Bytes payload) const;

  FrameStyle style_;
  std::uint32_t hosts_;
  std::size_t jobs_;
  ByteString bytes_;
};

}  // namespace weft
