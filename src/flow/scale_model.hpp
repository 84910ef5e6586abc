// A scale model of what moves around one activity, small enough to run as packets.
#pragma once

#include <deque>
#include <set>
#include <vector>

#include "flow/activities.hpp"

namespace weft {

/// All sizes and times shrink by one factor. Activities that were there before the centre start
/// earlier in the model too, so that their queues have built up.
class ScaleModel {
 public:
  /// It takes the activities that share links with the centre, the nearest first, and then the
  /// others.
  ScaleModel(const std::deque<Moving>& all, const MaxMin& solver, MaxMin::Id centre, Time now,
             double packets);

  /// If even the centre alone would have to shrink too far.
  bool empty() const { return members_.empty(); }
  double scale() const { return std::min(room_ / packets_, 1.0); }
  /// One for each group of the pieces. The centre's is the first.
  const std::vector<const Moving*>& groups() const { return groups_; }
  std::vector<Piece> pieces() const;

 private:
  struct Member {
    Piece piece;
    Time lead;  ///< how long before now it starts
    /// It starts earlier by this too, which does not shrink, and has that much more of the piece.
    Time warm_up;
    double warming_share = 0;
  };

  void gather(const MaxMin& solver, MaxMin::Id centre);
  /// False if the model would then be shorter than `least`.
  bool take(MaxMin::Id id, Time least);
  std::optional<std::uint32_t> group_of(const Moving& moving);

  const std::deque<Moving>& all_;
  Time now_;
  Time length_;
  double room_;
  double packets_ = 0;
  std::vector<Member> members_;
  std::set<MaxMin::Id> taken_;
  std::vector<MaxMin::Id> in_order_;
  std::vector<const Moving*> groups_;
};

}  // namespace weft
