// What one thread's nodes have to do, window by window: their inboxes and their wake-ups.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "core/units.hpp"
#include "packet/engine/agenda.hpp"
#include "packet/engine/arrival_order.hpp"
#include "packet/engine/inbox.hpp"
#include "packet/engine/prefetch.hpp"

namespace weft {

using Window = std::int64_t;
inline constexpr Window kNoWindow = std::numeric_limits<Window>::max();

/// A Message has a time `at`, and what TieBreaker needs.
template <class Message>
class Calendar final : InboxEnds<Message>::Owner {
 public:
  Calendar(std::size_t nodes, Time window_length, Seed seed)
      : length_(window_length),
        near_(kNear, Inboxes<Message>(nodes)),
        agenda_(nodes),
        far_wake_(nodes, kNoWindow),
        order_(seed, window_length) {
    ends_.owner = this;
    const auto length = static_cast<std::uint64_t>(length_.count());
    ends_.span = length * kNear;
    ends_.inverse = (std::uint64_t{1} << InboxEnds<Message>::kInverseBits) / length + 1;
    enter(0);
  }
  Calendar(const Calendar&) = delete;
  Calendar& operator=(const Calendar&) = delete;

  Window window_of(Time time) const {
    return static_cast<Window>(static_cast<std::uint64_t>(time.count()) /
                               static_cast<std::uint64_t>(length_.count()));
  }
  Time start_of(Window window) const { return length_ * window; }

  const InboxEnds<Message>& ends() const { return ends_; }
  ChunkPool<Message>& pool() { return pool_; }

  /// One more inbox in each near window, for a node of another thread.
  void add_guest() {
    for (Inboxes<Message>& inboxes : near_) inboxes.add_guest();
    enter(current_);
  }
  /// Calls `hand(placement, window, chunk)` for the guests' chunks, and parts with them.
  template <class Hand>
  void hand_over(Hand hand) {
    for (Window window = current_; is_near(window); ++window) {
      Inboxes<Message>& inboxes = near_[slot(window)];
      for (const auto& chunk : inboxes.leaving()) hand(chunk.node, window, inboxes.messages(chunk));
      inboxes.clear_leaving();
    }
  }
  void adopt(std::uint32_t node, Window window, std::span<Message> chunk) {
    near_[slot(window)].adopt(node, chunk);
  }

  /// A place for a message that reaches `node` at `at`. The caller fills it in at once.
  Message& post(std::uint32_t node, Time at) {
    const Window window = window_of(at);
    if (!is_near(window)) {
      [[unlikely]] return post_far(node, window);
    }
    return near_[slot(window)].append(node, pool_);
  }

  void wake(std::uint32_t node, Time at) {
    if (at == kNever) return;
    const Window window = window_of(at);
    if (is_near(window)) {
      near_[slot(window)].wake(node);
    } else if (window < far_wake_[node] || far_wake_[node] <= current_) {
      // A later wake-up needs no entry: the node asks again when the earlier one runs it.
      far_wake_[node] = window;
      far_[window].wakes.push_back(node);
    }
  }

  /// The first window that has work.
  Window next_window() const {
    const Window far = far_.empty() ? kNoWindow : far_.begin()->first;
    for (Window window = current_; window < current_ + kNear && window < far; ++window) {
      if (!near_[slot(window)].empty()) return window;
    }
    return far;
  }

  /// No earlier window may have work left.
  void enter(Window window) {
    current_ = window;
    ends_.start = start_of(window);
    for (Window ahead = 0; ahead < kNear; ++ahead) {
      ends_.by_window[static_cast<std::size_t>(ahead)] = near_[slot(window + ahead)].ends();
    }
    while (!far_.empty() && is_near(far_.begin()->first)) {
      const auto& [due, work] = *far_.begin();
      for (const std::uint32_t node : work.wakes) near_[slot(due)].wake(node);
      for (std::size_t i = 0; i < work.nodes.size(); ++i) {
        near_[slot(due)].append(work.nodes[i], pool_) = work.messages[i];
      }
      far_.erase(far_.begin());
    }
  }

