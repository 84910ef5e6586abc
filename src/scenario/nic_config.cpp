#include "scenario/nic_config.hpp"

namespace weft {

namespace {

PlanePolicy read_plane_policy(const Value& keys) {
  const std::string name = keys["plane_balancing"].kind();
  const Balancing taking_turns = name == "hash" ? Balancing::hash : Balancing::round_robin;
  const Value& probe_timeout = keys["plane_balancing"]["probe_timeout"];
  return {name == "adaptive" ? Balancing::adaptive : taking_turns,
          static_cast<int>(keys["plane_balancing"]["probes_to_fail"].integer()),
          probe_timeout.value_or(900_us), !probe_timeout.is<Time>()};
}

Param plane_balancing_param() {
  return param::choice(
      "plane_balancing", "adaptive",
      "How a connection uses several planes. One that needs its order always hashes",
      {{"adaptive", "Each packet takes the first free port whose plane has room in its window", {}},
       {"round-robin", "The live planes take strict turns", {}},
       {"hash", "A connection keeps to one plane while that lives", {}}},
      {param::time("probe_timeout", "auto",
                   "How long a path waits for a reply before it probes again. `auto` is 900us or "
                   "four round trips, whichever is longer")
           .range(100_ns, 10_s)
           .or_word("auto"),
       param::integer("probes_to_fail", "3",
                      "Timeouts in a row after which a plane is left, until it answers")
           .range(1, 1000)
           .source("NVIDIA's Spectrum-X NIC profiles")});
}

}  // namespace

Params nic_params(const Catalog& catalog) {
  return {
      param::choice("transport", "go-back-n", "How lost and reordered packets are handled",
                    catalog.transports.kinds()),
      param::choice("cc", "dcqcn", "The congestion control", catalog.controls.kinds()),
      plane_balancing_param(),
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
      param::integer(
          "retries", "auto",
          "Timeouts in a row, without progress, that a connection survives. Where the "
          "timeout starts short and doubles, it survives this many of the longest. `auto` "
          "is 7; under `mrc`, where trims count too, it is as many as fit in 30 s")
          .range(0, 1e6)
          .or_word("auto")};
}

NicConfig make_nic_config(const Value& keys, const Catalog& catalog) {
  NicConfig config{.latency = keys["latency"].time(),
                   .framing = {keys["mtu"].bytes(), keys["header"].bytes()},
                   .ack_every = keys["ack_every"].integer(),
                   .timeout = keys["timeout"].if_is<Time>(),
                   .retries = keys["retries"].if_is<std::int64_t>(),
                   .planes = read_plane_policy(keys),
                   .transport = catalog.transports.make(keys["transport"]),
                   .control = catalog.controls.make(keys["cc"]),
                   .transport_name = keys["transport"].kind(),
                   .control_name = keys["cc"].kind(),
                   .control_settings = {}};
  for (const auto& [key, value] : keys["cc"].entries()) {
    config.control_settings += value.text() + ' ';
  }
  config.framing.ack_beyond_header = config.transport.ack_beyond_header;
  config.framing.header += std::clamp(config.control.header.value_or(0_B), 0_B, 1_KB);
  if (config.control.reads_acks && !config.transport.has_acks()) {
    refuse(keys["transport"].where(),
           "cc {} needs ACKs, which transport {} does not have; use cc: none", config.control_name,
           config.transport_name);
  }
  return config;
}

}  // namespace weft
