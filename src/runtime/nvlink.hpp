// One GPU's link to its server's non-blocking stage. Whole messages take their turns on it, at the
// sender and again at the receiver, and cut through in between.
#pragma once

#include <algorithm>

#include "core/servers.hpp"
#include "runtime/network.hpp"

namespace weft {

class Nvlink {
 public:
  /// Each GPU has one lane for data and one for all else, which takes no room on the link, and
  /// sends no two of a kind at once.
  void send(Endpoint& endpoint, const Servers& servers, HostId self, HostId peer,
            NvlinkMessage message) {
    Time start;
    const bool is_data = message.kind == NvlinkMessage::Kind::data;
    if (!is_data) {
      start = last_receipt_ = std::max(endpoint.now(), last_receipt_ + 1_ps);
    } else {
      start = std::max(endpoint.now(), sending_until_);
      message.length = wire_time(std::max(message.on_wire, 1_B), servers.nvlink_rate);
      sending_until_ = start + message.length;
    }
    const auto lane = static_cast<PortId>(2 * (self % servers.domain) + (is_data ? 0 : 1));
    endpoint.carry(peer, lane, start + servers.nvlink_delay, std::move(message));
  }

  /// When all of a message has arrived, whose first byte comes `now`.
  Time receive(Time now, const NvlinkMessage& message) {
    return receiving_until_ = std::max(now, receiving_until_) + message.length;
  }

 private:
  Time sending_until_;
  Time receiving_until_;
  Time last_receipt_;
};

}  // namespace weft
