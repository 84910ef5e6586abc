#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace weft {

/// Lists of messages in small chunks. The chunk freed last is reused first, so what one node has
/// just read is still in cache when the next node writes to it, and memory follows the messages
/// in flight.
template <class Message>
class InboxPool {
  static constexpr std::uint32_t kChunkSize = 8;
  static constexpr std::size_t kChunksPerBlock = 256;

  struct Chunk {
    std::array<Message, kChunkSize> messages;
    Chunk* older = nullptr;
  };

 public:
  struct Inbox {
    Chunk* newest = nullptr;
    std::uint32_t size = 0;
    bool due = false;  ///< its node is listed to run in this inbox's window
  };

  /// Null where `append` would need a new chunk.
  static Message* try_append(Inbox& inbox) {
    const std::uint32_t slot = inbox.size % kChunkSize;
    if (slot == 0) return nullptr;
    ++inbox.size;
    return &inbox.newest->messages[slot];
  }

  Message& append(Inbox& inbox) {
    const std::uint32_t slot = inbox.size++ % kChunkSize;
    if (slot == 0) {
      if (free_ == nullptr) add_block();
      Chunk* chunk = free_;
      free_ = chunk->older;
      chunk->older = inbox.newest;
      inbox.newest = chunk;
    }
    return inbox.newest->messages[slot];
  }

  /// Calls `visit(index, message)` for each message, newest chunk first.
  template <class Visit>
  static void for_each(const Inbox& inbox, Visit visit) {
    std::uint32_t end = inbox.size;
    for (Chunk* chunk = inbox.newest; chunk != nullptr; chunk = chunk->older) {
      const std::uint32_t first = (end - 1) / kChunkSize * kChunkSize;
      Message* message = chunk->messages.data();
      for (std::uint32_t index = first; index < end; ++index) visit(index, *message++);
      end = first;
    }
  }

  void release(const Inbox& inbox) {
    for (Chunk* chunk = inbox.newest; chunk != nullptr;) {
      Chunk* older = chunk->older;
      chunk->older = free_;
      free_ = chunk;
      chunk = older;
    }
  }

 private:
  using Block = std::array<Chunk, kChunksPerBlock>;

  [[gnu::noinline]] void add_block() {
    for (Chunk& chunk : *blocks_.emplace_back(std::make_unique<Block>())) {
      chunk.older = free_;
      free_ = &chunk;
    }
  }

  std::vector<std::unique_ptr<Block>> blocks_;
  Chunk* free_ = nullptr;
};

}  // namespace weft
