#include "packet/frames/mrc_headers.hpp"

#include <algorithm>

#include "packet/frames/layout.hpp"

namespace weft {
namespace {

/// A probe's time of sending, which also serves as its identifier.
std::int64_t timestamp(const Packet& packet) { return packet.sent_at.count() / (128_ns).count(); }

/// Data packets have no timestamp header, so only a probe's time can be reflected.
std::int64_t reflected_timestamp(const Packet& reply) {
  return reply.has(Packet::kEmpty) ? timestamp(reply) : 0;
}

/// Both ends give the queue pair the same number.
void write_queue_pairs(OctetWriter& out, const Packet& packet) {
  out.put<2>(layout::kFirstQueuePair + packet.connection);
  out.put<2>(layout::kFirstQueuePair + packet.connection);
}

/// The flow label and source port of the request, whose entropy is the reply's inverted.
void reflect_entropy(OctetWriter& out, const Packet& reply) {
  out.put<2>(layout::flow_label(~reply.entropy));
  out.put<2>(layout::source_port(~reply.entropy));
}

}  // namespace

void write_sack_header(OctetWriter& out, const Packet& reply, const SackCounts& counts) {
  constexpr unsigned kSkipOnce = 1U << 5;
  constexpr unsigned kProbeResponse = 1U << 1;
  constexpr std::int64_t kMostOutOfOrder = 0x7fff;
  const bool answers_probe = reply.has(Packet::kEmpty);
  const std::uint32_t cumulative = reply.psn - 1;
  out.put<2>((reply.has(Packet::kMarked) ? kSkipOnce : 0) | (answers_probe ? kProbeResponse : 0));
  out.put<2>(answers_probe ? static_cast<std::uint32_t>(timestamp(reply))
                           : static_cast<std::uint32_t>(counts.trigger) - cumulative);
  reflect_entropy(out, reply);
  write_queue_pairs(out, reply);
  out.zeros(1);
  out.put<3>(cumulative);
  out.zeros(2);  // the CC type is NSCC's, and the PSN range is not dynamic
  out.put<2>(reply.sack().offset + 1);
  out.put<8>(reply.sack().bits);

  out.put<2>(reflected_timestamp(reply));
  out.put<2>(std::min(counts.out_of_order, kMostOutOfOrder));
  out.zeros(1);  // no penalty
  out.put<3>(divide_up(counts.received.count(), std::int64_t{256}));
}

void write_nack_header(OctetWriter& out, const Packet& reply) {
  constexpr unsigned kTrimmedOnTheWay = 1;
  constexpr unsigned kTrimmedAtLastHop = 2;
  constexpr unsigned kTimestampType = 2;
  out.zeros(2);
  out.put<1>(reply.has(Packet::kLastHop) ? kTrimmedAtLastHop : kTrimmedOnTheWay);
  out.zeros(1);
  reflect_entropy(out, reply);
  write_queue_pairs(out, reply);
  out.zeros(1);
  out.put<3>(reply.psn);
  out.put<1>(kTimestampType << 4);
  out.zeros(1);
  out.put<2>(reflected_timestamp(reply));
}

void write_probe_header(OctetWriter& out, const Packet& probe) {
  constexpr unsigned kCarriesTimestamp = 1;
  out.zeros(4);
  out.put<2>(timestamp(probe));
  out.zeros(2);
  write_queue_pairs(out, probe);
  out.put<2>(timestamp(probe));
  out.put<2>(kCarriesTimestamp);
}

std::uint32_t read_sack_header(OctetReader& in, Packet& reply) {
  in.take(13);
  const std::uint32_t cumulative = in.get<3>();
  in.take(2);
  reply.set_sack({in.get<2>() - 1, in.get<8, std::uint64_t>()});
  return cumulative;
}

}  // namespace weft
