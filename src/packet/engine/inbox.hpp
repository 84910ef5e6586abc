// The memory that holds messages between their sender and their receiver.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "packet/engine/inbox_ends.hpp"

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
  struct alignas(InboxEnds<Message>::kChunkBytes) Chunk {
    std::array<Message, kChunkSize> messages;
  };

  /// The allocator gives large blocks back to the system as soon as they are freed.
  [[gnu::noinline]] void add_block() {
    constexpr std::size_t kSmall = 128;
    constexpr std::size_t kLarge = 8192;
    std::vector<Chunk>& block = blocks_.emplace_back(blocks_.size() < kSmall ? kSmall : kLarge);
    for (std::size_t chunk = block.size(); chunk-- > 0;) {
      free_.push_back(block[chunk].messages.data());
    }
  }

  std::vector<std::vector<Chunk>> blocks_;
  std::vector<Message*> free_;
};

/// The inboxes and wake-ups of one thread's nodes for one window. The chunks of all are listed
/// together as they are begun, so that a sender touches nothing of its receiver's but the end.
template <class Message>
class Inboxes {
  using Pool = ChunkPool<Message>;

 public:
  struct Chunk {
    std::uint32_t node;
    std::uint32_t most;  ///< messages that it may hold
    Message* first;
  };

  /// One more inbox never has room. Those of guests, the nodes of other threads, follow it.
  explicit Inboxes(std::size_t nodes) : ends_(nodes + 1) {}
  void add_guest() { ends_.push_back(nullptr); }

  Message** ends() { return ends_.data(); }
  bool empty() const { return chunks_.empty() && woken_.empty() && leaving_.empty(); }
  std::span<const Chunk> chunks() const { return chunks_; }
  /// The guests' chunks.
  std::span<const Chunk> leaving() const { return leaving_; }
  std::span<const std::uint32_t> woken() const { return woken_; }

  void wake(std::uint32_t node) { woken_.push_back(node); }
  Message& append(std::uint32_t node, Pool& pool) {
    return InboxEnds<Message>::has_room(ends_[node]) ? *ends_[node]++ : extend(node, pool);
  }
  Message& extend(std::uint32_t node, Pool& pool) { return begin_chunk(node, pool, chunks_); }
  /// The same, in a window that most inboxes get only a stray message for, until it comes nearer.
  /// A first message then takes a place in a chunk that strays share.
  Message& extend_thriftily(std::uint32_t node, Pool& pool) {
    if (ends_[node] != nullptr) return extend(node, pool);
    if (!InboxEnds<Message>::has_room(next_stray_)) {
      next_stray_ = shared_.emplace_back(pool.acquire()) + 1;  // so that none looks like a chunk
    }
    ends_[node] = shared_.back();  // which has no room
    chunks_.push_back({node, 1, next_stray_});
    return *next_stray_++;
  }
  /// Gives back what `messages` gave, once it has been read.
  static void release(std::span<Message> messages, Pool& pool) {
    if (!InboxEnds<Message>::has_room(messages.data())) pool.release(messages.data());
  }
  /// After the last `release` of the window.
  void release_shared(Pool& pool) {
    for (Message* chunk : shared_) pool.release(chunk);
    shared_.clear();
    next_stray_ = nullptr;
  }
  Message& extend_guest(std::uint32_t placement, Pool& pool) {
    return begin_chunk(placement, pool, leaving_);
  }
  /// Takes a chunk that another thread has written. Nothing is added to it.
  void adopt(std::uint32_t node, std::span<Message> chunk) {
    chunks_.push_back({node, static_cast<std::uint32_t>(chunk.size()), chunk.data()});
  }

  std::span<Message> messages(const Chunk& chunk) const {
    const std::uintptr_t filled = reinterpret_cast<std::uintptr_t>(ends_[chunk.node]) -
                                  reinterpret_cast<std::uintptr_t>(chunk.first) - 1;
    // Only an inbox's newest chunk holds its end. The others hold their most.
    return {chunk.first, std::min<std::size_t>(filled / sizeof(Message) + 1, chunk.most)};
  }

  /// The chunks stay valid until they are released.
  void clear() {
    forget(chunks_);
    woken_.clear();
  }
  /// Takes the room of a list that has been cleared, so that only one window's list is ever large.
  void take_room_of(Inboxes& cleared) {
    if (chunks_.capacity() >= cleared.chunks_.capacity()) return;
    cleared.chunks_.assign(chunks_.begin(), chunks_.end());
    chunks_.clear();
    chunks_.swap(cleared.chunks_);
  }
  void clear_leaving() { forget(leaving_); }

 private:
  Message& begin_chunk(std::uint32_t node, Pool& pool, std::vector<Chunk>& list) {
    Message* const first = pool.acquire();
    list.push_back({node, Pool::kChunkSize, first});
    ends_[node] = first + 1;
    return *first;
  }
  void forget(std::vector<Chunk>& list) {
    for (const Chunk& chunk : list) ends_[chunk.node] = nullptr;
    list.clear();
  }

  std::vector<Message*> ends_;
  std::vector<Chunk> chunks_;
  std::vector<Chunk> leaving_;
  std::vector<std::uint32_t> woken_;
  std::vector<Message*> shared_;
  Message* next_stray_ = nullptr;
};

}  // namespace weft
