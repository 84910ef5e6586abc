#include "flow/max_min.hpp"

#include <algorithm>
#include <queue>
#include <tuple>

namespace weft {

Resource MaxMin::add_resource(double capacity) {
  pools_.push_back({capacity});
  return static_cast<Resource>(pools_.size() - 1);
}

bool MaxMin::add(Id id, std::span<const Use> uses, double limit) {
  if (id >= members_.size()) members_.resize(id + 1);
  Member& member = members_[id];
  member.uses = uses;
  member.alone = limit;
  member.bottleneck_alone.reset();
  for (const auto& [resource, share] : uses) {
    if (pools_[resource].capacity >= member.alone * share * (1 - 1e-9)) continue;
    member.alone = pools_[resource].capacity / share;
    member.bottleneck_alone = resource;
  }
  const std::size_t changed_before = changed_.size();
  member.places.clear();
  for (const auto& [resource, share] : uses) {
    Pool& pool = pools_[resource];
    pool.users.push_back({id, static_cast<std::uint32_t>(member.places.size())});
    member.places.push_back(static_cast<std::uint32_t>(pool.users.size() - 1));
    pool.demand += share * member.alone;
    if (pool.is_contended()) changed_.push_back(resource);
  }
  const bool is_free = changed_.size() == changed_before;
  member.rate = is_free ? member.alone : 0;
  member.bottleneck = member.bottleneck_alone;
  return is_free;
}

void MaxMin::remove(Id id) {
  const Member& member = members_[id];
  for (std::size_t index = 0; index < member.uses.size(); ++index) {
    const auto& [resource, share] = member.uses[index];
    Pool& pool = pools_[resource];
    if (pool.is_contended()) changed_.push_back(resource);
    const User last = pool.users[member.places[index]] = pool.users.back();
    members_[last.id].places[last.use] = member.places[index];
    pool.users.pop_back();
    pool.demand = pool.users.empty() ? 0 : pool.demand - share * member.alone;
  }
}

/// A resource that is not contended can never be full, so no change spreads through it.
void MaxMin::gather_affected() {
  ++visit_;
  affected_.clear();
  contended_.clear();
  const auto reach = [this](Resource resource) {
    Pool& pool = pools_[resource];
    if (std::exchange(pool.visit, visit_) == visit_) return;
    if (pool.is_contended()) contended_.push_back(resource);
    pool.left = pool.capacity;
    pool.rising = 0;
    for (const User& user : pool.users) {
      Member& member = members_[user.id];
      pool.rising += member.uses[user.use].share;
      if (std::exchange(member.visit, visit_) != visit_) affected_.push_back(user.id);
    }
  };
  for (const Resource resource : changed_) reach(resource);
  changed_.clear();
  for (std::size_t done = 0; done < affected_.size();) {
    Member& member = members_[affected_[done++]];
    member.is_fixed = false;
    for (const Use& use : member.uses) {
      if (pools_[use.resource].is_contended()) reach(use.resource);
    }
  }
}

void MaxMin::fix(Id id, double rate, std::optional<Resource> bottleneck) {
  Member& member = members_[id];
  if (std::exchange(member.is_fixed, true)) return;
  member.rate = rate;
  member.bottleneck = bottleneck;
  for (const auto& [resource, share] : member.uses) {
    pools_[resource].left -= share * rate;
    pools_[resource].rising -= share;
  }
}

/// All rates rise together, and each stops at its limit or when one of its resources is full.
std::span<const MaxMin::Id> MaxMin::solve() {
  gather_affected();
  constexpr double kRounding = 1e-9;
  using Level = std::tuple<double, bool, std::uint32_t>;  // of a resource if true, else of a member
  std::vector<Level> all;
  all.reserve(affected_.size() + contended_.size());
  for (const Id id : affected_) all.emplace_back(members_[id].alone, false, id);
  for (const Resource resource : contended_) {
    all.emplace_back(pools_[resource].left / pools_[resource].rising, true, resource);
  }
  for (std::priority_queue levels(std::greater<>(), std::move(all)); !levels.empty();) {
    const auto [level, is_resource, index] = levels.top();
    levels.pop();
    if (!is_resource) {
      fix(index, level, members_[index].bottleneck_alone);
      continue;
    }
    const Pool& pool = pools_[index];
    const auto is_fixed = [this](const User& user) { return members_[user.id].is_fixed; };
    if (std::ranges::all_of(pool.users, is_fixed)) continue;
    // Users that were fixed elsewhere since it was listed have left more for the rest.
    if (const double now = pool.left / pool.rising; now > level * (1 + kRounding)) {
      levels.emplace(now, true, index);
      continue;
    }
    for (const User& user : pool.users) fix(user.id, level, index);
  }
  return affected_;
}

}  // namespace weft
