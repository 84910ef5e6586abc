// Accounts for the bytes that wait in one switch, and decides on drops and pauses.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "packet/engine/prefetch.hpp"
#include "packet/link/port.hpp"
#include "packet/switch/algorithm_slots.hpp"
#include "scenario/switch_config.hpp"
#include "wire/buffer_policy.hpp"

namespace weft {

/// A lossy lane is limited by its egress queue. A lossless one is limited by ingress port: past
/// its limit the port is paused, and what is still on its way goes into headroom.
class SharedBuffer {
 public:
  struct Admission {
    bool admitted = false;
    bool pause = false;  ///< the ingress port and lane must be paused now
  };

  SharedBuffer(const SwitchConfig& config, std::span<const ClassConfig* const> lanes,
               std::span<const PortSetup> ports, Bytes largest_frame, AlgorithmSlots& slots);

  BufferPolicy& policy() { return *policy_; }
  bool lossless(Lane lane) const { return lanes_[lane].lossless; }

  /// Admits the packet if that takes no call, no pause and no drop, as it nearly always does.
  /// `egress_queue` includes the packet, and `lane` is its own.
  bool admit_quickly(const Packet& packet, Lane lane, Bytes egress_queue) {
    const LaneRule& rule = lanes_[lane];
    const Bytes size = packet.size();
    const Bytes free = free_;
    const auto fits = [&](Bytes held) {
      return held.count() <= free.count() >> rule.safe_shift && held <= rule.safe_limit;
    };
    if (rule.lossless) {
      Account& account = account_of(packet.port, lane);
      if (!fits(account.shared + size)) {
        [[unlikely]] return false;
      }
      account.shared += size;
    } else if (!fits(egress_queue)) {
      [[unlikely]] return false;
    }
    free_ = free - size;
    return true;
  }
  Admission admit(const Packet& packet, PortId egress, Bytes egress_queue, SwitchView& view);

  /// True when the packet's ingress port and lane may resume.
  bool release(const Packet& packet, Lane lane, SwitchView& view) {
    if (lossless(lane)) {
      Account& account = account_of(packet.port, lane);
      if (account.paused) [[unlikely]] {
        return release_paused(account, packet, view);
      }
      account.shared -= packet.size();
    }
    free_ += packet.size();
    return false;
  }

  void prefetch() const {
    if (lanes_[0].lossless || accounts_.size() > port_count_) prefetch_all(accounts_);
  }

  /// In the pool and in headroom.
  Bytes held() const;
  /// Whether some port is paused although nothing that came through it is left to resume it.
  bool has_idle_pause() const;

 private:
  struct LaneRule {
    bool lossless = false;
    /// A queue may surely hold the free bytes, shifted down by this, up to `safe_limit`.
    std::uint8_t safe_shift = 0;
    Bytes safe_limit;
  };
  struct Account {
    Bytes shared;
    Bytes headroom;
    Bytes headroom_limit;
    bool paused = false;
  };

  Account& account_of(PortId port, Lane lane) { return accounts_[lane * port_count_ + port]; }
  Bytes limit(PortId port, Lane lane, Bytes arriving, SwitchView& view);
  Bytes pause_threshold(const Packet& packet, Bytes arriving, SwitchView& view) {
    return fixed_ ? fixed_->xoff : limit(packet.port, packet.lane, arriving, view);
  }
  static Admission admit_to_headroom(Account& account, Bytes size);
  bool release_paused(Account& account, const Packet& packet, SwitchView& view);

  Bytes free_;
  std::size_t port_count_;
  std::vector<Account> accounts_;
  std::array<LaneRule, kPriorities> lanes_{};
  std::array<double, kPriorities> alphas_{};
  Bytes pool_;
  Bytes resume_gap_;
  std::optional<PauseThresholds> fixed_;
  AlgorithmSlots& slots_;
  std::unique_ptr<BufferPolicy> policy_;
};

}  // namespace weft
