// What one fault has destroyed.
#pragma once

#include <map>

#include "control/faults.hpp"
#include "packet/nic/connection.hpp"
#include "results/results.hpp"

namespace weft {

/// Threads keep one each, and they merge exactly.
class Losses {
 public:
  void add(const Packet& packet, Time at);
  void merge(const Losses& other);

  /// The jobs of `results` say whether what was lost has been made up for.
  FaultResult summarise(const Fault& fault, const Graph& graph, const std::vector<Repair>& repairs,
                        const Results& results) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(packets_, bytes_, last_, data_, replies_);
  }

 private:
  /// The sender, and its queue pair.
  using Connection = std::pair<HostId, std::uint32_t>;
  struct PsnRange {
    JobId job = 0;  ///< not known of replies
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };

  using Ranges = std::map<Connection, PsnRange>;

  static void widen(Ranges& ranges, const Connection& connection, PsnRange range);
  bool is_made_up_by(const Repair& repair) const;

  std::int64_t packets_ = 0;
  Bytes bytes_;
  Time last_;
  Ranges data_;
  Ranges replies_;  // the packets that they would have told the sender of
};

}  // namespace weft
