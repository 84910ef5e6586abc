#include "host/server_rank.hpp"

#include <algorithm>

#include "host/host.hpp"

namespace weft {

/// What the plain rank takes for its program. On the fabric, a stream's number ends in the place
/// of the GPU that the message came from, which under PXN is not the NIC's.
class ServerRank::Interposer final : public Program {
 public:
  void begin(RankContext& rank) override { owner(rank).inner_->begin(rank); }
  void on_wake(RankContext& rank) override { owner(rank).release_due(); }
  void on_computed(RankContext& rank, std::uint32_t token) override {
    owner(rank).inner_->on_computed(rank, token);
  }
  void on_sent(RankContext& rank, std::uint32_t token) override {
    owner(rank).on_posted_sent(token);
  }
  void on_received(RankContext& rank, HostId from, std::uint32_t stream,
                   std::vector<std::byte> payload) override {
    const std::uint32_t gpus = owner(rank).plan().servers.gpus;
    owner(rank).inner_->on_received(rank, from - from % gpus + stream % gpus, stream / gpus,
                                    std::move(payload));
  }
  void on_release(RankContext& rank, std::uint32_t flow) override {
    owner(rank).inner_->on_release(rank, flow);
  }

 private:
  static ServerRank& owner(RankContext& rank) { return dynamic_cast<ServerRank&>(rank); }
};

ServerRank::ServerRank(Host& host, const JobPlan& plan, std::unique_ptr<Program> program)
    : JobRank(host, plan, std::make_unique<Interposer>()), inner_(std::move(program)) {}

bool ServerRank::is_neighbour(HostId other) const {
  return plan().servers.server_of(other) == plan().servers.server_of(host().id());
}

void ServerRank::send(Send message) {
  const Handover plain{{}, message.size, host().id()};
  hand_over(std::move(message), plain);
}

void ServerRank::hand_over(Send message, const Handover& how) {
  begin_task();
  Nvlink::Parcel parcel{job(), host().id(), std::move(message), false, how.on_wire, how.pace};
  if (how.delay == Time{}) return dispatch(std::move(parcel), how.nic);
  hold(now() + how.delay, {Held::Stage::dispatch, std::move(parcel), how.nic});
}

void ServerRank::hold(Time until, Held held) {
  held_.emplace(until, std::move(held));
  JobRank::wake_at(until);
}

void ServerRank::release_due() {
  while (!held_.empty() && held_.begin()->first <= now()) {
    Held held = std::move(held_.extract(held_.begin()).mapped());
    switch (held.stage) {
      case Held::Stage::wake:
        inner_->on_wake(*this);
        break;
      case Held::Stage::dispatch:
        dispatch(std::move(held.parcel), held.nic);
        break;
      case Held::Stage::arrive:
        arrive(std::move(held.parcel));
        break;
      case Held::Stage::post:
        post_parcel(std::move(held.parcel));
        break;
    }
  }
}

/// A message that a neighbour's NIC sends on is recorded there, so that its bytes count once.
void ServerRank::dispatch(Nvlink::Parcel parcel, HostId nic) {
  const HostId to = parcel.message.to;
  if (is_neighbour(to)) {
    open_message(nvlink_streams_[pair_key(to, parcel.message.stream)], parcel.message);
  } else if (nic == host().id()) {
    return feed_nic(std::move(parcel));
  }
  host().nvlink().send(now(), plan().servers, is_neighbour(to) ? to : nic, std::move(parcel));
}

void ServerRank::on_nvlink(Nvlink::Parcel parcel) {
  if (!parcel.is_receipt) {
    const Time arrives = parcel.arrives;
    return hold(arrives, {Held::Stage::arrive, std::move(parcel)});
  }
  if (parcel.message.stream != kRelayed) {
    close_message(nvlink_streams_[pair_key(parcel.from, parcel.message.stream)]);
  }
  finish_message(parcel.message.token);
}

void ServerRank::arrive(Nvlink::Parcel parcel) {
  Send& message = parcel.message;
  if (message.to != host().id()) return feed_nic(std::move(parcel));
  send_receipt(parcel.from, message.stream, message.token);
  inner_->on_received(*this, parcel.from, message.stream, std::move(message.payload));
}

/// The NIC sends each message at its full rate, so a slower pace shows as gaps between them.
void ServerRank::feed_nic(Nvlink::Parcel parcel) {
  if (parcel.pace == 1) return post_parcel(std::move(parcel));
  Time& fed_until = host().fed_until();
  const Time turn = std::max(now(), fed_until);
  fed_until = turn + wire_time(parcel.on_wire, host().nic_rate().scaled(parcel.pace)) + 1_ps;
  hold(turn, {Held::Stage::post, std::move(parcel)});
}

void ServerRank::post_parcel(Nvlink::Parcel parcel) {
  Send& message = parcel.message;
  const std::uint32_t gpus = plan().servers.gpus;
  origins_[next_ticket_] = {parcel.from, message.token};
  message.token = next_ticket_++;
  message.stream = message.stream * gpus + parcel.from % gpus;
  if (!message.payload.empty()) {
    message.payload.resize(static_cast<std::size_t>(parcel.on_wire.count()));
  }
  post(message, parcel.on_wire);
}

void ServerRank::on_posted_sent(std::uint32_t ticket) {
  const Origin origin = origins_.at(ticket);
  origins_.erase(ticket);
  if (origin.host == host().id()) return finish_message(origin.token);
  send_receipt(origin.host, kRelayed, origin.token);
}

void ServerRank::send_receipt(HostId peer, std::uint32_t stream, std::uint32_t token) {
  host().nvlink().send(now(), plan().servers, peer,
                       {job(), host().id(), {peer, stream, 0_B, {}, token}, true});
}

void ServerRank::finish_message(std::uint32_t token) {
  end_task();
  inner_->on_sent(*this, token);
}

}  // namespace weft
