#pragma once

#include <algorithm>
#include <vector>

#include "core/ids.hpp"
#include "core/units.hpp"

namespace weft {

/// When each port that has work is next free, earliest first. With equal frames on equal links
/// a new entry is nearly always the latest, so a sorted array beats a heap.
class Departures {
 public:
  struct Entry {
    Time at;
    PortId port = 0;
  };

  /// A port is listed once at most.
  explicit Departures(std::size_t ports)
      : entries_(4 * ports + 4), first_(entries_.data() + 1), end_(first_) {
    end_->at = kNever;
  }
  Departures(const Departures&) = delete;
  Departures& operator=(const Departures&) = delete;

  Time next() const { return first_->at; }
  Entry pop() { return *first_++; }

  /// `at` is no earlier than the entry popped last, which thus ends the search.
  void add(Time at, PortId port) {
    if (end_ == &entries_.back()) rewind();
    Entry* hole = end_++;
    end_->at = kNever;
    for (; hole[-1].at > at; --hole) *hole = hole[-1];
    *hole = {at, port};
  }

  void remove(PortId port) {
    end_ = std::remove_if(first_, end_, [port](const Entry& entry) { return entry.port == port; });
    end_->at = kNever;
  }

 private:
  void rewind() {
    end_ = std::copy(first_, end_, entries_.data() + 1);
    first_ = entries_.data() + 1;
  }

  std::vector<Entry> entries_;
  Entry* first_;
  Entry* end_;  // holds kNever, so that `next` needs no test for emptiness
};

}  // namespace weft
