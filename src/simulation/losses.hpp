#pragma once

#include <map>

#include "control/faults.hpp"
#include "simulation/results.hpp"

namespace weft {

/// What one fault has destroyed. Threads keep one each, and they merge exactly.
class Losses {
 public:
  void add(const Packet& packet, Time at);
  void merge(const Losses& other);

  /// `jobs` say whether what was lost has been made up for.
  FaultResult summarise(const Fault& fault, const std::vector<Repair>& repairs,
                        const std::vector<JobResult>& jobs) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(packets_, bytes_, last_, data_);
  }

 private:
  /// The sender, and its queue pair.
  using Connection = std::pair<HostId, std::uint32_t>;
  struct PsnRange {
    JobId job = 0;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };

  void widen(const Connection& connection, PsnRange range);

  std::int64_t packets_ = 0;
  Bytes bytes_;
  Time last_;
  std::map<Connection, PsnRange> data_;
};

}  // namespace weft
