#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/units.hpp"
#include "engine/inbox.hpp"
#include "engine/key_sort.hpp"

namespace weft {

using Window = std::int64_t;
inline constexpr Window kNoWindow = std::numeric_limits<Window>::max();

/// Time within a window must fit the top 24 bits of a sort key.
inline constexpr Time kLongestWindow{(1 << 24) - 1};

/// What one thread's nodes have to do, window by window: their inboxes and their wake-ups.
///
/// A Message has a time `at`, a 16-bit `port` and a two-bit `precedence()`. Messages of one time
/// are ordered by precedence, then by a permutation of the ports that changes with the time, so
/// that no port is always first.
template <class Message>
class Calendar {
 public:
  Calendar(std::size_t nodes, Time window_length, Seed seed)
      : length_(window_length),
        salt_(seed.of("ties").value()),
        inboxes_(nodes),
        far_wake_(nodes, kNoWindow) {}

  Window window_of(Time time) const {
    return static_cast<Window>(static_cast<std::uint64_t>(time.count()) /
                               static_cast<std::uint64_t>(length_.count()));
  }

  /// A place for a message that reaches `node` at `at`. The caller fills it in at once.
  Message& post(std::uint32_t node, Time at) {
    const Window window = window_of(at);
    if (!is_near(window)) {
      [[unlikely]] return post_far(node, window);
    }
    return pool_.append(list(node, window));
  }

  /// The same where that takes no bookkeeping, which is nearly always; else null.
  Message* try_post(std::uint32_t node, Time at) {
    const Window window = window_of(at);
    return is_near(window) ? Pool::try_append(inboxes_[node][slot(window)]) : nullptr;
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
      if (!due_[slot(window)].empty()) return window;
    }
    return far;
  }

  /// No earlier window may have work left.
  void enter(Window window) {
    current_ = window;
    while (!far_.empty() && is_near(far_.begin()->first)) {
      const auto& [due, work] = *far_.begin();
      for (const std::uint32_t node : work.wakes) list(node, due);
      for (const auto& [message, node] : work.messages) pool_.append(list(node, due)) = message;
      far_.erase(far_.begin());
    }
  }

  /// Runs the current window as far as `until`. `step(node, arrivals)` gives the node's next
  /// wake-up.
  template <class Step>
  void run(Time until, Step step) {
    running_.clear();
    running_.swap(due_[slot(current_)]);
    for (const std::uint32_t node : running_) {
      const Inbox inbox = std::exchange(inboxes_[node][slot(current_)], {});
      std::span<Message*> arrivals = in_order(inbox);
      std::size_t due = arrivals.size();
      while (due > 0 && arrivals[due - 1]->at >= until) --due;
      for (const Message* later : arrivals.subspan(due)) post(node, later->at) = *later;
      wake(node, step(node, arrivals.first(due)));
      pool_.release(inbox);
    }
  }

  /// Calls `visit(node, message)`.
  template <class Visit>
  void for_each_message(Visit visit) const {
    for (std::uint32_t node = 0; node < inboxes_.size(); ++node) {
      for (const Inbox& inbox : inboxes_[node]) {
        Pool::for_each(inbox, [&](std::uint32_t, const Message& message) { visit(node, message); });
      }
    }
    for (const auto& [window, work] : far_) {
      for (const auto& [message, node] : work.messages) visit(node, message);
    }
  }

 private:
  using Pool = InboxPool<Message>;
  using Inbox = typename Pool::Inbox;

  /// Windows that have inboxes ready. Work that is further off waits in `far_`.
  static constexpr Window kNear = 4;
  static constexpr int kIndexBits = 22;
  static constexpr std::uint64_t kIndexMask = (1U << kIndexBits) - 1;

  struct FarWork {
    std::vector<std::pair<Message, std::uint32_t>> messages;
    std::vector<std::uint32_t> wakes;
  };

  static std::size_t slot(Window window) { return static_cast<std::size_t>(window) % kNear; }
  bool is_near(Window window) const { return window < current_ + kNear; }

  Inbox& list(std::uint32_t node, Window window) {
    Inbox& inbox = inboxes_[node][slot(window)];
    if (!inbox.due) {
      inbox.due = true;
      due_[slot(window)].push_back(node);
    }
    return inbox;
  }

  [[gnu::noinline]] Message& post_far(std::uint32_t node, Window window) {
    return far_[window].messages.emplace_back(Message{}, node).first;
  }

  std::uint64_t sort_key(const Message& message, Time start) const {
    const std::uint64_t hash =
        (static_cast<std::uint64_t>(message.at.count()) ^ salt_) * kGoldenRatio;
    const std::uint64_t turn = ((message.port ^ (hash >> 48)) * ((hash >> 32) | 1)) & 0xffff;
    const auto offset = static_cast<std::uint64_t>((message.at - start).count());
    return (((offset << 2 | message.precedence()) << 16) | turn) << kIndexBits;
  }

  std::span<Message*> in_order(const Inbox& inbox) {
    const std::size_t size = inbox.size;
    if (size > keys_.size()) {
      WEFT_CHECK(size <= kIndexMask, "{} messages reach one node in one window", size);
      keys_.resize(2 * size);
      posted_.resize(2 * size);
      sorted_.resize(2 * size);
    }
    Message** const posted = posted_.data();
    Pool::for_each(inbox, [posted](std::uint32_t index, Message& message) {
      __builtin_prefetch(&message);
      posted[index] = &message;
    });
    // What came over a single link is in order already.
    const auto out_of_order = [](const Message* a, const Message* b) { return a->at >= b->at; };
    if (std::adjacent_find(posted, posted + size, out_of_order) == posted + size) {
      return {posted, size};
    }

    const Time start = length_ * current_;
    for (std::size_t i = 0; i < size; ++i) keys_[i] = sort_key(*posted[i], start) | i;
    sorter_.sort({keys_.data(), size});
    for (std::size_t i = 0; i < size; ++i) sorted_[i] = posted[keys_[i] & kIndexMask];
    return {sorted_.data(), size};
  }

  Time length_;
  std::uint64_t salt_;
  Window current_ = 0;
  Pool pool_;
  std::vector<std::array<Inbox, kNear>> inboxes_;
  std::array<std::vector<std::uint32_t>, kNear> due_;
  std::vector<std::uint32_t> running_;
  std::map<Window, FarWork> far_;
  std::vector<Window> far_wake_;

  KeySorter sorter_;
  std::vector<std::uint64_t> keys_;
  std::vector<Message*> posted_;
  std::vector<Message*> sorted_;
};

}  // namespace weft
