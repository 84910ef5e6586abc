#include "runtime/server_path.hpp"

#include "runtime/host.hpp"

namespace weft {

void ServerPath::hand_over(Send message, const Handover& how) {
  streams_.begin_task();
  NvlinkMessage parcel{rank_.job(), host_.id(),  std::move(message),
                       Kind::data,  how.on_wire, how.pace};
  if (how.delay == Time{}) return dispatch(std::move(parcel), how.nic);
  hold(host_.now() + how.delay, {Held::Stage::dispatch, std::move(parcel), how.nic});
}

void ServerPath::meet_peers(const Procedure& procedure, Rank place, Time alone,
                            std::uint32_t calls) {
  for (Rank peer = 0; peer < procedure.spec().ranks; ++peer) {
    if (peer == place) continue;
    const HostId to = procedure.layout().host(peer);
    NvlinkMessage ready;
    std::tie(ready.job, ready.from, ready.message.stream) =
        std::tuple(rank_.job(), host_.id(), kReady);
    ready.kind = Kind::receipt;
    ready.length = host_.now();
    send_over_nvlink(to, std::move(ready));
  }
  std::tie(gathering_.procedure, gathering_.place, gathering_.alone, gathering_.calls) =
      std::tuple(&procedure, place, alone, calls);
  count_ready(host_.now());
}

void ServerPath::count_ready(Time since) {
  gathering_.last_ready = std::max(gathering_.last_ready, since);
  ++gathering_.ready;
  if (gathering_.procedure == nullptr || gathering_.ready < gathering_.procedure->spec().ranks) {
    return;
  }
  moving_ = std::exchange(gathering_, {});
  rank_.on_collective_moving();
  hold(std::max(moving_.last_ready + moving_.alone * moving_.calls, host_.now()),
       {Held::Stage::carried});
}

void ServerPath::hold(Time until, Held held) {
  held_.emplace(until, std::move(held));
  host_.wake_at(until, rank_.job());
}

void ServerPath::release_due() {
  while (!held_.empty() && held_.begin()->first <= host_.now()) {
    Held held = std::move(held_.extract(held_.begin()).mapped());
    switch (held.stage) {
      case Held::Stage::wake:
        rank_.program().on_wake(rank_);
        break;
      case Held::Stage::dispatch:
        dispatch(std::move(held.parcel), held.nic);
        break;
      case Held::Stage::arrive:
        arrive(std::move(held.parcel));
        break;
      case Held::Stage::post:
        post(std::move(held.parcel));
        break;
      case Held::Stage::carried:
        rank_.on_collective_carried(*moving_.procedure, moving_.place, moving_.last_ready,
                                    moving_.alone, moving_.calls);
        break;
    }
  }
}

/// A message that a neighbour's NIC sends on is recorded there, so that its bytes count once.
void ServerPath::dispatch(NvlinkMessage parcel, HostId nic) {
  const HostId to = parcel.message.to;
  if (host_.servers().over_nvlink(host_.id(), to)) {
    streams_.open_local(parcel.message, parcel.on_wire);
    return send_over_nvlink(to, std::move(parcel));
  }
  if (nic == host_.id()) return feed_nic(std::move(parcel));
  send_over_nvlink(nic, std::move(parcel));
}

void ServerPath::on_nvlink(NvlinkMessage parcel) {
  if (parcel.kind == Kind::data) {
    const Time arrives = host_.nvlink().receive(host_.now(), parcel);
    return hold(arrives, {Held::Stage::arrive, std::move(parcel)});
  }
  if (parcel.message.stream == kReady) return count_ready(parcel.length);
  if (parcel.message.stream != kRelayed) streams_.close_local(parcel.from, parcel.message.stream);
  finish_message(parcel.message.token);
}

void ServerPath::arrive(NvlinkMessage parcel) {
  Send& message = parcel.message;
  if (message.to != host_.id()) return feed_nic(std::move(parcel));
  send_receipt(parcel.from, message.stream, message.token);
  rank_.program().on_received(rank_, parcel.from, message.stream, std::move(message.payload));
}

/// The NIC sends each message at its full rate, so a slower pace shows as gaps between them.
void ServerPath::feed_nic(NvlinkMessage parcel) {
  if (parcel.pace == 1) return post(std::move(parcel));
  const Time turn = host_.take_feeding_turn(parcel.on_wire, parcel.pace);
  hold(turn, {Held::Stage::post, std::move(parcel)});
}

void ServerPath::post(NvlinkMessage parcel) {
  Send& message = parcel.message;
  const std::uint32_t gpus = host_.servers().domain;
  origins_[next_ticket_] = {parcel.from, message.token};
  message.token = next_ticket_++;
  message.stream = message.stream * gpus + parcel.from % gpus;
  if (!message.payload.empty()) {
    message.payload.resize(static_cast<std::size_t>(parcel.on_wire.count()));
  }
  streams_.post(message, parcel.on_wire);
}

void ServerPath::on_sent(std::uint32_t ticket) {
  const Origin origin = origins_.at(ticket);
  origins_.erase(ticket);
  if (origin.host == host_.id()) return finish_message(origin.token);
  send_receipt(origin.host, kRelayed, origin.token);
}

void ServerPath::on_received(HostId nic, std::uint32_t stream, std::vector<std::byte> payload) {
  const std::uint32_t gpus = host_.servers().domain;
  rank_.program().on_received(rank_, nic - nic % gpus + stream % gpus, stream / gpus,
                              std::move(payload));
}

void ServerPath::send_over_nvlink(HostId peer, NvlinkMessage parcel) {
  host_.nvlink().send(host_.endpoint(), host_.servers(), host_.id(), peer, std::move(parcel));
}

void ServerPath::send_receipt(HostId peer, std::uint32_t stream, std::uint32_t token) {
  send_over_nvlink(peer, {rank_.job(), host_.id(), {peer, stream, 0_B, {}, token}, Kind::receipt});
}

void ServerPath::finish_message(std::uint32_t token) {
  streams_.end_task();
  rank_.program().on_sent(rank_, token);
}

}  // namespace weft
