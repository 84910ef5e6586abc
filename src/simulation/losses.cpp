#include "simulation/losses.hpp"

#include <algorithm>

namespace weft {

void Losses::add(const Packet& packet, Time at) {
  ++packets_;
  bytes_ += packet.size();
  if (packet.kind != PacketKind::data) return;
  last_ = std::max(last_, at);
  widen({packet.job, packet.src, packet.connection, packet.dst}, {packet.psn, packet.psn});
}

void Losses::widen(const Connection& connection, PsnRange range) {
  PsnRange& known = data_.try_emplace(connection, range).first->second;
  known = {std::min(known.first, range.first), std::max(known.last, range.last)};
}

void Losses::merge(const Losses& other) {
  packets_ += other.packets_;
  bytes_ += other.bytes_;
  last_ = std::max(last_, other.last_);
  for (const auto& [connection, range] : other.data_) widen(connection, range);
}

FaultResult Losses::summarise(const Fault& fault, const Fabric& fabric,
                              const std::vector<JobResult>& jobs) const {
  FaultResult result{fault.name, fault.kind, fault.description, fault.at,
                     packets_,   bytes_,     std::ssize(data_), std::max(last_ - fault.at, Time{}),
                     {}};
  Time repaired = std::max(last_, fault.at);
  for (const auto& [connection, range] : data_) {
    const auto& [job, src, queue_pair, dst] = connection;
    if (!jobs[job].completed && !jobs[job].background) return result;
    const Responder* responder = fabric.hosts()[dst].nic().responder(src, queue_pair);
    if (responder != nullptr) {
      repaired =
          std::max(repaired, responder->last_repair(range.first, range.last).value_or(repaired));
    }
  }
  result.recovery = repaired - fault.at;
  return result;
}

}  // namespace weft
