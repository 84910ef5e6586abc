// The interface of a policy that shares a switch's buffer among its queues.
#pragma once

#include <functional>
#include <memory>

#include "wire/catalog.hpp"
#include "wire/switch_view.hpp"

namespace weft {

/// A queue that asks for room in its switch's pool.
struct BufferClaim {
  PortId port = 0;
  Lane lane = 0;
  bool lossless = false;  ///< if so `port` is where the packets came in, else where they leave
  double alpha = 1;
  Bytes arriving;  ///< the packet's size, or 0 when a paused port asks whether it may resume
  Bytes pool;
  Bytes free;
};

/// Shares one switch's pool among its queues.
class BufferPolicy : public SwitchAlgorithm {
 public:
  /// What the queue may hold now. Past it a lossy queue drops and a lossless one pauses. Only
  /// packets that have to wait ask.
  virtual Bytes limit(const BufferClaim& claim, SwitchView& view) = 0;
};

}  // namespace weft
