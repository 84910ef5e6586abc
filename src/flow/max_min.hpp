// Shares capacities max-min fairly among activities, and solves again only where something changed.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace weft {

using Resource = std::uint32_t;

/// An activity at rate r takes `share` times r of the resource.
struct Use {
  Resource resource = 0;
  double share = 0;
};

/// Rates and capacities are in any one unit.
class MaxMin {
 public:
  using Id = std::uint32_t;
  struct User {
    Id id = 0;
    std::uint32_t use = 0;  ///< its place among that activity's uses
  };

  Resource add_resource(double capacity);
  /// While no activity uses it.
  void set_capacity(Resource resource, double capacity) { pools_[resource].capacity = capacity; }
  double capacity(Resource resource) const { return pools_[resource].capacity; }
  std::size_t resources() const { return pools_.size(); }

  /// The caller numbers its activities densely. `uses` names each resource once, and must last
  /// until `remove`. True if it meets no contention and so has its rate at once. Else its rate is 0
  /// until `solve`.
  bool add(Id id, std::span<const Use> uses, double limit);
  void remove(Id id);

  bool needs_solving() const { return !changed_.empty(); }
  /// Gives the activities whose rates it has worked out again.
  std::span<const Id> solve();

  double rate(Id id) const { return members_[id].rate; }
  /// The full resource that holds it under its limit.
  std::optional<Resource> bottleneck(Id id) const { return members_[id].bottleneck; }
  std::span<const User> users(Resource resource) const { return pools_[resource].users; }
  /// Whether its users could want more than it has.
  bool is_contended(Resource resource) const { return pools_[resource].is_contended(); }

 private:
  struct Pool {
    double capacity = 0;
    double demand = 0;  ///< if every user ran as fast as it would alone
    std::vector<User> users = {};
    // While solving.
    std::uint64_t visit = 0;
    double left = 0;
    double rising = 0;  ///< the shares of the users that are not yet fixed

    bool is_contended() const { return users.size() > 1 && demand > capacity * (1 + 1e-9); }
  };
  struct Member {
    std::span<const Use> uses;
    std::vector<std::uint32_t> places;  ///< among each resource's users
    double alone = 0;
    std::optional<Resource> bottleneck_alone;
    double rate = 0;
    std::optional<Resource> bottleneck;
    std::uint64_t visit = 0;
    bool is_fixed = false;
  };

  void gather_affected();
  void fix(Id id, double rate, std::optional<Resource> bottleneck);

  std::vector<Pool> pools_;
  std::vector<Member> members_;
  std::vector<Resource> changed_;
  std::uint64_t visit_ = 0;
  std::vector<Id> affected_;
  std::vector<Resource> contended_;
};

}  // namespace weft
