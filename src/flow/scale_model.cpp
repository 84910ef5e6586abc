#include "flow/scale_model.hpp"

#include <algorithm>

#include "workload/nccl/procedure.hpp"

namespace weft {
namespace {

/// A control needs some dozens of round trips to act at all, and milliseconds to settle.
constexpr Time kShortest = 150_us;
constexpr Time kAmple = 2_ms;
/// A collective's pipelines depend on the size of its messages.
constexpr Bytes kLeastForEachRank = 128_KiB;
/// Pauses reach a bystander only once the buffers on the way have filled, and those do not shrink.
constexpr Time kFillingBuffers = 4_ms;
/// An activity that lasts so many times longer than the centre only gets in its way.
constexpr std::int64_t kOutlasts = 4;

}  // namespace

ScaleModel::ScaleModel(const std::deque<Moving>& all, const MaxMin& solver, MaxMin::Id centre,
                       Time now, double packets)
    : all_(all), now_(now), length_(all[centre].remaining(now)), room_(packets) {
  gather(solver, centre);
}

void ScaleModel::gather(const MaxMin& solver, MaxMin::Id centre) {
  const auto take_users = [&](Resource resource) {
    return std::ranges::all_of(solver.users(resource), [this](const MaxMin::User& user) {
      return take(user.id, kShortest);
    });
  };
  if (!take(centre, kShortest)) return;
  if (all_[centre].bottleneck && !take_users(*all_[centre].bottleneck)) return;
  std::set<Resource> seen;
  std::size_t next = 0;
  // Switches that place flows by chance see them all, so none is unrelated.
  const Time least = all_[centre].footprint->is_by_chance ? kShortest : kAmple;
  for (MaxMin::Id other = 0; other < all_.size(); ++other) {
    while (next < in_order_.size()) {
      for (const Use& use : all_[in_order_[next++]].footprint->uses) {
        if (seen.insert(use.resource).second && !take_users(use.resource)) return;
      }
    }
    if (all_[other].regime == all_[centre].regime && !take(other, least)) return;
  }
}

bool ScaleModel::take(MaxMin::Id id, Time least) {
  const Moving& moving = all_[id];
  if (moving.regime == nullptr || moving.rate == 0 || taken_.contains(id)) return true;
  const Time lead = std::min(now_ - moving.began, length_);
  const double share_each_picosecond = moving.rate / moving.footprint->volume;
  const double part = moving.left_before(now_, lead);
  Piece piece = moving.activity->piece(part);
  const bool outlasts = moving.remaining(now_) / kOutlasts > length_;
  const double during = outlasts ? (lead + length_ * 2) / (lead + moving.remaining(now_)) : 1;
  const double packets = packets_ + piece.packets * during;
  Time warm_up;
  double room = room_;
  const bool has_bystander =
      !groups_.empty() && groups_[0]->regime->first.exposure == Regime::Exposure::bystander;
  if (has_bystander && moving.is_congested && piece.procedure == nullptr) {
    warm_up = std::min(lead, kFillingBuffers);
    room -= piece.packets / part * share_each_picosecond * warm_up.real();
  }
  if (const double shrunk = room / packets; shrunk < 1) {
    const Piece& centre = members_.empty() ? piece : members_[0].piece;
    if (length_.scaled(shrunk) < least) return false;
    if (centre.procedure != nullptr) {
      const CollectiveSpec& spec = centre.procedure->spec();
      if (spec.size.scaled(centre.procedure->part(centre.share * shrunk).of_data) / spec.ranks <
          kLeastForEachRank) {
        return false;
      }
    }
  }
  if (!outlasts) piece.group = group_of(moving);
  packets_ = packets;
  room_ = room;
  taken_.insert(id);
  in_order_.push_back(id);
  members_.push_back({piece, lead, warm_up, share_each_picosecond * warm_up.real() / part});
  return true;
}

std::optional<std::uint32_t> ScaleModel::group_of(const Moving& moving) {
  const auto known = std::ranges::find(groups_, moving.regime, &Moving::regime);
  const auto group = static_cast<std::uint32_t>(known - groups_.begin());
  if (known == groups_.end()) groups_.push_back(&moving);
  return group;
}

std::vector<Piece> ScaleModel::pieces() const {
  const auto earlier_by = [this](const Member& member) {
    return member.lead.scaled(scale()) + member.warm_up;
  };
  const Time longest = earlier_by(std::ranges::max(members_, {}, earlier_by));
  std::vector<Piece> pieces;
  for (const Member& member : members_) {
    pieces.push_back(member.piece.scaled(scale() + member.warming_share));
    pieces.back().start = now_ + longest - earlier_by(member);
  }
  std::ranges::stable_sort(pieces, {}, &Piece::start);
  return pieces;
}

}  // namespace weft
