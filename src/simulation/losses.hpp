#pragma once

#include <map>
#include <tuple>

#include "simulation/fabric.hpp"
#include "simulation/results.hpp"

namespace weft {

/// What one fault has destroyed. Threads keep one each, and they merge exactly.
class Losses {
 public:
  void add(const Packet& packet, Time at);
  void merge(const Losses& other);

  /// `jobs` say whether what was lost has been made up for.
  FaultResult summarise(const Fault& fault, const Fabric& fabric,
                        const std::vector<JobResult>& jobs) const;

 private:
  /// The job, the sender, its queue pair, and the receiver.
  using Connection = std::tuple<JobId, HostId, std::uint32_t, HostId>;
  struct PsnRange {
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
