#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "core/inbox_ends.hpp"
#include "core/prefetch.hpp"

namespace weft {

/// Room for messages, in small chunks. The chunk freed last is reused first, so what one node has
/// just read is still in cache when the next node writes to it, and memory follows the messages
/// in flight.
template <class Message>
class ChunkPool {
 public:
  static constexpr std::size_t kChunkSize = InboxEnds<Message>::kChunkBytes / sizeof(Message);
  static_assert(InboxEnds<Message>::kChunkBytes % sizeof(Message) == 0);

  Message* acquire() {
    if (free_.empty()) add_block();
    Message* chunk = free_.back();
    free_.pop_back();
    return chunk;
  }
  void release(Message* chunk) { free_.push_back(chunk); }

 private:
  static constexpr std::size_t kChunksPerBlock = 128;
  struct alignas(InboxEnds<Message>::kChunkBytes) Block {
    std::array<Message, kChunkSize * kChunksPerBlock> messages;
  };

  [[gnu::noinline]] void add_block() {
    Block& block = *blocks_.emplace_back(std::make_unique<Block>());
    for (std::size_t chunk = kChunksPerBlock; chunk-- > 0;) {
      free_.push_back(&block.messages[chunk * kChunkSize]);
    }
  }

  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<Message*> free_;
};

/// The inboxes of one thread's nodes for one window.
template <class Message>
class Inboxes {
  using Pool = ChunkPool<Message>;

 public:
  /// One more inbox never has room, and stands for the nodes of other threads.
  explicit Inboxes(std::size_t nodes) : ends_(nodes + 1), full_(nodes) {}

  Message** ends() { return ends_.data(); }

  Message& append(std::uint32_t node, Pool& pool) {
    Message*& end = ends_[node];
    if (!InboxEnds<Message>::has_room(end)) {
      if (end != nullptr) full_[node].push_back(end - Pool::kChunkSize);
      end = pool.acquire();
    }
    return *end++;
  }

  std::size_t size(std::uint32_t node) const {
    return full_[node].size() * Pool::kChunkSize + newest(node).size();
  }

  /// Calls `visit` with each stretch of the node's messages, oldest first.
  template <class Visit>
  void for_each_chunk(std::uint32_t node, Visit visit) const {
    for (Message* chunk : full_[node]) visit(std::span(chunk, Pool::kChunkSize));
    if (ends_[node] != nullptr) visit(newest(node));
  }

  /// Its chunks are added to `chunks`, and stay valid until those are released.
  void empty_into(std::uint32_t node, std::vector<Message*>& chunks) {
    for_each_chunk(node, [&chunks](std::span<Message> chunk) { chunks.push_back(chunk.data()); });
    full_[node].clear();
    ends_[node] = nullptr;
  }

  void prefetch_list(std::uint32_t node) const {
    __builtin_prefetch(&ends_[node]);
    __builtin_prefetch(&full_[node]);
  }
  void prefetch_newest(std::uint32_t node) const {
    __builtin_prefetch(full_[node].data());
    prefetch_all(newest(node));
  }

 private:
  std::span<Message> newest(std::uint32_t node) const {
    Message* const end = ends_[node];
    if (end == nullptr) return {};
    const std::size_t size =
        (reinterpret_cast<std::uintptr_t>(end) / sizeof(Message) - 1) % Pool::kChunkSize + 1;
    return {end - size, size};
  }

  std::vector<Message*> ends_;
  std::vector<std::vector<Message*>> full_;
};

}  // namespace weft
