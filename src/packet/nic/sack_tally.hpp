// Counts what an MRC responder reports in a SACK's frame and no sender here reads.
#pragma once

#include "packet/context.hpp"
#include "wire/transport.hpp"

namespace weft {

/// It runs only where packets carry their address, as they do in a capture or a live run.
class SackTally {
 public:
  explicit SackTally(Bytes header) : header_(header) {}

  /// Gives a SACK that is about to be sent an extension with the counts.
  void count(const Packet& packet, const Reception& reception, Packet& reply, Context& context);

 private:
  Bytes header_;
  Bytes received_;
  std::int64_t placed_ = 0;
};

}  // namespace weft
