#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/ids.hpp"
#include "core/store.hpp"
#include "engine/calendar.hpp"
#include "engine/team.hpp"

namespace weft {

/// Messages on their way to another partition. Here a handle counts within `extensions`.
template <class Message, class Extension>
struct alignas(64) Outbox {
  std::vector<Message> messages;
  std::vector<std::uint32_t> nodes;  ///< each message's receiver, counted within that partition
  std::vector<Extension> extensions;
};

/// Which partition each node is in. Every process has one partition for each of its threads.
struct Layout {
  std::vector<unsigned> partition_of;
  unsigned threads = 1;
  unsigned processes = 1;
  unsigned rank = 0;  ///< of this process

  bool is_here(NodeId node) const { return partition_of[node] / threads == rank; }
  unsigned thread_of(NodeId node) const { return partition_of[node] % threads; }
};

/// Advances time in windows no longer than the lookahead, the least time in which one node can
/// affect another. Within a window the nodes are independent, so each runs through all of its
/// work at once, and threads and processes meet only between windows.
///
/// A Message's `extension` is a handle into its partition's store, or 0.
template <class Message, class Extension>
class Engine {
  struct Seat {
    std::uint32_t partition;
    std::uint32_t index;
  };
  using Box = Outbox<Message, Extension>;

 public:
  /// From each thread of one process to each thread of another.
  using Mail = std::vector<Box>;

  /// One thread's share of the nodes.
  class alignas(64) Partition {
   public:
    Partition(const Engine& engine, std::uint32_t number, std::vector<NodeId> nodes,
              unsigned partitions, Seed seed)
        : seats_(engine.seats_.data()),
          number_(number),
          nodes_(std::move(nodes)),
          calendar_(nodes_.size(), engine.length_, seed) {
      for (std::vector<Box>& outboxes : outboxes_) outboxes.resize(partitions);
    }

    /// `at` must be at least the lookahead after the sender's time.
    void send(NodeId node, PortId port, Time at, const Message& message) {
      const Seat seat = seats_[node];
      Message* copy = seat.partition == number_ ? ends().try_append(seat.index, at) : nullptr;
      if (copy == nullptr) {
        [[unlikely]] return send_slowly(seat, port, at, message);
      }
      address(*copy = message, port, at);
    }

    /// A quicker way to send, where it has room.
    const InboxEnds<Message>& ends() const { return calendar_.ends(); }
    std::uint32_t seat_of(NodeId node) const {
      return seats_[node].partition == number_ ? seats_[node].index : no_seat();
    }
    /// Its inbox never has room.
    std::uint32_t no_seat() const { return static_cast<std::uint32_t>(nodes_.size()); }

    /// For a node of this partition, from its own thread.
    void wake(NodeId node, Time at) { calendar_.wake(seats_[node].index, at); }

    Store<Extension>& extensions() { return extensions_; }

   private:
    friend Engine;

    static void address(Message& message, PortId port, Time at) {
      message.at = at;
      message.port = port;
    }

    [[gnu::noinline]] void send_slowly(Seat seat, PortId port, Time at, const Message& message) {
      if (seat.partition == number_) {
        return address(calendar_.post(seat.index, at) = message, port, at);
      }
      Box& outbox = outboxes_[side_][seat.partition];
      Message& copy = outbox.messages.emplace_back(message);
      outbox.nodes.push_back(seat.index);
      address(copy, port, at);
      earliest_sent_ = std::min(earliest_sent_, at);
      if (message.extension == 0) return;
      outbox.extensions.push_back(std::move(extensions_[message.extension]));
      extensions_.release(message.extension);
      copy.extension = static_cast<std::uint32_t>(outbox.extensions.size());
    }

    void collect(Box& outbox) {
      for (std::size_t i = 0; i < outbox.messages.size(); ++i) {
        const Message& message = outbox.messages[i];
        Message* const place = ends().try_append(outbox.nodes[i], message.at);
        Message& copy = (place != nullptr ? *place : calendar_.post(outbox.nodes[i], message.at)) =
            message;
        if (message.extension == 0) continue;
        copy.extension = extensions_.acquire();
        extensions_[copy.extension] = std::move(outbox.extensions[message.extension - 1]);
      }
      outbox.messages.clear();
      outbox.nodes.clear();
      outbox.extensions.clear();
    }

    Window next_window() const {
      const Window sent =
          earliest_sent_ == kNever ? kNoWindow : calendar_.window_of(earliest_sent_);
      return std::min(sent, calendar_.next_window());
    }

    const Seat* seats_;
    std::uint32_t number_;
    std::vector<NodeId> nodes_;
    Calendar<Message> calendar_;
    Store<Extension> extensions_;
    /// Rounds alternate sides, so that one side is filled while the other is collected.
    std::array<std::vector<Box>, 2> outboxes_;
    unsigned side_ = 0;
    Time earliest_sent_ = kNever;
  };

  Engine(const Layout& layout, Time lookahead, Seed seed)
      : length_(std::min(lookahead, kLongestWindow)), first_(layout.rank * layout.threads) {
    const unsigned partitions = layout.processes * layout.threads;
    std::vector<std::vector<NodeId>> members(partitions);
    for (NodeId node = 0; node < layout.partition_of.size(); ++node) {
      std::vector<NodeId>& peers = members[layout.partition_of[node]];
      seats_.push_back({layout.partition_of[node], static_cast<std::uint32_t>(peers.size())});
      peers.push_back(node);
    }
    for (unsigned number = first_; number < first_ + layout.threads; ++number) {
      partitions_.push_back(
          std::make_unique<Partition>(*this, number, std::move(members[number]), partitions, seed));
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
      own->calendar_.post(seats_[node].index, message.at) = message;
    }
  }
  void wake(NodeId node, Time at) {
    expect_work_in(at.count() / length_.count());
    if (Partition* own = partition_with(node)) own->calendar_.wake(seats_[node].index, at);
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
      own.calendar_.enter(window_);
      own.earliest_sent_ = kNever;
      for (const auto& other : partitions_) own.collect(other->outboxes_[side_ ^ 1U][own.number_]);
      own.calendar_.run(
          now_,
          [&](std::uint32_t index, std::span<Message*> arrivals) {
            return step(own.nodes_[index], arrivals, now_);
          },
          [&](std::uint32_t index, int turns) { foresee(own.nodes_[index], turns); });
      finish(thread);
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
        const Box& outbox = sender->outboxes_[side_][partition->number_];
        for (std::size_t i = 0; i < outbox.nodes.size(); ++i) {
          visit_own(outbox.nodes[i], outbox.messages[i]);
        }
      }
    }
  }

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
    const unsigned thread = seats_[node].partition - first_;
    return thread < partitions_.size() ? partitions_[thread].get() : nullptr;
  }

  void plan_round(Time stop) {
    window_ = std::min(next_window(), stop.count() / length_.count());
    now_ = std::min(length_ * (window_ + 1), stop);
    expected_ = kNoWindow;
    side_ ^= 1U;
    for (const auto& partition : partitions_) partition->side_ = side_;
  }

  Time length_;
  unsigned first_;  // the number of this process's first partition
  std::vector<Seat> seats_;
  std::vector<std::unique_ptr<Partition>> partitions_;
  Window window_ = 0;
  Window expected_ = kNoWindow;
  Time now_;
  unsigned side_ = 0;
};

}  // namespace weft
