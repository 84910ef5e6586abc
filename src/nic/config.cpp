#include "nic/config.hpp"

namespace weft {

Params nic_params(const Catalog& catalog) {
  return {
      param::choice("transport", "go-back-n", "How lost and reordered packets are handled",
                    catalog.transports.kinds()),
      param::choice("cc", "dcqcn", "The congestion control", catalog.controls.kinds()),
      param::size("mtu", "4096", "The payload of a full packet").range(16_B, 60_KB),
      param::size("header", "82", "The other bytes that a data packet costs on the wire")
          .range(0_B, 1_KB)
          .source("RoCEv2 over IPv4, with preamble and gap"),
      param::time("latency", "500ns", "The pipeline delay, on sending and again on receiving")
          .range(0_ps, 1_s),
      param::integer("ack_every", "16",
                     "Data packets for each ACK. A message's last packet is always acknowledged")
          .range(1, 1e6),
      param::time("timeout", "auto", "The retransmission timeout. `auto` is the transport's own")
          .range(1_ns, 3600_s)
          .or_word("auto"),
      param::integer("retries", "7",
                     "Timeouts in a row, without progress, that a connection survives")
          .range(0, 1e6)};
}

NicConfig make_nic_config(const Value& keys, const Catalog& catalog) {
  return {
      .latency = keys["latency"].time(),
      .framing = {keys["mtu"].bytes(), keys["header"].bytes()},
      .ack_every = keys["ack_every"].integer(),
      .timeout = keys["timeout"].is<Time>() ? std::optional(keys["timeout"].time()) : std::nullopt,
      .retries = keys["retries"].integer(),
      .transport = catalog.transports.make(keys["transport"]),
      .control = catalog.controls.make(keys["cc"]),
      .transport_name = keys["transport"].kind(),
      .control_name = keys["cc"].kind()};
}

}  // namespace weft
