// The receiving end of a connection: it places what its transport accepts, and builds the replies.
#pragma once

#include <memory>
#include <vector>

#include "core/fifo.hpp"
#include "packet/context.hpp"
#include "packet/engine/prefetch.hpp"
#include "packet/nic/connection.hpp"

namespace weft {

class Responder {
 public:
  explicit Responder(const Agreement& agreement);

  /// Uses up the packet's extension. `reply` is to be sent if the reception says so.
  Reception receive(const Packet& packet, Packet& reply, Context& context);
  /// Whether a marked packet draws a CNP. If so it is left in `cnp`.
  bool notify(const Packet& packet, Packet& cnp);
  /// The bytes of the oldest message, once it is complete. Empty unless real bytes are carried.
  std::vector<std::byte> take_message();

  void prefetch() const { prefetch_bytes(receiver_.get(), 128); }

  Time kernel_latency() const { return kernel_latency_; }
  /// Known only in runs with faults.
  const std::vector<Repair>& repairs() const { return repairs_; }

 private:
  void use_extension(const Packet& packet, const Reception& reception, Packet& reply,
                     Context& context);
  void place(const Extension& extension);
  void note_repair(const Packet& packet);

  std::unique_ptr<Receiver> receiver_;
  std::unique_ptr<ReceiverHook> hook_;
  Framing framing_;
  bool echoes_header_;
  bool notes_repairs_;
  Time cnp_gap_;
  Time next_cnp_;
  Time kernel_latency_;
  std::int64_t packets_placed_ = 0;
  std::int64_t messages_taken_ = 0;
  Fifo<std::vector<std::byte>> messages_;
  std::vector<Repair> repairs_;
};

}  // namespace weft
