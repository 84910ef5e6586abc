// A forked process, which never outlives this object or its parent.
#pragma once

#include <csignal>
#include <functional>
#include <string>

#include "packet/live/channel.hpp"

namespace weft {

class Child {
 public:
  /// `body` runs in the new process, which tools such as `ps` show under `name`. If it throws, the
  /// message comes back as a failure.
  Child(const std::string& name, const std::function<void(Channel&)>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  int id() const { return id_; }
  Channel& channel() { return channel_; }

  void kill() const;
  /// Waits for its end. Gives the signal that ended it, or 0.
  int reap();

 private:
  int id_ = 0;
  Channel channel_;
};

}  // namespace weft
