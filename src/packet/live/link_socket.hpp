// One end of a link: a UDP socket on loopback that is connected to the other end, so the kernel
// turns away whatever comes from elsewhere.
#pragma once

#include <cstddef>
#include <optional>

#include "packet/live/descriptor.hpp"

namespace weft {

class LinkSocket {
 public:
  static constexpr std::size_t kLargestDatagram = 65'507;

  LinkSocket() = default;
  /// On ports that the system picks.
  static std::pair<LinkSocket, LinkSocket> pair();

  /// False if the system had no room for it.
  bool send(std::span<const std::byte> datagram) const;
  /// The part of `buffer` that was filled, or nothing if no datagram waits.
  std::optional<std::span<const std::byte>> receive(std::span<std::byte> buffer) const;

  /// How many datagrams of this size can surely wait in it unread. At least one.
  std::int64_t capacity(std::size_t size) const;
  const Descriptor& descriptor() const { return socket_; }

 private:
  explicit LinkSocket(Descriptor socket) : socket_(std::move(socket)) {}
  static LinkSocket bound();
  void connect_to(const LinkSocket& peer) const;

  Descriptor socket_;
};

}  // namespace weft
