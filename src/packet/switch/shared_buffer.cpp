#include "packet/switch/shared_buffer.hpp"

#include <algorithm>
#include <cmath>

#include "packet/switch/buffer/thresholds.hpp"

namespace weft {

SharedBuffer::SharedBuffer(const SwitchConfig& config, std::span<const ClassConfig* const> lanes,
                           std::span<const PortSetup> ports, Bytes largest_frame,
                           AlgorithmSlots& slots)
    : free_(config.pool),
      port_count_(ports.size()),
      pool_(config.pool),
      resume_gap_(largest_frame * 2),
      fixed_(config.fixed_pause),
      slots_(slots),
      policy_(config.buffering.make()) {
  if (fixed_ && fixed_->xon) resume_gap_ = fixed_->xoff - *fixed_->xon;
  const bool is_dynamic = dynamic_cast<const DynamicThreshold*>(policy_.get()) != nullptr;
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    LaneRule& rule = lanes_.at(lane);
    rule.lossless = lanes[lane]->lossless;
    alphas_.at(lane) = lanes[lane]->alpha;
    if (rule.lossless && fixed_) {
      rule.safe_limit = fixed_->xoff;
    } else if (is_dynamic) {
      rule.safe_shift =
          static_cast<std::uint8_t>(std::clamp(-std::ilogb(lanes[lane]->alpha), 0, 63));
      rule.safe_limit = Bytes::max();
    }
  }
  accounts_.reserve(ports.size() * lanes.size());
  for (const ClassConfig* lane : lanes) {
    for (const PortSetup& port : ports) {
      accounts_.emplace_back().headroom_limit = lane->headroom.value_or(pfc_headroom(
          port.terms->rate, port.terms->delay, port.terms->pipeline_in, largest_frame));
    }
  }
}

Bytes SharedBuffer::limit(PortId port, Lane lane, Bytes arriving, SwitchView& view) {
  slots_.enter(AlgorithmSlots::kBuffer);
  return policy_->limit({port, lane, lossless(lane), alphas_[lane], arriving, pool_, free_}, view);
}

[[gnu::noinline]] SharedBuffer::Admission SharedBuffer::admit(const Packet& packet, PortId egress,
                                                              Bytes egress_queue,
                                                              SwitchView& view) {
  if (!lossless(packet.lane)) {
    const bool fits = packet.size() <= free_ && egress_queue + packet.size() <=
                                                    limit(egress, packet.lane, packet.size(), view);
    if (fits) free_ -= packet.size();
    return {.admitted = fits};
  }
  Account& account = account_of(packet.port, packet.lane);
  if (packet.size() > free_ ||
      account.shared + packet.size() > pause_threshold(packet, packet.size(), view)) {
    return admit_to_headroom(account, packet.size());
  }
  account.shared += packet.size();
  free_ -= packet.size();
  return {.admitted = true};
}

SharedBuffer::Admission SharedBuffer::admit_to_headroom(Account& account, Bytes size) {
  const bool fits = account.headroom + size <= account.headroom_limit;
  if (fits) account.headroom += size;
  // Only a departure lifts a pause, so a port with nothing here must not be paused.
  const bool pause = !account.paused && account.shared + account.headroom > 0_B;
  account.paused = account.paused || pause;
  return {fits, pause};
}

[[gnu::noinline]] bool SharedBuffer::release_paused(Account& account, const Packet& packet,
                                                    SwitchView& view) {
  const Bytes from_headroom = std::min(account.headroom, packet.size());
  account.headroom -= from_headroom;
  account.shared -= packet.size() - from_headroom;
  free_ += packet.size() - from_headroom;
  account.paused =
      account.headroom > 0_B ||
      (account.shared > 0_B && account.shared + resume_gap_ > pause_threshold(packet, 0_B, view));
  return !account.paused;
}

Bytes SharedBuffer::held() const {
  Bytes held = pool_ - free_;
  for (const Account& account : accounts_) held += account.headroom;
  return held;
}

bool SharedBuffer::has_idle_pause() const {
  return std::ranges::any_of(accounts_, [](const Account& account) {
    return account.paused && account.shared + account.headroom == 0_B;
  });
}

}  // namespace weft
