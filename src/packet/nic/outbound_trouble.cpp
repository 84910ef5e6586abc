// What a connection keeps track of once it has timed out or resent.
#include <limits>

#include "packet/nic/outbound.hpp"

namespace weft {

[[gnu::noinline]] Outbound::Trouble& Outbound::trouble() {
  if (!trouble_) trouble_ = std::make_unique<Trouble>();
  return *trouble_;
}

Repair Outbound::repair(Repair::How how, Psn first, Psn last, Time at) const {
  const Packet& header = queue_pair_.header();
  return {header.src,
          header.connection,
          static_cast<std::uint32_t>(first),
          static_cast<std::uint32_t>(last),
          at,
          how,
          header.job};
}

/// Gives the reply to the transport, and notes what that has learnt.
[[gnu::noinline]] void Outbound::learn_in_trouble(Time now, const Packet& reply) {
  Sender& sender = queue_pair_.sender();
  const Psn before = sender.acknowledged();
  sender.on_reply(now, reply, *this);
  const bool asked_again = reply.has(Packet::kResent) || reply.has(Packet::kEmpty);
  if (asked_again && sender.acknowledged() > before && agreement().notes_repairs) {
    trouble().repairs.push_back(
        repair(Repair::How::acknowledged, before, sender.acknowledged() - 1, now));
  }
  if (trouble_ && trouble_->suspicion &&
      trouble_->suspicion->on_reply(now, reply.sent_at, sender.acknowledged())) {
    rebalance();
  }
  if (sender.doubt() == Sender::Doubt::probing && reply.sent_at >= trouble_->probed_at) {
    trouble_->answered |= 1U << reply.path;
    trouble_->longest_rtt = std::max(trouble_->longest_rtt, now - reply.sent_at);
    review_answers(now);
  }
}

void Outbound::probe_every_path(Time now, bool is_first) {
  if (is_first) {
    trouble_->probed_at = now;
    trouble_->answered = 0;
    trouble_->longest_rtt = {};
  }
  for (Path& path : paths_) path.probe_due = path.link_up;
}

void Outbound::review_answers(Time now) {
  Sender& sender = queue_pair_.sender();
  if (sender.doubt() == Sender::Doubt::probing && usable_ != 0 &&
      (usable_ & ~trouble_->answered) == 0) {
    sender.on_probes_answered(now, trouble_->longest_rtt);
  }
}

/// A transport that needs its order draws NAKs, and keeps to one route that probes take too.
[[gnu::noinline]] void Outbound::suspect_a_plane(Time now) {
  if (paths_.size() == 1 || !agreement().transport->takes_any_order) return;
  std::optional<PlaneSuspicion>& suspicion = trouble().suspicion;
  if (!suspicion) {
    suspicion.emplace(paths_.size(), agreement().planes.probes_to_fail, agreement().retry.timeout,
                      queue_pair_.sender().acknowledged());
  }
  if (suspicion->on_timeout(now)) rebalance();
}

void Outbound::note_reconnection(Time now) {
  if (!queue_pair_.has_work()) return;
  trouble().repairs.push_back(repair(Repair::How::reconnected, 0, 0, now));
}

void Outbound::append_repairs(std::vector<Repair>& repairs) const {
  if (!agreement().notes_repairs) return;
  if (trouble_) repairs.insert(repairs.end(), trouble_->repairs.begin(), trouble_->repairs.end());
  if (!queue_pair_.has_work() && !queue_pair_.has_failed()) return;
  repairs.push_back(repair(Repair::How::acknowledged, queue_pair_.sender().acknowledged(),
                           std::numeric_limits<std::uint32_t>::max(), kNever));
  if (is_cut_off()) repairs.push_back(repair(Repair::How::reconnected, 0, 0, kNever));
}

}  // namespace weft
