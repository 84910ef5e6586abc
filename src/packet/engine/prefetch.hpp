// Fetches a node's state into the cache before it runs.
#pragma once

#include <cstddef>

namespace weft {

/// By the time that a node runs again its state has left the cache. Fetched ahead and together,
/// the misses overlap.
inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  // Without this GCC finds that a function which only prefetches has no effect, and drops its
  // calls.
  asm volatile("");
}

inline void prefetch_bytes(const void* start, std::size_t size) {
  constexpr std::size_t kLine = 64;
#pragma GCC unroll 4
  for (std::size_t offset = 0; offset < size; offset += kLine) {
    prefetch_line(static_cast<const char*>(start) + offset);
  }
}

template <class Items>
void prefetch_all(const Items& items) {
  prefetch_bytes(items.data(), items.size() * sizeof(items[0]));
}

}  // namespace weft
