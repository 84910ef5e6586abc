// One thread's nodes, and how they send to the nodes of others.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "core/ids.hpp"
#include "packet/engine/calendar.hpp"
#include "packet/engine/outbox.hpp"
#include "packet/engine/store.hpp"

namespace weft {

/// Which partition each node is in. Every process has one partition for each of its threads.
struct NodeLayout {
  std::vector<unsigned> partition_of;
  unsigned threads = 1;
  unsigned processes = 1;
  unsigned rank = 0;  ///< of this process

  unsigned partitions() const { return processes * threads; }
  bool is_here(NodeId node) const { return partition_of[node] / threads == rank; }
  unsigned thread_of(NodeId node) const { return partition_of[node] % threads; }
};

struct Placement {
  std::uint32_t partition;
  std::uint32_t index;
};

/// One thread's share of the nodes. Their neighbours on the process's other threads are its guests:
/// it writes their inboxes as it does its own, and hands the chunks over after each round.
///
/// A Message's `extension` is a handle into its partition's store, or 0.
template <class Message, class Extension>
class alignas(64) Partition {
  using Box = Outbox<Message, Extension>;

 public:
  Partition(std::span<const Placement> placements, const NodeLayout& layout, std::uint32_t number,
            std::vector<NodeId> nodes, Time window_length, Seed seed)
      : placements_(placements),
        number_(number),
        threads_(layout.threads),
        no_seat_(static_cast<std::uint32_t>(nodes.size())),
        nodes_(std::move(nodes)),
        calendar_(no_seat_, window_length, seed) {
    nodes_.emplace_back();  // for no_seat_
    for (std::vector<Box>& outboxes : outboxes_) outboxes.resize(layout.partitions());
  }

  /// `at` must be at least the lookahead after the sender's time.
  void send(NodeId node, PortId port, Time at, const Message& message) {
    const Placement placement = placements_[node];
    Message* copy =
        placement.partition == number_ ? ends().try_append(placement.index, at) : nullptr;
    if (copy == nullptr) {
      [[unlikely]] return send_slowly(node, port, at, message);
    }
    address(*copy = message, port, at);
  }

  /// A quicker way to send, where it has room.
  const InboxEnds<Message>& ends() const { return calendar_.ends(); }
  /// A node's place among `ends()`. Ask before anything is sent to it.
  std::uint32_t inbox_of(NodeId node) {
    const Placement placement = placements_[node];
    if (placement.partition == number_) return placement.index;
    if (placement.partition / threads_ != number_ / threads_) return no_seat_;
    const auto [guest, is_new] =
        guests_.try_emplace(node, static_cast<std::uint32_t>(nodes_.size()));
    if (is_new) {
      nodes_.push_back(node);
      calendar_.add_guest();
    }
    return guest->second;
  }
  /// Its inbox never has room.
  std::uint32_t no_seat() const { return no_seat_; }

  /// For a node of this partition, from its own thread.
  void wake(NodeId node, Time at) { calendar_.wake(placements_[node].index, at); }

  Store<Extension>& extensions() { return extensions_; }

 private:
  template <class, class>
  friend class Engine;

  static void address(Message& message, PortId port, Time at) {
    message.at = at;
    message.port = port;
  }

  [[gnu::noinline]] void send_slowly(NodeId node, PortId port, Time at, const Message& message) {
    const Placement placement = placements_[node];
    if (placement.partition == number_) {
      return address(calendar_.post(placement.index, at) = message, port, at);
    }
    // What arrives together from one port keeps its order only if it all takes the same way.
    const auto guest = guests_.find(node);
    if (Message* copy = guest == guests_.end() ? nullptr : ends().try_append(guest->second, at)) {
      return address(*copy = message, port, at);
    }
    Box& outbox = outboxes_[side_][placement.partition];
    Message& copy = outbox.messages.emplace_back(message);
    outbox.nodes.push_back(placement.index);
    address(copy, port, at);
    outbox.pack(copy, extensions_);
    earliest_sent_ = std::min(earliest_sent_, at);
  }

  void enter(Window window) {
    calendar_.enter(window);
    earliest_sent_ = kNever;
    for (Box& outbox : outboxes_[side_]) {
      for (Message* chunk : outbox.spares) calendar_.pool().release(chunk);
      outbox.spares.clear();
    }
  }

  void hand_over() {
    if (guests_.empty()) return;
    const bool has_extensions = extensions_.any_in_use();
    calendar_.hand_over([&](std::uint32_t guest, Window window, std::span<Message> chunk) {
      const Placement placement = placements_[nodes_[guest]];
      Box& outbox = outboxes_[side_][placement.partition];
      outbox.parcels.push_back({placement.index, window, chunk});
      earliest_sent_ = std::min(earliest_sent_, calendar_.start_of(window));
      if (!has_extensions) return;
      for (Message& message : chunk) outbox.pack(message, extensions_);
    });
  }

  void collect(Box& outbox) {
    for (std::size_t i = 0; i < outbox.messages.size(); ++i) {
      const Message& message = outbox.messages[i];
      Message* const place = ends().try_append(outbox.nodes[i], message.at);
      Message& copy = place != nullptr ? *place : calendar_.post(outbox.nodes[i], message.at);
      outbox.unpack(copy = message, extensions_);
    }
    for (const auto& parcel : outbox.parcels) {
      calendar_.adopt(parcel.node, parcel.window, parcel.messages);
      outbox.spares.push_back(calendar_.pool().acquire());
      if (outbox.extensions.empty()) continue;
      for (Message& message : parcel.messages) outbox.unpack(message, extensions_);
    }
    outbox.clear_sent();
  }

  Window next_window() const {
    const Window sent = earliest_sent_ == kNever ? kNoWindow : calendar_.window_of(earliest_sent_);
    return std::min(sent, calendar_.next_window());
  }

  std::span<const Placement> placements_;
  std::uint32_t number_;
  unsigned threads_;
  std::uint32_t no_seat_;
  std::vector<NodeId> nodes_;  // by placement
  tsl::robin_map<NodeId, std::uint32_t> guests_;
  Calendar<Message> calendar_;
  Store<Extension> extensions_;
  /// Rounds alternate sides, so that one side is filled while the other is collected.
  std::array<std::vector<Box>, 2> outboxes_;
  unsigned side_ = 0;
  Time earliest_sent_ = kNever;
};

}  // namespace weft
