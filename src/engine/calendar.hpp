#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "core/units.hpp"
#include "engine/arrival_order.hpp"
#include "engine/inbox.hpp"

namespace weft {

using Window = std::int64_t;
inline constexpr Window kNoWindow = std::numeric_limits<Window>::max();

/// What one thread's nodes have to do, window by window: their inboxes and their wake-ups.
/// A Message has a time `at`, and what TieBreaker needs.
template <class Message>
class Calendar {
 public:
  Calendar(std::size_t nodes, Time window_length, Seed seed)
      : length_(window_length), far_wake_(nodes, kNoWindow), order_(seed) {
    for (Window window = 0; window < kNear; ++window) {
      near_.push_back({Inboxes<Message>(nodes), std::vector<char>(nodes)});
    }
    const auto length = static_cast<std::uint64_t>(length_.count());
    ends_.span = length * kNear;
    ends_.inverse = (std::uint64_t{1} << InboxEnds<Message>::kInverseBits) / length + 1;
    enter(0);
  }

  Window window_of(Time time) const {
    return static_cast<Window>(static_cast<std::uint64_t>(time.count()) /
                               static_cast<std::uint64_t>(length_.count()));
  }

  const InboxEnds<Message>& ends() const { return ends_; }

  /// A place for a message that reaches `node` at `at`. The caller fills it in at once.
  Message& post(std::uint32_t node, Time at) {
    const Window window = window_of(at);
    if (!is_near(window)) {
      [[unlikely]] return post_far(node, window);
    }
    return list(node, window).append(node, pool_);
  }

  void wake(std::uint32_t node, Time at) {
    if (at == kNever) return;
    const Window window = window_of(at);
    if (is_near(window)) {
      list(node, window);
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
      if (!near_[slot(window)].due.empty()) return window;
    }
    return far;
  }

  /// No earlier window may have work left.
  void enter(Window window) {
    current_ = window;
    ends_.start = length_ * window;
    for (Window ahead = 0; ahead < kNear; ++ahead) {
      ends_.by_window[static_cast<std::size_t>(ahead)] = near_[slot(window + ahead)].inboxes.ends();
    }
    while (!far_.empty() && is_near(far_.begin()->first)) {
      const auto& [due, work] = *far_.begin();
      for (const std::uint32_t node : work.wakes) list(node, due);
      for (std::size_t i = 0; i < work.nodes.size(); ++i) {
        list(work.nodes[i], due).append(work.nodes[i], pool_) = work.messages[i];
      }
      far_.erase(far_.begin());
    }
  }

  /// Runs the current window as far as `until`. `step(node, arrivals)` gives the node's next
  /// wake-up. `foresee(node, turns)` is told of a node that runs in one, two or three turns.
  template <class Step, class Foresee>
  void run(Time until, Step step, Foresee foresee) {
    NearWork& work = near_[slot(current_)];
    running_.clear();
    running_.swap(work.due);
    const std::size_t count = running_.size();
    for (std::size_t turn = 0; turn < count; ++turn) {
      if (count > kNodesInCache && turn + 3 < count) {
        work.inboxes.prefetch_list(running_[turn + 3]);
        foresee(running_[turn + 3], 3);
        foresee(running_[turn + 2], 2);
        foresee(running_[turn + 1], 1);
        work.inboxes.prefetch_newest(running_[turn + 1]);
      }
      const std::uint32_t node = running_[turn];
      work.is_due[node] = 0;
      const std::span<Message*> arrivals = order_.of(work.inboxes, node, ends_.start);
      work.inboxes.empty_into(node, in_use_);
      std::size_t due = arrivals.size();
      while (due > 0 && arrivals[due - 1]->at >= until) --due;
      for (const Message* later : arrivals.subspan(due)) post(node, later->at) = *later;
      wake(node, step(node, arrivals.first(due)));
      for (Message* chunk : in_use_) pool_.release(chunk);
      in_use_.clear();
    }
  }

  /// Calls `visit(node, message)`.
  template <class Visit>
  void for_each_message(Visit visit) const {
    for (const NearWork& work : near_) {
      for (const std::uint32_t node : work.due) {
        work.inboxes.for_each_chunk(node, [&](std::span<const Message> chunk) {
          prefetch_all(chunk);
          for (const Message& message : chunk) visit(node, message);
        });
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

  struct NearWork {
    Inboxes<Message> inboxes;
    std::vector<char> is_due;
    std::vector<std::uint32_t> due = {};
  };
  struct FarWork {
    std::vector<Message> messages;
    std::vector<std::uint32_t> nodes;  ///< of each message
    std::vector<std::uint32_t> wakes;
  };

  static std::size_t slot(Window window) { return static_cast<std::size_t>(window) % kNear; }
  bool is_near(Window window) const { return window < current_ + kNear; }

  Inboxes<Message>& list(std::uint32_t node, Window window) {
    NearWork& work = near_[slot(window)];
    if (std::exchange(work.is_due[node], 1) == 0) work.due.push_back(node);
    return work.inboxes;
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
  std::vector<NearWork> near_;
  std::vector<std::uint32_t> running_;
  std::vector<Message*> in_use_;  // the chunks that the running node reads
  std::map<Window, FarWork> far_;
  std::vector<Window> far_wake_;
  ArrivalOrder<Message> order_;
};

}  // namespace weft
