// The nodes that run in one window, in turn, each with its messages.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "packet/engine/inbox.hpp"

namespace weft {

template <class Message>
class Agenda {
 public:
  using Inbox = std::span<const std::span<Message>>;

  explicit Agenda(std::size_t nodes) : marks_(nodes), nodes_(nodes + 1), bounds_(nodes + 1) {}

  /// Empties `inboxes`. It is a counting sort of their chunks, which keeps each node's in order.
  void take(Inboxes<Message>& inboxes) {
    count(inboxes);
    std::uint32_t bound = 0;
    for (std::size_t turn = 0; turn < turns_; ++turn) {
      bound += std::exchange(marks_[nodes_[turn]], bound) / kPerChunk;
      bounds_[turn + 1] = bound;
    }
    if (chunks_.size() < bound) chunks_ = std::vector<std::span<Message>>(bound + bound / 8);
    for (const auto& chunk : inboxes.chunks()) {
      chunks_[marks_[chunk.node]++] = inboxes.messages(chunk);
    }
    for (std::size_t turn = 0; turn < turns_; ++turn) marks_[nodes_[turn]] = 0;
    inboxes.clear();
  }

  std::size_t turns() const { return turns_; }
  std::uint32_t node(std::size_t turn) const { return nodes_[turn]; }
  Inbox inbox(std::size_t turn) const {
    return {chunks_.data() + bounds_[turn], chunks_.data() + bounds_[turn + 1]};
  }

 private:
  // A node's mark counts its chunks above a bit for a wake-up.
  static constexpr std::uint32_t kWoken = 1;
  static constexpr std::uint32_t kPerChunk = 2;

  void count(const Inboxes<Message>& inboxes) {
    std::size_t turns = 0;
    const auto list = [&](std::uint32_t node, bool is_new) {
      nodes_[turns] = node;
      turns += is_new ? 1 : 0;
    };
    for (const auto& chunk : inboxes.chunks()) {
      list(chunk.node, marks_[chunk.node] == 0);
      marks_[chunk.node] += kPerChunk;
    }
    for (const std::uint32_t node : inboxes.woken()) {
      list(node, marks_[node] == 0);
      marks_[node] |= kWoken;
    }
    turns_ = turns;
    if (turns_ < marks_.size() / 8) return;
    // So many are best run in the order in which they lie in memory.
    turns = 0;
    for (std::uint32_t node = 0; node < marks_.size(); ++node) list(node, marks_[node] != 0);
  }

  std::vector<std::uint32_t> marks_;
  std::vector<std::uint32_t> nodes_;
  std::vector<std::uint32_t> bounds_;  // of each turn's chunks
  std::vector<std::span<Message>> chunks_;
  std::size_t turns_ = 0;
};

}  // namespace weft
