#include "packet/switch/aggregator.hpp"

#include <algorithm>

#include "workload/test_data.hpp"

namespace weft {

/// Between switches, a packet's `connection` is the number of its tree.
void Aggregator::take(Packet packet, bool is_from_host) {
  const ReductionTrees& trees = *trees_[packet.job];
  const std::uint32_t number =
      is_from_host ? trees.place({packet.src, packet.stream}).tree : packet.connection;
  const ReductionTrees::Junction& junction = trees.junction(node_, number);
  Tree& tree = state_[{packet.job, number}];
  const Psn ahead = unwrap(packet.psn, tree.first) - tree.first;
  if (ahead >= std::ssize(tree.rounds)) tree.rounds.resize(static_cast<std::size_t>(ahead + 1));
  Round past{{}, {}, true};
  Round& round = ahead < 0 ? past : tree.rounds[static_cast<std::size_t>(ahead)];

  if (packet.port == junction.parent) {
    if (const Extension* total = context_.extension_of(packet)) round.sum = total->payload;
    context_.discard(packet);
    ++balance_;
    complete(round);
  } else if (round.is_complete) {
    send_back(packet, round.sum);
  } else {
    hold(packet, round);
    if (round.held.size() < junction.children) return;
    if (junction.parent) return send_up(round, number, *junction.parent);
    complete(round);
  }
  while (!tree.rounds.empty() && tree.rounds.front().is_complete &&
         tree.rounds.front().sum.empty()) {
    tree.rounds.pop_front();
    ++tree.first;
  }
}

void Aggregator::hold(const Packet& packet, Round& round) {
  const auto earlier = std::ranges::find(round.held, packet.port, &Packet::port);
  if (earlier != round.held.end()) {  // it was sent again, and counts once
    Packet stale = std::exchange(*earlier, packet);
    stale.flags &= static_cast<std::uint16_t>(~Packet::kCredited);
    return drop_(stale, packet.port);
  }
  round.held.push_back(packet);
  ++balance_;
  const Extension* part = context_.extension_of(packet);
  if (part == nullptr) return;
  round.sum.resize(part->payload.size());
  add_into(round.sum, part->payload);
}

void Aggregator::send_up(const Round& round, std::uint32_t tree, PortId parent) {
  Packet packet = round.held.back();
  packet.connection = tree;
  packet.flags &= static_cast<std::uint16_t>(~Packet::kTraced);
  if (const Extension* original = context_.extension_of(packet)) {
    packet.extension = context_.extensions().acquire();
    context_.extensions()[packet.extension] = {original->address, round.sum, {}};
  }
  --balance_;
  send_(packet, parent);
}

void Aggregator::complete(Round& round) {
  round.is_complete = true;
  balance_ -= std::ssize(round.held);
  for (const Packet& packet : std::exchange(round.held, {})) send_back(packet, round.sum);
}

void Aggregator::send_back(Packet packet, const std::vector<std::byte>& total) {
  if (Extension* extension = context_.extension_of(packet)) extension->payload = total;
  send_(packet, packet.port);
}

}  // namespace weft
