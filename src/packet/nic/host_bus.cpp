#include "packet/nic/host_bus.hpp"

#include <utility>

namespace weft {
namespace {

constexpr Bytes kPauseAbove = 256_KiB;
constexpr Bytes kResumeBelow = 192_KiB;
constexpr Bytes kLossyRoom = 512_KiB;

}  // namespace

void HostBus::impair(Time now, double feed, double intake) {
  feed_ = healthy_ * feed;
  if (std::exchange(intake_, healthy_ * intake) != healthy_ * intake) start_next(now);
}

bool HostBus::push(Time now, const Packet& packet) {
  Bytes& held = held_[packet.lane];
  const bool may_drop = (lossless_ >> packet.lane & 1U) == 0 && !packet.has(Packet::kCredited);
  if (may_drop && held + packet.size() > kLossyRoom) return false;
  held += packet.size();
  if (held > kPauseAbove) full_ |= 1U << packet.lane;
  packets_.push_back(packet);
  if (packets_.size() == 1) start_next(now);
  return true;
}

Packet HostBus::pop() {
  Packet packet = packets_.front();
  packets_.pop_front();
  packet.at = next_;
  held_[packet.lane] -= packet.size();
  if (held_[packet.lane] < kResumeBelow) full_ &= ~(1U << packet.lane);
  start_next(next_);
  return packet;
}

void HostBus::start_next(Time now) {
  next_ =
      packets_.empty() || intake_ == 0
          ? kNever
          : now + wire_time(packets_.front().size(), std::max(line_rate_.scaled(intake_), 1_Mbps));
}

}  // namespace weft
