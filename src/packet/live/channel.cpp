#include "packet/live/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cstring>

namespace weft {
namespace {

/// The body's length, with the subject in the lowest byte.
using Heading = std::uint64_t;

}  // namespace

std::pair<Channel, Channel> Channel::pair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends.data()),
          "socketpair");
  return {Channel(ends[0]), Channel(ends[1])};
}

void Channel::send(Subject subject, const std::string& body) {
  const Heading heading = body.size() << 8 | static_cast<Heading>(subject);
  unsent_.append(reinterpret_cast<const char*>(&heading), sizeof heading);
  unsent_ += body;
  flush();
}

void Channel::flush() {
  while (written_ < unsent_.size()) {
    const ssize_t count =
        ::send(socket_.number(), &unsent_[written_], unsent_.size() - written_, MSG_NOSIGNAL);
    if (count < 0 && errno == EAGAIN) return;
    if (count < 0 && (errno == EPIPE || errno == ECONNRESET)) break;  // reading will tell
    written_ += static_cast<std::size_t>(checked(count, "writing to a process"));
  }
  unsent_.clear();
  written_ = 0;
}

std::vector<Channel::Message> Channel::exchange() {
  flush();
  std::array<char, 1 << 16> block;
  while (!has_ended_) {
    const ssize_t count = recv(socket_.number(), block.data(), block.size(), 0);
    if (count < 0 && errno == EAGAIN) break;
    has_ended_ = count <= 0;
    if (!has_ended_) unread_.append(block.data(), static_cast<std::size_t>(count));
  }
  std::vector<Message> messages;
  std::size_t taken = 0;
  for (Heading heading = 0; unread_.size() - taken >= sizeof heading;) {
    std::memcpy(&heading, &unread_[taken], sizeof heading);
    const std::size_t length = heading >> 8;
    if (unread_.size() - taken - sizeof heading < length) break;
    messages.push_back(
        {static_cast<Subject>(heading & 0xff), unread_.substr(taken + sizeof heading, length)});
    taken += sizeof heading + length;
  }
  unread_.erase(0, taken);
  return messages;
}

void Channel::drain() {
  for (flush(); !unsent_.empty(); flush()) {
    pollfd writable{socket_.number(), POLLOUT, 0};
    wait_for({&writable, 1}, std::chrono::seconds(1));
  }
}

pollfd Channel::events() const {
  return {socket_.number(), static_cast<short>(unsent_.empty() ? POLLIN : POLLIN | POLLOUT), 0};
}

}  // namespace weft
