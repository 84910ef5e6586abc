#include "packet/live/link_socket.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>

namespace weft {

LinkSocket LinkSocket::bound() {
  Descriptor own(checked(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "socket"));
  constexpr int kBuffer = 4 << 20;  // the system grants what it will
  checked(setsockopt(own.number(), SOL_SOCKET, SO_RCVBUF, &kBuffer, sizeof kBuffer), "setsockopt");
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  checked(bind(own.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind");
  return LinkSocket(std::move(own));
}

void LinkSocket::connect_to(const LinkSocket& peer) const {
  sockaddr address{};
  socklen_t size = sizeof address;
  checked(getsockname(peer.socket_.number(), &address, &size), "getsockname");
  checked(connect(socket_.number(), &address, size), "connect");
  // Until now anyone could write to it.
  for (std::array<std::byte, 1> scrap{}; receive(scrap);) {
  }
}

std::pair<LinkSocket, LinkSocket> LinkSocket::pair() {
  std::pair ends(bound(), bound());
  ends.first.connect_to(ends.second);
  ends.second.connect_to(ends.first);
  return ends;
}

bool LinkSocket::send(std::span<const std::byte> datagram) const {
  const ssize_t sent = ::send(socket_.number(), datagram.data(), datagram.size(), 0);
  if (sent < 0 && (errno == EAGAIN || errno == ENOBUFS)) return false;
  checked(sent, "sending a datagram");
  return true;
}

std::optional<std::span<const std::byte>> LinkSocket::receive(std::span<std::byte> buffer) const {
  const ssize_t size = recv(socket_.number(), buffer.data(), buffer.size(), 0);
  if (size < 0 && errno == EAGAIN) return std::nullopt;
  return buffer.first(static_cast<std::size_t>(checked(size, "receiving a datagram")));
}

/// Linux charges a datagram up to twice its size and some more, and is slow to credit a quarter of
/// the buffer.
std::int64_t LinkSocket::capacity(std::size_t size) const {
  constexpr std::int64_t kBookkeeping = 1024;
  int buffer = 0;
  socklen_t length = sizeof buffer;
  checked(getsockopt(socket_.number(), SOL_SOCKET, SO_RCVBUF, &buffer, &length), "getsockopt");
  const std::int64_t charge = 2 * static_cast<std::int64_t>(size) + kBookkeeping;
  return std::max<std::int64_t>(std::int64_t{buffer} / 4 * 3 / charge, 1);
}

}  // namespace weft
