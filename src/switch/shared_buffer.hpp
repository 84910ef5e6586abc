#pragma once

#include <memory>
#include <span>
#include <vector>

#include "link/port.hpp"
#include "switch/config.hpp"

namespace weft {

/// Accounts for the bytes that wait in one switch, and decides on drops and pauses.
///
/// A lossy lane is limited by its egress queue. A lossless one is limited by ingress port: past
/// its limit the port is paused, and what is still on its way goes into headroom.
class SharedBuffer {
 public:
  struct Admission {
    bool admitted = false;
    bool pause = false;  ///< the ingress port and lane must be paused now
  };

  SharedBuffer(const SwitchConfig& config, std::span<const ClassConfig* const> lanes,
               std::span<const PortSetup> ports, Bytes largest_frame);

  BufferPolicy& policy() { return *policy_; }
  bool lossless(Lane lane) const { return lanes_[lane]->lossless; }

  Admission admit(const Packet& packet, PortId egress, Bytes egress_queue, SwitchView& view) {
    if (!lossless(packet.lane)) {
      const bool fits =
          packet.size() <= free_ &&
          egress_queue + packet.size() <= limit(egress, packet.lane, packet.size(), view);
      if (fits) free_ -= packet.size();
      return {.admitted = fits};
    }
    Account& account = account_of(packet);
    if (packet.size() > free_ ||
        account.shared + packet.size() > pause_threshold(packet, packet.size(), view)) {
      return admit_to_headroom(account, packet.size());
    }
    account.shared += packet.size();
    free_ -= packet.size();
    return {.admitted = true};
  }

  /// True when the packet's ingress port and lane may resume.
  bool release(const Packet& packet, SwitchView& view) {
    if (lossless(packet.lane)) {
      Account& account = account_of(packet);
      if (account.paused) return release_paused(account, packet, view);
      account.shared -= packet.size();
    }
    free_ += packet.size();
    return false;
  }

  /// In the pool and in headroom.
  Bytes held() const;
  /// Whether some port is paused although nothing that came through it is left to resume it.
  bool has_idle_pause() const;

 private:
  struct Account {
    Bytes shared;
    Bytes headroom;
    Bytes headroom_limit;
    bool paused = false;
  };

  Account& account_of(const Packet& packet) {
    return accounts_[packet.port * lane_count_ + packet.lane];
  }
  Bytes limit(PortId port, Lane lane, Bytes arriving, SwitchView& view) {
    return policy_->limit(
        {port, lane, lanes_[lane]->lossless, lanes_[lane]->alpha, arriving, pool_, free_}, view);
  }
  Bytes pause_threshold(const Packet& packet, Bytes arriving, SwitchView& view) {
    return fixed_ ? fixed_->xoff : limit(packet.port, packet.lane, arriving, view);
  }
  static Admission admit_to_headroom(Account& account, Bytes size);
  bool release_paused(Account& account, const Packet& packet, SwitchView& view);

  Bytes pool_;
  Bytes free_;
  Bytes resume_gap_;
  std::optional<PauseThresholds> fixed_;
  std::size_t lane_count_;
  std::array<const ClassConfig*, kPriorities> lanes_{};
  std::vector<Account> accounts_;
  std::unique_ptr<BufferPolicy> policy_;
};

}  // namespace weft
