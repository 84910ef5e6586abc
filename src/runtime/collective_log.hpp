// The ranks' finished collectives, in bounded memory.
#pragma once

#include <vector>

#include "workload/program.hpp"

namespace weft {

/// Whenever it is full it keeps only every second, fourth, ... collective of each communicator, so
/// what is left depends on no order.
class CollectiveLog {
 public:
  struct Entry {
    JobId job = 0;
    HostId host = 0;
    CollectiveCall call;
    Time end;
  };

  /// It may hold more only if the first collectives alone are more. 0 keeps nothing.
  explicit CollectiveLog(std::size_t capacity = 0) : capacity_(capacity) {}

  void add(const Entry& entry) {
    if (capacity_ == 0 || entry.call.sequence % stride_ != 0) return;
    entries_.push_back(entry);
    if (entry.call.sequence > 0) ++later_;
    while (entries_.size() > capacity_ && later_ > 0) thin_to(stride_ * 2);
  }
  void merge(const CollectiveLog& other) {
    if (other.stride_ > stride_) thin_to(other.stride_);
    for (const Entry& entry : other.entries_) add(entry);
  }

  const std::vector<Entry>& entries() const { return entries_; }
  std::int64_t stride() const { return stride_; }

 private:
  void thin_to(std::int64_t stride) {
    stride_ = stride;
    later_ -= std::erase_if(
        entries_, [stride](const Entry& entry) { return entry.call.sequence % stride != 0; });
  }

  std::size_t capacity_;
  std::int64_t stride_ = 1;
  std::size_t later_ = 0;  // entries that are not of a communicator's first collective
  std::vector<Entry> entries_;
};

}  // namespace weft
