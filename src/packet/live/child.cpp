#include "packet/live/child.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstdio>

namespace weft {
namespace {

void bind_to_parent(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  // Ctrl-C reaches every process of the terminal, and it is for the parent to end the run.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_DFL);
  if (std::signal(SIGHUP, SIG_DFL) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
}

/// It must not unwind: the stack above it is the parent's, whose destructors kill the others.
[[noreturn]] void live_as_child(Channel& channel, const std::function<void(Channel&)>& body) try {
  try {
    body(channel);
  } catch (const std::exception& error) {
    channel.send(Channel::Subject::failure, error.what());
  }
  channel.drain();
  std::fflush(nullptr);  // what a plug-in has printed
  _exit(0);
} catch (...) {
  _exit(1);
}

}  // namespace

Child::Child(const std::string& name, const std::function<void(Channel&)>& body) {
  auto [ours, theirs] = Channel::pair();
  const pid_t parent = getpid();
  std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, how a child ended would be lost
  std::fflush(nullptr);
  id_ = checked(fork(), "fork");
  if (id_ == 0) {
    ours = {};
    bind_to_parent(parent);
    prctl(PR_SET_NAME, name.c_str());
    live_as_child(theirs, body);
  }
  channel_ = std::move(ours);
}

Child::~Child() {
  kill();
  reap();
}

void Child::kill() const {
  if (id_ != 0) ::kill(id_, SIGKILL);
}

int Child::reap() {
  int status = 0;
  if (id_ != 0) waitpid(std::exchange(id_, 0), &status, 0);
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

}  // namespace weft
