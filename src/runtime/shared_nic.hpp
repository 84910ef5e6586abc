// A NIC that several GPUs share. It sits with the first of them, and the others reach it over the
// server's bus. Each crossing takes NVLink's delay, and the NIC alone limits the rate.
#pragma once

#include <tsl/robin_map.h>

#include <vector>

#include "core/fifo.hpp"
#include "runtime/network.hpp"

namespace weft {

class Host;

/// One GPU's side of it. Connections and their numbers are the GPU's own, unless a name says
/// that they are the NIC's.
class SharedNic {
 public:
  explicit SharedNic(Host& host) : host_(host) {}

  std::uint32_t connect(const ConnectionId& id, int priority);
  void post(std::uint32_t connection, Bytes size, std::vector<std::byte> payload);
  ConnectionProgress progress(std::uint32_t connection) const {
    return connections_[connection].progress;
  }

  // At the GPU that has the NIC.
  void on_sent(std::uint32_t nic_connection);
  void on_received(const ConnectionId& nic_id, std::vector<std::byte> payload);
  /// What has crossed the bus.
  void take(NvlinkMessage parcel);

 private:
  struct Connection {
    ConnectionId id;
    int priority = 0;
    Fifo<Bytes> sizes = {};  ///< of its messages that are on their way
    ConnectionProgress progress = {};
  };
  struct User {
    HostId gpu = 0;
    std::uint32_t connection = 0;
  };

  void pass(HostId gpu, NvlinkMessage parcel);
  void send(NvlinkMessage parcel);

  Host& host_;
  std::vector<Connection> connections_;
  std::vector<User> users_;                                       // by the NIC's connection
  tsl::robin_map<std::uint64_t, std::uint32_t> nic_connections_;  // by user
};

}  // namespace weft
