// A NIC's keys, and the typed configuration that they give.
#pragma once

#include <optional>

#include "core/param.hpp"
#include "settings/value.hpp"
#include "wire/catalog.hpp"

namespace weft {

/// How messages are cut into packets.
struct Framing {
  Bytes mtu;
  Bytes header;
  Bytes ack_beyond_header = kAethSize;

  Bytes frame() const { return mtu + header; }
  Bytes ack() const { return header + ack_beyond_header; }
  Bytes cnp() const { return header + 16_B; }
  /// An empty message still takes a packet.
  std::int64_t packets(Bytes message) const {
    return std::max<std::int64_t>(divide_up(message.count(), mtu.count()), 1);
  }
  Bytes on_wire(Bytes message) const { return message + header * packets(message); }
};

enum class Balancing : std::uint8_t { adaptive, round_robin, hash };

/// How a connection uses a NIC's several ports.
struct PlanePolicy {
  Balancing balancing = Balancing::adaptive;
  int probes_to_fail = 1;
  Time probe_timeout;
  bool follows_path = false;  ///< a long round trip lengthens `probe_timeout`
};

struct NicConfig {
  Time latency;
  Framing framing;
  std::int64_t ack_every = 1;
  std::optional<Time> timeout;          ///< the transport's own where absent
  std::optional<std::int64_t> retries;  ///< likewise
  PlanePolicy planes;
  Transport transport;
  CongestionScheme control;
  std::string transport_name;
  std::string control_name;
  std::string control_settings;  ///< equal where two configurations have the same control

  RetryPolicy retry_policy(const Transport& agreed) const {
    constexpr std::int64_t kUsualRetries = 7;
    return {timeout.value_or(agreed.default_timeout), retries.value_or(kUsualRetries), !timeout,
            !retries};
  }
};

/// Whose transport a pair uses. It tolerates reordering only if both ends do, and then the window
/// is the receiver's.
inline const NicConfig& agreed_config(const NicConfig& sender, const NicConfig& receiver) {
  return sender.transport.takes_any_order ? receiver : sender;
}

/// The keys of the scenario's `nic`.
Params nic_params(const Catalog& catalog);
NicConfig make_nic_config(const Value& keys, const Catalog& catalog);

}  // namespace weft
