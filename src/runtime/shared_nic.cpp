#include "runtime/shared_nic.hpp"

#include "runtime/host.hpp"

namespace weft {

std::uint32_t SharedNic::connect(const ConnectionId& id, int priority) {
  connections_.push_back({id, priority});
  return static_cast<std::uint32_t>(connections_.size() - 1);
}

void SharedNic::post(std::uint32_t connection, Bytes size, std::vector<std::byte> payload) {
  Connection& own = connections_[connection];
  own.sizes.push_back(size);
  pass(host_.servers().nic_of(host_.id()),
       {own.id.job,
        host_.id(),
        {own.id.dst, own.id.stream, size, std::move(payload), connection, own.priority},
        NvlinkMessage::Kind::to_nic});
}

void SharedNic::on_sent(std::uint32_t nic_connection) {
  const User user = users_[nic_connection];
  const Bytes resent(host_.endpoint().progress(nic_connection).retransmits);
  pass(user.gpu, {0,
                  host_.id(),
                  {user.gpu, 0, resent, {}, user.connection},
                  NvlinkMessage::Kind::sent_by_nic});
}

void SharedNic::on_received(const ConnectionId& nic_id, std::vector<std::byte> payload) {
  const ConnectionId id = between_gpus(nic_id, host_.servers());
  pass(id.dst, {id.job,
                id.src,
                {id.dst, id.stream, 0_B, std::move(payload)},
                NvlinkMessage::Kind::from_nic});
}

void SharedNic::pass(HostId gpu, NvlinkMessage parcel) {
  if (gpu == host_.id()) return take(std::move(parcel));
  host_.nvlink().send(host_.endpoint(), host_.servers(), host_.id(), gpu, std::move(parcel));
}

void SharedNic::take(NvlinkMessage parcel) {
  Send& message = parcel.message;
  if (parcel.kind == NvlinkMessage::Kind::to_nic) return send(std::move(parcel));
  if (parcel.kind == NvlinkMessage::Kind::from_nic) {
    return host_.rank_in(parcel.job)
        .on_part_received({parcel.from, message.to, parcel.job, message.stream},
                          std::move(message.payload));
  }
  Connection& own = connections_[message.token];
  own.progress = {own.progress.messages_done + 1, own.progress.bytes_sent + own.sizes.pop_front(),
                  message.size.count()};
  host_.finish_message(message.token);
}

void SharedNic::send(NvlinkMessage parcel) {
  Send& message = parcel.message;
  const auto [entry, is_new] =
      nic_connections_.try_emplace(pair_key(parcel.from, message.token), users_.size());
  if (is_new) {
    users_.push_back({parcel.from, message.token});
    host_.endpoint().connect(
        between_nics({parcel.from, message.to, parcel.job, message.stream}, host_.servers()),
        *message.priority);
  }
  host_.endpoint().post(entry->second, message.size, std::move(message.payload));
}

}  // namespace weft
