#include "packet/losses.hpp"

#include <algorithm>
#include <set>

namespace weft {
namespace {

std::set<HostId> hosts_unplugged_by(const Fault& fault, const Graph& graph) {
  std::set<HostId> hosts;
  for (const LinkId link : fault.links) {
    for (const NodeId node : {graph.links()[link].a, graph.links()[link].b}) {
      if (fault.down && graph.is_host(node)) hosts.insert(node);
    }
  }
  return hosts;
}

}  // namespace

void Losses::add(const Packet& packet, Time at) {
  ++packets_;
  bytes_ += packet.size();
  if (packet.kind == PacketKind::data || packet.kind == PacketKind::trimmed) {
    last_ = std::max(last_, at);
    widen(data_, {packet.src, packet.connection}, {packet.job, packet.psn, packet.psn});
  } else if (packet.kind == PacketKind::nak) {
    widen(replies_, {packet.dst, packet.connection}, {0, packet.psn, packet.psn});
  } else if (packet.kind == PacketKind::ack && packet.psn > 0) {
    widen(replies_, {packet.dst, packet.connection}, {0, packet.psn - 1, packet.psn - 1});
  }
}

void Losses::widen(Ranges& ranges, const Connection& connection, PsnRange range) {
  PsnRange& known = ranges.try_emplace(connection, range).first->second;
  known = {range.job, std::min(known.first, range.first), std::max(known.last, range.last)};
}

void Losses::merge(const Losses& other) {
  packets_ += other.packets_;
  bytes_ += other.bytes_;
  last_ = std::max(last_, other.last_);
  for (const auto& [connection, range] : other.data_) widen(data_, connection, range);
  for (const auto& [connection, range] : other.replies_) widen(replies_, connection, range);
}

bool Losses::is_made_up_by(const Repair& repair) const {
  const Ranges& ranges = repair.how == Repair::How::placed ? data_ : replies_;
  const auto lost = ranges.find({repair.src, repair.connection});
  return lost != ranges.end() && repair.first <= lost->second.last &&
         repair.last >= lost->second.first;
}

FaultResult Losses::summarise(const Fault& fault, const Graph& graph,
                              const std::vector<Repair>& repairs, const Results& results) const {
  const auto failed = [&results](JobId job) {
    return !results.jobs[job].completed && !results.jobs[job].background;
  };
  std::set<Connection> hit;
  Time repaired = std::max(last_, fault.at);
  for (const auto& [connection, range] : data_) {
    hit.insert(connection);
    if (failed(range.job)) repaired = kNever;
  }
  const std::set<HostId> unplugged = hosts_unplugged_by(fault, graph);
  for (const Repair& repair : repairs) {
    const bool is_its = repair.how == Repair::How::reconnected
                            ? unplugged.contains(repair.src) &&
                                  fault.is_down(std::min(repair.at, results.simulated) - 1_ps)
                            : is_made_up_by(repair);
    if (!is_its || (repair.at == kNever && !failed(repair.job))) continue;
    hit.emplace(repair.src, repair.connection);
    repaired = std::max(repaired, repair.at);
  }
  FaultResult result{fault.name, fault.kind, fault.description, fault.at,
                     packets_,   bytes_,     std::ssize(hit),   std::max(last_ - fault.at, Time{}),
                     {}};
  if (repaired != kNever) result.recovery = repaired - fault.at;
  return result;
}

}  // namespace weft
