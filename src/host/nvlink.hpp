#pragma once

#include "core/servers.hpp"
#include "wire/context.hpp"
#include "workload/program.hpp"

namespace weft {

/// One GPU's link to its server's non-blocking stage. Whole messages take their turns on it, at
/// the sender and again at the receiver, and cut through in between.
class Nvlink {
 public:
  /// What crosses it.
  struct Parcel {
    JobId job = 0;
    HostId from = 0;
    /// For the GPU that gets it or, by PXN, for that GPU's NIC to send on. A receipt has only the
    /// `stream` and `token` of the message that has arrived.
    Send message;
    bool is_receipt = false;
    Bytes on_wire = {};  ///< under 4 GiB where it is sent on
    double pace = 1;
    Time arrives = {};  ///< all of it
  };

  Nvlink(HostId host, Context& context) : host_(host), context_(context) {}

  void send(Time now, const Servers& servers, HostId peer, Parcel parcel);
  /// When its first byte arrives.
  Parcel receive(const Packet& packet);

 private:
  HostId host_;
  Context& context_;
  Time sending_until_;
  Time receiving_until_;
  Time last_receipt_;
};

}  // namespace weft
