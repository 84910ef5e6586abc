// How the supervisor starts its processes, hears from them, and takes their deaths.
#include <cstring>

#include "core/spelling.hpp"
#include "packet/live/supervisor.hpp"
#include "settings/quantity_text.hpp"

namespace weft {

void Supervisor::wire() {
  sockets_.resize(graph_.nodes());
  // A node's ports are in the order of its links.
  for (const Link& link : graph_.links()) {
    auto [a, b] = LinkSocket::pair();
    sockets_[link.a].push_back(std::move(a));
    sockets_[link.b].push_back(std::move(b));
  }
}

void Supervisor::launch(NodeId node, Time begins) {
  ProcessState& process = processes_[node] = {nullptr, lifespan_from(scenario_, node, begins)};
  process.child = std::make_unique<Child>("weft " + graph_.name(node), [&](Channel& channel) {
    std::vector<LinkSocket> own = std::move(sockets_[node]);
    sockets_.clear();
    run_node_process({scenario_, options_.run, time_, meters_, node, process.life, reports_.stop,
                      options_.free_running, std::move(own)},
                     channel);
  });
  ++launched_;
}

void Supervisor::listen(WallTime most) {
  std::vector<pollfd> polled;
  for (const ProcessState& process : processes_) {
    polled.push_back(process.child ? process.child->channel().events() : pollfd{-1, 0, 0});
  }
  polled.push_back(time_.bell(own_clock_).readable());
  wait_for(polled, most);
  time_.silence(own_clock_);
  for (NodeId node = 0; node < graph_.nodes(); ++node) {
    if (polled[node].revents == 0) continue;
    Channel& channel = processes_[node].child->channel();
    for (Channel::Message& message : channel.exchange()) hear(node, message);
    if (channel.has_ended()) reap(node);
  }
}

void Supervisor::hear(NodeId node, Channel::Message& message) {
  if (message.subject == Channel::Subject::failure) {
    throw std::runtime_error(fmt::format("in {}: {}", printable(graph_.name(node)), message.body));
  }
  if (message.subject == Channel::Subject::post) {
    Post post;
    from_bytes(std::move(message.body), post);
    notices_.insert(post.notices.begin(), post.notices.end());
    for (DirectArrival& delivery : post.deliveries) {
      deliveries_[delivery.to].push_back(std::move(delivery));
    }
    deliver();
    return time_.settle(own_clock_, 1, next_work());
  }
  Report report;
  from_bytes(std::move(message.body), report);
  if (!graph_.is_host(node)) latest_[node] = report;
  if (message.subject == Channel::Subject::checkpoint) return;
  reports_.lives[node].push_back(std::move(report));
  processes_[node].has_reported = true;
}

void Supervisor::tell(NodeId node, Time due, Channel::Subject subject, const std::string& body) {
  if (!processes_[node].child) return;
  time_.post(node, due);
  processes_[node].child->channel().send(subject, body);
}

void Supervisor::reap(NodeId node) {
  ProcessState& process = processes_[node];
  const int signal = std::exchange(process.child, nullptr)->reap();
  if (!process.has_reported) {
    constexpr std::array kFromOutside = {SIGKILL, SIGTERM, SIGHUP, SIGQUIT};
    if (std::ranges::count(kFromOutside, signal) > 0) return handle_kill(node);
    throw std::runtime_error(fmt::format("the process of {} ended early: {}",
                                         printable(graph_.name(node)),
                                         signal == 0 ? "it exited" : strsignal(signal)));
  }
  if (reports_.lives[node].back().is_final) return time_.vacate(node);
  latest_.erase(node);
  announce(fmt::format("{} is down, and its process ended at {}", printable(graph_.name(node)),
                       rounded(process.life.ends)));
  process.returns = process.life.successor;
  if (process.returns == kNever) return time_.vacate(node);
  time_.settle(node, time_.unread(node), kNever);
  time_.set_next(node, process.returns);
}

/// A killed switch is a fault from now on. A job cannot do without one of its hosts.
void Supervisor::handle_kill(NodeId node) {
  const Time at = present();
  const std::string name = printable(graph_.name(node));
  const std::string news = fmt::format("the process of {} was killed at {}", name, rounded(at));
  announce(news);
  const auto has_it = [node](const Job& job) {
    return std::ranges::count(job.workload->hosts(), node) > 0;
  };
  if (std::ranges::any_of(scenario_.jobs, has_it)) {
    reports_.lost_hosts.push_back(node);
    if (!reports_.why_cut_short) reports_.why_cut_short = {Stop::Cause::host_killed, news};
    stop_at(at);
    // It may have announced a post that it never sent. Those that are only unread are late now.
    time_.settle(own_clock_, time_.unread(own_clock_), kNever);
  } else if (!graph_.is_host(node)) {
    const std::size_t fault = reports_.own_faults + (node - graph_.hosts());
    scenario_.faults[fault].at = at;
    for (NodeId other = 0; other < graph_.nodes(); ++other) {
      tell(other, at, Channel::Subject::switch_killed, to_bytes(fault, at));
    }
    if (auto last = latest_.extract(node)) reports_.lives[node].push_back(std::move(last.mapped()));
  }
  time_.vacate(node);
}

/// A process that is stopped or stuck would hold up the run for ever. Ticks are counted, not
/// seconds, so that a run which is suspended as a whole goes on unharmed.
void Supervisor::kill_silent_processes() {
  constexpr int kMostSilentTicks = 200;
  for (NodeId node = 0; node < graph_.nodes(); ++node) {
    ProcessState& process = processes_[node];
    const std::int64_t beats = meters_.processes[node].beats;
    process.silent_ticks =
        std::exchange(process.beats, beats) == beats ? process.silent_ticks + 1 : 0;
    if (!process.child || process.silent_ticks != kMostSilentTicks) continue;
    announce(fmt::format("the process of {} has done nothing for 20 s, so weft ends it",
                         printable(graph_.name(node))));
    process.child->kill();
  }
}

void Supervisor::announce(const std::string& news) const {
  if (options_.on_news) options_.on_news(news);
}

}  // namespace weft
