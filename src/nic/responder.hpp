#pragma once

#include <memory>
#include <vector>

#include "core/fifo.hpp"
#include "nic/connection.hpp"
#include "wire/context.hpp"

namespace weft {

/// The receiving end of a connection: it places what its transport accepts, and builds the replies.
class Responder {
 public:
  explicit Responder(const Agreement& agreement);

  /// `reply` is to be sent if the reception says so.
  Reception receive(const Packet& packet, Packet& reply, Context& context);
  /// Whether a marked packet draws a CNP. If so it is left in `cnp`.
  bool notify(const Packet& packet, Packet& cnp);
  /// The bytes of the oldest message, once it is complete. Empty unless real bytes are carried.
  std::vector<std::byte> take_message();

 private:
  void place(const Extension& extension);

  std::unique_ptr<Receiver> receiver_;
  Framing framing_;
  Time cnp_gap_;
  Time next_cnp_;
  std::int64_t packets_placed_ = 0;
  std::int64_t messages_taken_ = 0;
  Fifo<std::vector<std::byte>> messages_;
};

}  // namespace weft
