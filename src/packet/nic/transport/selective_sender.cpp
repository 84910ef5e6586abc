#include "packet/nic/transport/selective_sender.hpp"

#include <bit>

#include "packet/nic/transport/sack.hpp"

namespace weft {

SelectiveSender::SelectiveSender(const RetryPolicy& policy, std::int64_t span)
    : Sender(policy), span_(span) {
  limit_ = span;
}

void SelectiveSender::on_send(Time now, Packet& packet) {
  const Record sent{{now, packet.entropy, packet.wire_bytes, packet.path}};
  if (next_ == first_unsent_) [[likely]] {
    records_.push_back(sent);
    ++first_unsent_;
  } else {
    record(next_) = sent;
  }
  departures_.push_back({next_, now});
  if (packet.has(Packet::kResent) || next_ + 1 == limit_) packet.set(Packet::kAckRequest);
  if (packet.has(Packet::kAckRequest)) {
    last_request_ = now;
    if (deadline_ == kNever) deadline_ = now + timeout(timeouts_in_a_row_);
  }
  choose_next();
}

void SelectiveSender::on_reply(Time now, const Packet& reply, Settlement& settlement) {
  take_sack(now, reply, settlement);
}

bool SelectiveSender::take_sack(Time now, const Packet& reply, Settlement& settlement) {
  const Psn named = unwrap(reply.psn, acknowledged_);
  bool progress = false;
  for (; acknowledged_ < named; ++acknowledged_) {
    progress |= mark_arrived(acknowledged_, settlement);
    records_.pop_front();
  }
  const Packet::Sack sack = read_sack(reply);
  const Bitmap reported{named + sack.offset, sack.bits};
  for (std::uint64_t bits = news_in(reported); bits != 0; bits &= bits - 1) {
    const Psn psn = reported.first + std::countr_zero(bits);
    if (psn >= acknowledged_) progress |= mark_arrived(psn, settlement);
  }
  limit_ = acknowledged_ + span_;
  lose_sent_before(reply.sent_at - reordering_allowance(), Loss::gap, settlement);
  if (progress) {
    timeouts_in_a_row_ = 0;
    // The timer runs only while an ACK is owed, or a slowly paced sender would time out.
    const bool is_owed = !departures_.empty() && departures_.front().at <= last_request_;
    deadline_ = is_owed ? now + timeout(0) : kNever;
  }
  choose_next();
  return progress;
}

/// Trimmed headers overtake queues, so a NACK says nothing of other packets.
bool SelectiveSender::take_nack(const Packet& reply, Settlement& settlement) {
  const Psn named = unwrap(reply.psn, acknowledged_);
  if (!is_out({named, reply.sent_at})) return false;
  mark_lost(named, Loss::trimmed, settlement);
  choose_next();
  return true;
}

bool SelectiveSender::on_timeout(Time now, Settlement& settlement) {
  lose_all(settlement);
  deadline_ = now + timeout(++timeouts_in_a_row_);
  return timeouts_in_a_row_ <= policy_.retries;
}

void SelectiveSender::lose_all(Settlement& settlement) {
  lose_sent_before(kNever, Loss::timeout, settlement);
  choose_next();
}

bool SelectiveSender::lose_newest(Time now, Settlement& settlement) {
  for (std::size_t index = departures_.size(); index-- > 0;) {
    if (!is_out(departures_[index])) continue;
    mark_lost(departures_[index].psn, Loss::gap, settlement);
    deadline_ = now + timeout(timeouts_in_a_row_);
    choose_next();
    return true;
  }
  return false;
}

/// Most of a SACK repeats the one before.
std::uint64_t SelectiveSender::news_in(const Bitmap& reported) {
  const Bitmap known = std::exchange(last_reported_, reported);
  const auto ahead = static_cast<std::uint64_t>(reported.first - known.first);
  return ahead < 64 ? reported.bits & ~(known.bits >> ahead) : reported.bits;
}

bool SelectiveSender::is_out(const Departure& departure) {
  if (departure.psn < acknowledged_) return false;
  const Record& latest = record(departure.psn);
  return latest.state == State::out && latest.transmission.sent_at == departure.at;
}

bool SelectiveSender::mark_arrived(Psn psn, Settlement& settlement) {
  Record& arrived = record(psn);
  if (arrived.state == State::out) settlement.on_delivered(arrived.transmission);
  return std::exchange(arrived.state, State::arrived) != State::arrived;
}

void SelectiveSender::mark_lost(Psn psn, Loss how, Settlement& settlement) {
  record(psn).state = State::lost;
  to_resend_.push(psn);
  settlement.on_lost(record(psn).transmission, how);
}

void SelectiveSender::lose_sent_before(Time time, Loss how, Settlement& settlement) {
  for (; !departures_.empty(); departures_.pop_front()) {
    if (!is_out(departures_.front())) continue;
    if (departures_.front().at >= time) return;
    mark_lost(departures_.front().psn, how, settlement);
  }
}

void SelectiveSender::choose_next() {
  next_ = first_unsent_;
  if (!to_resend_.empty()) choose_resend();
}

[[gnu::noinline]] void SelectiveSender::choose_resend() {
  while (!to_resend_.empty() &&
         (to_resend_.top() < acknowledged_ || record(to_resend_.top()).state != State::lost)) {
    to_resend_.pop();
  }
  if (!to_resend_.empty()) next_ = to_resend_.top();
}

}  // namespace weft
