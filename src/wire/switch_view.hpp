#pragma once

#include "core/random.hpp"
#include "wire/packet.hpp"

namespace weft {

/// What an algorithm in a switch may know about that switch.
class SwitchView {
 public:
  virtual ~SwitchView() = default;

  virtual Time now() const = 0;
  virtual std::size_t ports() const = 0;
  virtual Rate rate(PortId port) const = 0;
  /// The bytes that wait to leave by this port, over all lanes.
  virtual Bytes queue(PortId port) const = 0;
  /// Whether a frame is leaving by this port now.
  virtual bool busy(PortId port) const = 0;
};

}  // namespace weft
