// Keeps a scoreboard from SACKs, and resends only what it takes for lost: a packet that was
// trimmed, that a packet sent well after it has overtaken (as RACK does), or that timed out.
#pragma once

#include <queue>
#include <vector>

#include "core/fifo.hpp"
#include "wire/transport.hpp"

namespace weft {

class SelectiveSender : public Sender {
 public:
  void on_send(Time now, Packet& packet) override;
  void on_reply(Time now, const Packet& reply, Settlement& settlement) override;
  bool on_timeout(Time now, Settlement& settlement) override;

 protected:
  /// `span` is how many packets from the first gap on the receiver can track.
  SelectiveSender(const RetryPolicy& policy, std::int64_t span);

  /// How much later than a packet another must have left, to prove its loss by arriving.
  virtual Time reordering_allowance() const = 0;
  /// The timeout after so many in a row.
  virtual Time timeout(std::int64_t earlier) const = 0;

  /// Gives up the newest packet that is out, without counting a timeout. False if there is none.
  bool lose_newest(Time now, Settlement& settlement);
  void lose_all(Settlement& settlement);
  /// True if it reports a packet for the first time, which restarts the timer.
  bool take_sack(Time now, const Packet& reply, Settlement& settlement);
  /// True if the packet that it names was still out.
  bool take_nack(const Packet& reply, Settlement& settlement);
  bool has_resend() const { return next_ < first_unsent_; }

  std::int64_t timeouts_in_a_row_ = 0;

 private:
  enum class State : std::uint8_t { out, lost, arrived };
  struct Record {
    Transmission transmission;
    State state = State::out;
  };
  struct Departure {
    Psn psn = 0;
    Time at;
  };
  struct Bitmap {
    Psn first = 0;
    std::uint64_t bits = 0;
  };

  std::uint64_t news_in(const Bitmap& reported);
  Record& record(Psn psn) { return records_[static_cast<std::size_t>(psn - acknowledged_)]; }
  bool is_out(const Departure& departure);
  bool mark_arrived(Psn psn, Settlement& settlement);
  void mark_lost(Psn psn, Loss how, Settlement& settlement);
  void lose_sent_before(Time time, Loss how, Settlement& settlement);
  void choose_next();
  void choose_resend();

  std::int64_t span_;
  Psn first_unsent_ = 0;
  Fifo<Record> records_;        // from `acknowledged_` up to `first_unsent_`
  Fifo<Departure> departures_;  // in the order sent, starting with one that is out
  std::priority_queue<Psn, std::vector<Psn>, std::greater<>> to_resend_;
  Bitmap last_reported_;
  Time last_request_;
};

}  // namespace weft
