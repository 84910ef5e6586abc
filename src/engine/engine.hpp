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

/// Advances time in windows no longer than the lookahead, the least time in which one node can
/// affect another. Within a window the nodes are independent, so each runs through all of its
/// work at once, and threads meet only between windows.
///
/// A Message's `extension` is a handle into its partition's store, or 0.
template <class Message, class Extension>
class Engine {
  struct Seat {
    std::uint32_t partition;
    std::uint32_t index;
  };
  /// Messages on their way to another partition. Here a handle counts within `extensions`.
  struct alignas(64) Outbox {
    std::vector<std::pair<Message, std::uint32_t>> messages;
    std::vector<Extension> extensions;
  };

 public:
  /// One thread's share of the nodes.
  class alignas(64) Partition {
   public:
    Partition(const Engine& engine, std::uint32_t number, std::vector<NodeId> nodes,
              unsigned partitions, Seed seed)
        : seats_(engine.seats_.data()),
          number_(number),
          nodes_(std::move(nodes)),
          calendar_(nodes_.size(), engine.length_, seed) {
      for (std::vector<Outbox>& outboxes : outboxes_) outboxes.resize(partitions);
    }

    /// `at` must be at least the lookahead after the sender's time.
    void send(NodeId node, PortId port, Time at, const Message& message) {
      const Seat seat = seats_[node];
      Message* copy = seat.partition == number_ ? calendar_.try_post(seat.index, at) : nullptr;
      if (copy == nullptr) {
        [[unlikely]] return send_slowly(seat, port, at, message);
      }
      address(*copy = message, port, at);
    }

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
      Outbox& outbox = outboxes_[side_][seat.partition];
      Message& copy = outbox.messages.emplace_back(message, seat.index).first;
      address(copy, port, at);
      earliest_sent_ = std::min(earliest_sent_, at);
      if (message.extension == 0) return;
      outbox.extensions.push_back(std::move(extensions_[message.extension]));
      extensions_.release(message.extension);
      copy.extension = static_cast<std::uint32_t>(outbox.extensions.size());
    }

    void collect(Outbox& outbox) {
      for (const auto& [message, index] : outbox.messages) {
        Message& copy = calendar_.post(index, message.at) = message;
        if (message.extension == 0) continue;
        copy.extension = extensions_.acquire();
        extensions_[copy.extension] = std::move(outbox.extensions[message.extension - 1]);
      }
      outbox.messages.clear();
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
    std::array<std::vector<Outbox>, 2> outboxes_;
    unsigned side_ = 0;
    Time earliest_sent_ = kNever;
  };

  /// `partition_of` has an entry for each node, below `partitions`.
  Engine(const std::vector<unsigned>& partition_of, unsigned partitions, Time lookahead, Seed seed)
      : length_(std::min(lookahead, kLongestWindow)) {
    std::vector<std::vector<NodeId>> members(partitions);
    for (NodeId node = 0; node < partition_of.size(); ++node) {
      std::vector<NodeId>& peers = members[partition_of[node]];
      seats_.push_back({partition_of[node], static_cast<std::uint32_t>(peers.size())});
      peers.push_back(node);
    }
    for (unsigned number = 0; number < partitions; ++number) {
      partitions_.push_back(
          std::make_unique<Partition>(*this, number, std::move(members[number]), partitions, seed));
    }
  }

  Partition& partition(unsigned number) { return *partitions_[number]; }

  /// Everything before this time has happened.
  Time now() const { return now_; }

  /// Between windows only, for a time that is not past.
  void inject(NodeId node, const Message& message) {
    WEFT_CHECK(message.at >= now_, "a message was sent into the past");
    partitions_[seats_[node].partition]->calendar_.post(seats_[node].index, message.at) = message;
  }
  void wake(NodeId node, Time at) {
    partitions_[seats_[node].partition]->calendar_.wake(seats_[node].index, at);
  }

  /// `step(node, arrivals, until)` runs a node and gives its next wake-up.
  /// `between()` is called while no node runs. It gives the next time at which it must be called
  /// exactly, or nothing to end the run.
  template <class Step, class Between>
  void run(Step step, Between between) {
    const auto plan = [&] {
      const std::optional<Time> stop = between();
      if (stop) plan_round(*stop);
      return stop.has_value();
    };
    const auto work = [&](unsigned number) {
      Partition& own = *partitions_[number];
      own.calendar_.enter(window_);
      own.earliest_sent_ = kNever;
      for (const auto& other : partitions_) own.collect(other->outboxes_[side_ ^ 1U][number]);
      own.calendar_.run(now_, [&](std::uint32_t index, std::span<Message*> arrivals) {
        return step(own.nodes_[index], arrivals, now_);
      });
    };
    run_rounds(static_cast<unsigned>(partitions_.size()), plan, work);
  }

  /// Calls `visit(node, message)` for each message that has been sent and has not arrived.
  template <class Visit>
  void for_each_in_flight(Visit visit) const {
    for (const auto& partition : partitions_) {
      const auto visit_own = [&](std::uint32_t index, const Message& message) {
        visit(partition->nodes_[index], message);
      };
      partition->calendar_.for_each_message(visit_own);
      for (const auto& sender : partitions_) {
        for (const auto& [message, index] : sender->outboxes_[side_][partition->number_].messages) {
          visit_own(index, message);
        }
      }
    }
  }

  /// Nothing happens before this time. kNever if nothing is left to happen.
  Time idle_until() const {
    const Window next = next_window();
    return next == kNoWindow ? kNever : std::max(length_ * next, now_);
  }

 private:
  Window next_window() const {
    Window next = kNoWindow;
    for (const auto& partition : partitions_) next = std::min(next, partition->next_window());
    return next;
  }

  void plan_round(Time stop) {
    window_ = std::min(next_window(), stop.count() / length_.count());
    now_ = std::min(length_ * (window_ + 1), stop);
    side_ ^= 1U;
    for (const auto& partition : partitions_) partition->side_ = side_;
  }

  Time length_;
  std::vector<Seat> seats_;
  std::vector<std::unique_ptr<Partition>> partitions_;
  Window window_ = 0;
  Time now_;
  unsigned side_ = 0;
};

}  // namespace weft
