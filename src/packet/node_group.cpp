#include "packet/node_group.hpp"

#include <algorithm>

namespace weft {

NodeGroup::NodeGroup(std::vector<NodeId> members, Time lookahead, Seed seed, Context& outside,
                     PacketEngine::Partition& partition)
    : ids_(std::move(members)),
      members_(ids_.size()),
      lookahead_(lookahead),
      ties_(seed),
      outside_(outside),
      partition_(partition) {
  inbox_ends_ = &partition.ends();
}

std::size_t NodeGroup::index_of(NodeId node) const {
  const auto found = std::ranges::lower_bound(ids_, node);
  return found != ids_.end() && *found == node ? static_cast<std::size_t>(found - ids_.begin())
                                               : ids_.size();
}

std::uint32_t NodeGroup::inbox_of(NodeId node) const {
  return index_of(node) < ids_.size() ? partition_.no_seat() : partition_.inbox_of(node);
}

bool NodeGroup::take(NodeId id, Node& node, std::span<Packet* const> arrivals, Time from) {
  const bool is_first = active_.empty();
  const std::size_t index = index_of(id);
  Member& member = members_[index];
  for (const Packet* packet : arrivals) member.from_outside.packets.push_back(*packet);
  member.timer = node.run({}, from);
  list(index);
  return is_first;
}

void NodeGroup::send(NodeId node, PortId port, Time at, const Packet& packet) {
  const std::size_t index = at < until_ ? index_of(node) : ids_.size();
  if (index == ids_.size()) return partition_.send(node, port, at, packet);
  std::vector<Packet>& packets = members_[index].from_inside.packets;
  packets.push_back(packet);
  packets.back().at = at;
  packets.back().port = port;
  for (auto hole = packets.end() - 1; hole != packets.begin() && comes_before(*hole, hole[-1]);
       --hole) {
    std::swap(*hole, hole[-1]);
  }
  list(index);
}

void NodeGroup::list(std::size_t index) {
  Member& member = members_[index];
  if (!std::exchange(member.is_active, true)) active_.push_back(index);
  const Time next = std::min({member.timer, member.from_outside.next(), member.from_inside.next()});
  if (next < member.listed) turns_.emplace(member.listed = next, index);
}

void NodeGroup::run(const std::function<Node&(NodeId)>& node_of, Time until) {
  until_ = until;
  while (!turns_.empty()) {
    const auto [at, index] = turns_.top();
    turns_.pop();
    Member& member = members_[index];
    if (at != member.listed) continue;
    member.listed = kNever;
    if (at >= until) continue;
    take_turn(member, node_of(ids_[index]), std::min(at + lookahead_, until));
    list(index);
  }
  until_ = Time{};  // what is sent between windows goes to the engine
  for (const std::size_t index : active_) {
    Member& member = members_[index];
    partition_.wake(ids_[index], std::exchange(member.timer, kNever));
    for (Arrivals* arrivals : {&member.from_outside, &member.from_inside}) {
      arrivals->packets.clear();
      arrivals->read = 0;
    }
    member.is_active = false;
  }
  active_.clear();
}

void NodeGroup::take_turn(Member& member, Node& node, Time until) {
  Arrivals& outer = member.from_outside;
  Arrivals& inner = member.from_inside;
  due_.clear();
  while (std::min(outer.next(), inner.next()) < until) {
    const bool inner_first = outer.next() == inner.next() ? comes_before(inner.packets[inner.read],
                                                                         outer.packets[outer.read])
                                                          : inner.next() < outer.next();
    Arrivals& first = inner_first ? inner : outer;
    due_.push_back(&first.packets[first.read++]);
  }
  member.timer = node.run(due_, until);
}

}  // namespace weft
