#include "switch/shared_buffer.hpp"

#include <algorithm>

namespace weft {

SharedBuffer::SharedBuffer(const SwitchConfig& config, std::span<const ClassConfig* const> lanes,
                           std::span<const PortSetup> ports, Bytes largest_frame)
    : pool_(config.pool),
      free_(config.pool),
      resume_gap_(largest_frame * 2),
      fixed_(config.fixed_pause),
      lane_count_(lanes.size()),
      policy_(config.buffering.make()) {
  if (fixed_ && fixed_->xon) resume_gap_ = fixed_->xoff - *fixed_->xon;
  std::ranges::copy(lanes, lanes_.begin());
  accounts_.reserve(ports.size() * lanes.size());
  for (const PortSetup& port : ports) {
    for (const ClassConfig* lane : lanes) {
      accounts_.emplace_back().headroom_limit =
          lane->headroom.value_or(pfc_headroom(port, largest_frame));
    }
  }
}

SharedBuffer::Admission SharedBuffer::admit_to_headroom(Account& account, Bytes size) {
  const bool fits = account.headroom + size <= account.headroom_limit;
  if (fits) account.headroom += size;
  // Only a departure lifts a pause, so a port with nothing here must not be paused.
  const bool pause = !account.paused && account.shared + account.headroom > 0_B;
  account.paused = account.paused || pause;
  return {fits, pause};
}

bool SharedBuffer::release_paused(Account& account, const Packet& packet, SwitchView& view) {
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
