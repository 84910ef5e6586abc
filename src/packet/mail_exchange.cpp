#include "packet/mail_exchange.hpp"

#include "core/archive.hpp"

namespace weft {

template <class Archive>
void serialize(Archive& archive, Outbox<Packet, Extension>& outbox) {
  archive(outbox.messages, outbox.nodes, outbox.extensions);
}

void swap_mail(Processes& processes, PacketEngine& engine, std::vector<Notice>& notices,
               bool& interrupted) {
  Window next = engine.next_window();
  std::vector<std::string> mail(processes.count());
  for (unsigned rank = 0; rank < mail.size(); ++rank) {
    if (rank == processes.rank()) continue;
    mail[rank] = to_bytes(next, interrupted, notices, engine.take_mail(rank));
  }
  for (std::string& bytes : processes.exchange(std::move(mail))) {
    if (bytes.empty()) continue;
    Window their_next = kNoWindow;
    bool theirs_is_interrupted = false;
    std::vector<Notice> their_notices;
    PacketEngine::Mail packets;
    from_bytes(std::move(bytes), their_next, theirs_is_interrupted, their_notices, packets);
    interrupted = interrupted || theirs_is_interrupted;
    next = std::min(next, their_next);
    std::ranges::move(their_notices, std::back_inserter(notices));
    engine.deliver(packets);
  }
  engine.expect_work_in(next);
}

}  // namespace weft
