// A growing ring.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace weft {

/// Unlike std::deque it allocates nothing while empty, which matters with a million connections.
template <class T>
class Fifo {
 public:
  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  T& operator[](std::size_t index) { return items_[(head_ + index) & mask_]; }
  const T& operator[](std::size_t index) const { return items_[(head_ + index) & mask_]; }
  T& front() { return items_[head_]; }
  const T& front() const { return items_[head_]; }

  void push_back(T item) {
    if (size_ == mask_ + 1) grow();
    (*this)[size_++] = std::move(item);
  }
  T pop_front() {
    T item = std::move(items_[head_]);
    head_ = (head_ + 1) & mask_;
    --size_;
    return item;
  }
  /// The item at `index`, after adding default items up to it.
  T& reach(std::size_t index) {
    while (size_ <= index) push_back(T{});
    return (*this)[index];
  }

 private:
  [[gnu::noinline]] void grow() {
    std::vector<T> larger(std::max<std::size_t>(1, 2 * items_.size()));
    const auto head = items_.begin() + head_;
    std::move(items_.begin(), head, std::move(head, items_.end(), larger.begin()));
    items_ = std::move(larger);
    head_ = 0;
    mask_ = static_cast<std::uint32_t>(items_.size() - 1);
  }

  std::vector<T> items_;
  std::uint32_t head_ = 0;
  std::uint32_t size_ = 0;
  std::uint32_t mask_ = ~0U;  // the capacity less one
};

}  // namespace weft