  /// Runs the current window as far as `until`. `step(node, arrivals)` gives the node's next
  /// wake-up. `foresee(node, turns)` is told of a node that runs in one, two or three turns.
  template <class Step, class Foresee>
  void run(Time until, Step step, Foresee foresee) {
    agenda_.take(near_[slot(current_)]);
    near_[slot(current_ + 1)].take_room_of(near_[slot(current_)]);
    const std::size_t turns = agenda_.turns();
    for (std::size_t turn = 0; turn < turns; ++turn) {
      if (turns > kNodesInCache && turn + 3 < turns) {
        foresee(agenda_.node(turn + 3), 3);
        foresee(agenda_.node(turn + 2), 2);
        foresee(agenda_.node(turn + 1), 1);
        for (const std::span<Message> chunk : agenda_.inbox(turn + 1)) prefetch_all(chunk);
      }
      const std::uint32_t node = agenda_.node(turn);
      const auto inbox = agenda_.inbox(turn);
      const std::span<Message*> arrivals = order_.of(inbox, ends_.start);
      std::size_t due = arrivals.size();
      while (due > 0 && arrivals[due - 1]->at >= until) --due;
      for (const Message* later : arrivals.subspan(due)) post(node, later->at) = *later;
      wake(node, step(node, arrivals.first(due)));
      for (const std::span<Message> chunk : inbox) Inboxes<Message>::release(chunk, pool_);
    }
    near_[slot(current_)].release_shared(pool_);
  }

  /// Calls `visit(node, message)`.
  template <class Visit>
  void for_each_message(Visit visit) const {
    for (const Inboxes<Message>& inboxes : near_) {
      const auto chunks = inboxes.chunks();
      for (std::size_t i = 0; i < chunks.size(); ++i) {
        if (i + 2 < chunks.size()) prefetch_all(inboxes.messages(chunks[i + 2]));
        for (const Message& message : inboxes.messages(chunks[i])) visit(chunks[i].node, message);
      }
      for (const auto& chunk : inboxes.leaving()) {
        for (const Message& message : inboxes.messages(chunk)) visit(chunk.node, message);
      }
    }
    for (const auto& [window, work] : far_) {
      for (std::size_t i = 0; i < work.nodes.size(); ++i) visit(work.nodes[i], work.messages[i]);
    }
  }

 private:
  /// Windows that have inboxes ready. Work that is further off waits in `far_`.
  static constexpr Window kNear = InboxEnds<Message>::kWindows;
  /// So few nodes stay in the cache from one window to the next.
  static constexpr std::size_t kNodesInCache = 256;

  struct FarWork {
    std::vector<Message> messages;
    std::vector<std::uint32_t> nodes;  ///< of each message
    std::vector<std::uint32_t> wakes;
  };

  static std::size_t slot(Window window) { return static_cast<std::size_t>(window) % kNear; }
  bool is_near(Window window) const { return window < current_ + kNear; }

  Message* extend(std::size_t windows_ahead, std::uint32_t placement) override {
    Inboxes<Message>& inboxes = near_[slot(current_ + static_cast<Window>(windows_ahead))];
    if (placement < far_wake_.size()) {
      return windows_ahead > 1 ? &inboxes.extend_thriftily(placement, pool_)
                               : &inboxes.extend(placement, pool_);
    }
    return placement == far_wake_.size() ? nullptr : &inboxes.extend_guest(placement, pool_);
  }

  [[gnu::noinline]] Message& post_far(std::uint32_t node, Window window) {
    FarWork& work = far_[window];
    work.nodes.push_back(node);
    return work.messages.emplace_back();
  }

  InboxEnds<Message> ends_;
  Time length_;
  Window current_ = 0;
  ChunkPool<Message> pool_;
  std::vector<Inboxes<Message>> near_;
  Agenda<Message> agenda_;
  std::map<Window, FarWork> far_;
  std::vector<Window> far_wake_;
  ArrivalOrder<Message> order_;
};

}  // namespace weft
