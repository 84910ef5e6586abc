// Keeps what is costly to make, for the variations of one scenario to share.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace weft {

/// Several threads may use it at once.
template <class T>
class Memo {
 public:
  /// Calls `make` unless an earlier call with this key has succeeded.
  template <class Make>
  const T& get(const std::string& key, Make make) const {
    std::unique_lock lock(mutex_);
    Entry& entry = entries_[key];
    lock.unlock();
    const std::scoped_lock making(entry.mutex);
    return entry.value ? *entry.value : entry.value.emplace(make());
  }

 private:
  struct Entry {
    std::mutex mutex;
    std::optional<T> value;
  };

  mutable std::mutex mutex_;
  mutable std::map<std::string, Entry> entries_;
};

}  // namespace weft
