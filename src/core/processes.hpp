// The processes that share one run.
#pragma once

#include <string>
#include <vector>

namespace weft {

/// Each must make the same calls in the same order.
class Processes {
 public:
  virtual ~Processes() = default;

  virtual unsigned count() const = 0;
  /// Of this process, from 0.
  virtual unsigned rank() const = 0;
  /// Sends `outgoing[i]` to process i, and gives what each has sent to this one.
  virtual std::vector<std::string> exchange(std::vector<std::string> outgoing) = 0;
};

}  // namespace weft
