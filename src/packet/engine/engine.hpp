// Advances time in windows no longer than the lookahead, the least time in which one node can
// affect another.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "packet/engine/partition.hpp"
#include "packet/engine/team.hpp"

namespace weft {

/// Within a window the nodes are independent, so each runs through all of its work at once, and
/// threads and processes meet only between windows.
template <class Message, class Extension>
class Engine {
 public:
  /// From each thread of one process to each thread of another.
  using Mail = std::vector<Outbox<Message, Extension>>;
  using Partition = weft::Partition<Message, Extension>;

  Engine(const NodeLayout& layout, Time lookahead, Seed seed)
      : length_(std::min(lookahead, kLongestWindow)), first_(layout.rank * layout.threads) {
    std::vector<std::vector<NodeId>> members(layout.partitions());
    for (NodeId node = 0; node < layout.partition_of.size(); ++node) {
      std::vector<NodeId>& peers = members[layout.partition_of[node]];
      placements_.push_back({layout.partition_of[node], static_cast<std::uint32_t>(peers.size())});
      peers.push_back(node);
    }
    for (unsigned number = first_; number < first_ + layout.threads; ++number) {
      partitions_.push_back(std::make_unique<Partition>(placements_, layout, number,
                                                        std::move(members[number]), length_, seed));
    }
  }

  Partition& partition(unsigned thread) { return *partitions_[thread]; }

  /// Everything before this time has happened.
  Time now() const { return now_; }

  /// Between windows only, for a time that is not past. Every process makes these calls, whichever
  /// holds the node.
  void inject(NodeId node, const Message& message) {
    WEFT_CHECK(message.at >= now_, "a message was sent into the past");
    expect_work_in(message.at.count() / length_.count());
    if (Partition* own = partition_with(node)) {
      own->calendar_.post(placements_[node].index, message.at) = message;
    }
  }
  void wake(NodeId node, Time at) {
    expect_work_in(at.count() / length_.count());
    if (Partition* own = partition_with(node)) own->calendar_.wake(placements_[node].index, at);
  }

  /// `step(node, arrivals, until)` runs a node and gives its next wake-up.
  /// `between()` is called while no node runs. It gives the next time at which it must be called
  /// exactly, or nothing to end the run.
  /// `foresee(node, turns)` may prefetch for a node that runs in one, two or three turns.
  /// `finish(thread)` follows that thread's last step of a window.
  template <class Step, class Between, class Foresee = void (*)(NodeId, int),
            class Finish = void (*)(unsigned)>
  void run(
      Step step, Between between, Foresee foresee = [](NodeId, int) {},
      Finish finish = [](unsigned) {}) {
    const auto plan = [&] {
      const std::optional<Time> stop = between();
      if (stop) plan_round(*stop);
      return stop.has_value();
    };
    const auto work = [&](unsigned thread) {
      Partition& own = *partitions_[thread];
      own.enter(window_);
      for (const auto& other : partitions_) own.collect(other->outboxes_[side_ ^ 1U][own.number_]);
      own.calendar_.run(
          now_,
          [&](std::uint32_t index, std::span<Message*> arrivals) {
            return step(own.nodes_[index], arrivals, now_);
          },
          [&](std::uint32_t index, int turns) { foresee(own.nodes_[index], turns); });
      finish(thread);
      own.hand_over();
    };
    run_rounds(static_cast<unsigned>(partitions_.size()), plan, work);
  }

  /// Between windows: what this process has sent to another.
  Mail take_mail(unsigned process) {
    Mail mail;
    for (const auto& sender : partitions_) {
      for (std::size_t thread = 0; thread < partitions_.size(); ++thread) {
        mail.push_back(
            std::exchange(sender->outboxes_[side_][process * partitions_.size() + thread], {}));
      }
    }
    return mail;
  }
  void deliver(Mail& mail) {
    for (std::size_t i = 0; i < mail.size(); ++i) {
      partitions_[i % partitions_.size()]->collect(mail[i]);
    }
  }
  /// Some process has work in this window, so it may not be skipped.
  void expect_work_in(Window window) { expected_ = std::min(expected_, window); }

  /// Calls `visit(node, message)` for each message that is on its way to a node of this process.
  template <class Visit>
  void for_each_in_flight(Visit visit) const {
    for (const auto& partition : partitions_) {
      const auto visit_own = [&](std::uint32_t index, const Message& message) {
        visit(partition->nodes_[index], message);
      };
      partition->calendar_.for_each_message(visit_own);
      for (const auto& sender : partitions_) {
        sender->outboxes_[side_][partition->number_].for_each_message(visit_own);
      }
    }
  }

  /// Frees the messages and their memory. Nothing can be run or sent afterwards.
  void shut_down() { partitions_.clear(); }

  /// Nothing happens before this time. kNever if nothing is left to happen.
  Time idle_until() const {
    const Window next = next_window();
    return next == kNoWindow ? kNever : std::max(length_ * next, now_);
  }
  Window next_window() const {
    Window next = expected_;
    for (const auto& partition : partitions_) next = std::min(next, partition->next_window());
    return next;
  }

 private:
  Partition* partition_with(NodeId node) {
    const unsigned thread = placements_[node].partition - first_;
    return thread < partitions_.size() ? partitions_[thread].get() : nullptr;
  }

  void plan_round(Time stop) {
    window_ = std::min(next_window(), stop.count() / length_.count());
    now_ = std::min(length_ * (window_ + 1), stop);
    expected_ = kNoWindow;
    side_ ^= 1U;
    for (const auto& partition : partitions_) {
      partition->hand_over();  // what was sent between the windows
      partition->side_ = side_;
    }
  }

  Time length_;
  unsigned first_;  // the number of this process's first partition
  std::vector<Placement> placements_;
  std::vector<std::unique_ptr<Partition>> partitions_;
  Window window_ = 0;
  Window expected_ = kNoWindow;
  Time now_;
  unsigned side_ = 0;
};

}  // namespace weft
