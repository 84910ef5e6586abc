// One rank's messages on the network's connections, and the records of its flows.
#pragma once

#include <tsl/robin_map.h>

#include <unordered_map>

#include "core/fifo.hpp"
#include "runtime/network.hpp"

namespace weft {

class Host;
struct Job;

/// With several queue pairs, each message is split over all of them, as NCCL does with
/// NCCL_IB_SPLIT_DATA_ON_QPS, and is complete when every part is.
class Streams {
 public:
  Streams(Host& host, JobId id, const Job& job);

  /// Gives a message to the network, where it takes `on_wire` bytes.
  void post(Send& message, Bytes on_wire);
  /// Gives the message's token once all of its parts are acknowledged.
  std::optional<std::uint32_t> on_part_sent(std::uint32_t stream_index);
  /// True once all parts of a message have arrived. `payload` is then the whole.
  bool on_part_received(const ConnectionId& id, std::vector<std::byte>& payload);
  std::uint32_t stream_of(const ConnectionId& id) const { return id.stream / queue_pairs_; }

  /// These two keep the records of a message that takes NVLink instead.
  void open_local(const Send& message, Bytes on_wire);
  void close_local(HostId to, std::uint32_t stream) { close(local_[pair_key(to, stream)]); }

  /// A rank is occupied while it has a task: a computation, or a message that is not acknowledged.
  void begin_task();
  void end_task();
  Time occupied(Time end) const;

  /// Unfinished flows have the bytes that they have sent so far.
  void append_records(std::vector<FlowRecord>& records) const;

 private:
  struct Pending {
    std::uint32_t token = 0;
    std::uint32_t record = 0;
    Bytes size;
    Time posted;
  };
  struct Stream {
    std::uint32_t first_connection = 0;
    std::uint32_t record = 0;  ///< the latest
    std::int64_t messages_done = 0;
    Bytes bytes_done;
    std::int64_t retransmits_recorded = 0;
    Time busy_since;
    Fifo<Pending> pending;
  };
  /// For each queue pair of an incoming stream, the parts that wait for the others'.
  using Parts = std::vector<Fifo<std::vector<std::byte>>>;

  Stream& stream_for(const Send& message);
  ConnectionProgress progress_of(const Stream& stream) const;
  void open(Stream& stream, const Send& message);
  /// Gives the token of the stream's oldest message.
  std::uint32_t close(Stream& stream);

  Host& host_;
  JobId job_;
  bool by_connection_;
  int priority_;
  std::uint32_t queue_pairs_;
  std::int64_t tasks_ = 0;
  Time occupied_since_;
  Time occupied_;
  tsl::robin_map<std::uint64_t, std::uint32_t> stream_index_;
  std::vector<Stream> streams_;
  std::unordered_map<std::uint64_t, Stream> local_;
  std::unordered_map<std::uint64_t, Parts> incoming_;
  std::vector<FlowRecord> records_;
};

}  // namespace weft
