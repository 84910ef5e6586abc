// MRC's requestor: its timer, its retry counter, and how long it lets a packet be overtaken.
#pragma once

#include <optional>

#include "packet/nic/transport/selective_sender.hpp"

namespace weft {

struct MrcSettings {
  bool follows_htsim = false;
  std::optional<std::int64_t> psn_window;  ///< these two follow the path where absent
  std::optional<double> loss_rtts;
  bool detects_loss_early = true;
  std::int64_t linear_retries = 0;
};

/// A timeout that the user has set resends all that is out. An automatic one sends reliability
/// probes instead. They queue with the data, so their replies tell a loss from a long wait.
class MrcSender final : public SelectiveSender {
 public:
  MrcSender(const RetryPolicy& policy, const RoundTrip& trip, const MrcSettings& settings);

  void on_reply(Time now, const Packet& reply, Settlement& settlement) override;
  bool on_timeout(Time now, Settlement& settlement) override;
  bool deadline_is_timeout() const override { return !probes_early() && !stall_.is_spent; }
  std::int64_t retries_spent() const override;

 private:
  /// What the path and the settings come to.
  struct Terms {
    Time timeout;
    Time allowance;
    std::int64_t span = 0;
  };
  enum class Stage : std::uint8_t { sending, probing_early, timed_out };
  /// Since the last progress.
  struct Stall {
    Time since;
    Time last_retry;
    std::int32_t retries = 0;
    Stage stage = Stage::sending;
    bool is_spent = false;
  };

  static Terms terms_of(const RetryPolicy& policy, const RoundTrip& trip,
                        const MrcSettings& settings);
  MrcSender(const RetryPolicy& policy, Time base_rtt, const MrcSettings& settings,
            const Terms& terms);

  Time reordering_allowance() const override;
  Time timeout(std::int64_t earlier) const override;

  bool probes_early() const { return may_probe_early_ && stall_.stage == Stage::sending; }
  void count_retry(Time now);
  void prepare_resend(Time now, bool is_retry, Settlement& settlement);

  Time base_rtt_;
  Time least_allowance_;
  Time longest_delay_;  // of recent replies, beyond the base RTT
  Stall stall_;
  std::int32_t linear_retries_;
  bool allowance_follows_delay_;
  bool may_probe_early_;
};

}  // namespace weft
