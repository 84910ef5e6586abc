// The private line between the supervisor and one node's process.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "packet/live/descriptor.hpp"

namespace weft {

/// No packet of a link takes it. It never blocks, so that the two ends cannot wait for each other.
class Channel {
 public:
  enum class Subject : std::uint8_t {
    // To a node.
    deliveries,
    stop,
    switch_killed,
    // From a node.
    post,
    checkpoint,
    report,
    failure,
  };
  struct Message {
    Subject subject;
    std::string body;
  };

  Channel() = default;
  static std::pair<Channel, Channel> pair();

  void send(Subject subject, const std::string& body);
  /// Writes what it can of earlier messages, and gives those that have arrived whole.
  std::vector<Message> exchange();
  /// Waits until all is written, or the other end is gone.
  void drain();

  /// The other end is gone, and all that it sent has been given.
  bool has_ended() const { return has_ended_; }
  pollfd events() const;

 private:
  explicit Channel(int socket) : socket_(socket) {}
  void flush();

  Descriptor socket_;
  std::string unsent_;
  std::size_t written_ = 0;  // of `unsent_`
  std::string unread_;
  bool has_ended_ = false;
};

}  // namespace weft
