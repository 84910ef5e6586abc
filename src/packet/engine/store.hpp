// Recycled objects behind small handles, where 0 means none.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

namespace weft {

/// An object keeps its allocations between uses, and `clear()` empties it. References stay valid as
/// the store grows.
template <class T>
class Store {
 public:
  using Handle = std::uint32_t;

  Handle acquire() {
    if (free_.empty()) {
      items_.emplace_back();
      return static_cast<Handle>(items_.size());
    }
    const Handle handle = free_.back();
    free_.pop_back();
    return handle;
  }
  void release(Handle handle) {
    (*this)[handle].clear();
    free_.push_back(handle);
  }
  T& operator[](Handle handle) { return items_[handle - 1]; }
  bool any_in_use() const { return free_.size() != items_.size(); }

 private:
  std::deque<T> items_;
  std::vector<Handle> free_;
};

}  // namespace weft
