#include "simulation/losses.hpp"

#include <algorithm>

namespace weft {

void Losses::add(const Packet& packet, Time at) {
  ++packets_;
  bytes_ += packet.size();
  if (packet.kind != PacketKind::data) return;
  last_ = std::max(last_, at);
  widen({packet.src, packet.connection}, {packet.job, packet.psn, packet.psn});
}

void Losses::widen(const Connection& connection, PsnRange range) {
  PsnRange& known = data_.try_emplace(connection, range).first->second;
  known = {range.job, std::min(known.first, range.first), std::max(known.last, range.last)};
}

void Losses::merge(const Losses& other) {
  packets_ += other.packets_;
  bytes_ += other.bytes_;
  last_ = std::max(last_, other.last_);
  for (const auto& [connection, range] : other.data_) widen(connection, range);
}

FaultResult Losses::summarise(const Fault& fault, const std::vector<Repair>& repairs,
                              const std::vector<JobResult>& jobs) const {
  FaultResult result{fault.name, fault.kind, fault.description, fault.at,
                     packets_,   bytes_,     std::ssize(data_), std::max(last_ - fault.at, Time{}),
                     {}};
  for (const auto& [connection, range] : data_) {
    if (!jobs[range.job].completed && !jobs[range.job].background) return result;
  }
  Time repaired = std::max(last_, fault.at);
  for (const Repair& repair : repairs) {
    const auto lost = data_.find({repair.src, repair.connection});
    if (lost != data_.end() && repair.first <= lost->second.last &&
        repair.last >= lost->second.first) {
      repaired = std::max(repaired, repair.at);
    }
  }
  result.recovery = repaired - fault.at;
  return result;
}

}  // namespace weft
