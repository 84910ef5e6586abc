// Starts the processes of a live run and sees them to their end.
#pragma once

#include <set>

#include "packet/live/child.hpp"
#include "packet/live/live.hpp"
#include "packet/live/live_node.hpp"
#include "packet/live/node_process.hpp"
#include "packet/live/outcome.hpp"

namespace weft {

/// It stands for all that needs no packet: it starts jobs, carries NVLink's messages, and tells of
/// a switch that has been killed.
class Supervisor {
 public:
  Supervisor(Scenario& scenario, const LiveOptions& options, double slowdown);

  Results run();

 private:
  struct ProcessState {
    std::unique_ptr<Child> child;
    Lifespan life;
    Time returns = kNever;  ///< when it gets a new process
    bool has_reported = false;
    std::int64_t beats = 0;
    int silent_ticks = 0;
  };

  // The processes, in supervisor_processes.cpp.
  void wire();
  void launch(NodeId node, Time begins);
  void listen(WallTime most);
  void hear(NodeId node, Channel::Message& message);
  void tell(NodeId node, Time due, Channel::Subject subject, const std::string& body);
  void reap(NodeId node);
  void handle_kill(NodeId node);
  void kill_silent_processes();
  void announce(const std::string& news) const;

  // The run, in supervisor.cpp.
  Time next_work() const { return notices_.empty() ? kNever : notices_.begin()->at + 1_ps; }
  Time present() const;
  void start();
  bool is_over() const;
  void coordinate();
  void deliver();
  void stop_at(Time time);
  void stop_if_interrupted();
  Time relaunch();
  void tick();
  void look_for_deadlock();
  void show_status() const;
  LiveRecord record() const;

  Scenario& scenario_;
  const LiveOptions& options_;
  const Graph& graph_ = scenario_.graph;
  const Timekeeper::ClockId own_clock_ = graph_.nodes();
  double slowdown_;
  NodeReports reports_;
  LiveNode observer_;
  Timekeeper time_;
  Meters meters_;
  /// All stay open here to the end, so that no other program can take the port of a dead switch.
  std::vector<std::vector<LinkSocket>> sockets_;
  std::vector<ProcessState> processes_;
  std::map<NodeId, std::vector<DirectArrival>> deliveries_;
  Coordinator coordinator_;
  std::multiset<Notice> notices_;
  std::map<NodeId, Report> latest_;  // of each process of a switch
  std::int64_t launched_ = 0;
  WallClock::time_point started_;
  std::int64_t activity_ = 0;
  int idle_ticks_ = 0;
};

}  // namespace weft
