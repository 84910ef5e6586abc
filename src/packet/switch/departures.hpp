// When each port that has work is next free, earliest first.
#pragma once

#include <algorithm>
#include <vector>

#include "core/units.hpp"
#include "packet/engine/prefetch.hpp"

namespace weft {

/// With equal frames on equal links a new entry is nearly always the latest, so a sorted array
/// beats a heap.
template <class Port>
class Departures {
 public:
  struct alignas(16) Entry {
    Time at;
    Port* port = nullptr;
  };

  /// A port is listed once at most.
  explicit Departures(std::size_t ports)
      : entries_(2 * ports + 4),
        first_(entries_.data() + 1),
        end_(first_),
        last_(&entries_.back()) {
    end_->at = kNever;
  }
  Departures(const Departures&) = delete;
  Departures& operator=(const Departures&) = delete;

  Time next() const { return first_->at; }
  Entry pop() { return *first_++; }

  /// `at` is no earlier than the entry popped last, which thus ends the search.
  void add(Time at, Port* port) {
    if (end_ == last_) [[unlikely]] {
      rewind();
    }
    Entry* hole = end_++;
    end_->at = kNever;
    for (; hole[-1].at > at; --hole) *hole = hole[-1];
    hole->at = at;
    hole->port = port;
  }

  void remove(const Port* port) {
    end_ = std::remove_if(first_, end_, [port](const Entry& entry) { return entry.port == port; });
    end_->at = kNever;
  }

  void prefetch() const { prefetch_all(entries_); }

 private:
  [[gnu::noinline]] void rewind() {
    end_ = std::copy(first_, end_, entries_.data() + 1);
    first_ = entries_.data() + 1;
  }

  std::vector<Entry> entries_;
  Entry* first_;
  Entry* end_;  // holds kNever, so that `next` needs no test for emptiness
  Entry* last_;
};

}  // namespace weft
