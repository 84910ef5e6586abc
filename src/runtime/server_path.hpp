// The way of a rank's messages through its server: over NVLink to a neighbour, or to a NIC, which
// under PXN is a neighbour's. It holds back what NCCL would not hand over yet.
#pragma once

#include <map>

#include "runtime/streams.hpp"
#include "workload/nccl/procedure.hpp"

namespace weft {

class JobRank;

/// On the fabric, a stream's number ends in the place of the GPU that the message came from.
class ServerPath {
 public:
  ServerPath(Host& host, JobRank& rank, Streams& streams)
      : host_(host), rank_(rank), streams_(streams) {}

  void hand_over(Send message, const Handover& how);
  /// For a collective that has the server's NVLink to itself. The ranks only tell each other that
  /// they are ready, and this one ends `alone` after the last has.
  void meet_peers(const Procedure& procedure, Rank place, Time alone, std::uint32_t calls);
  /// The program's wake-ups take their turns with what is held.
  void wake_at(Time at) { hold(at, {}); }
  void release_due();

  void on_nvlink(NvlinkMessage parcel);
  /// Of a message that this host's NIC has sent.
  void on_sent(std::uint32_t ticket);
  void on_received(HostId nic, std::uint32_t stream, std::vector<std::byte> payload);

 private:
  using Kind = NvlinkMessage::Kind;

  /// The stream of a receipt for a message that was sent on by PXN.
  static constexpr std::uint32_t kRelayed = ~0U;
  /// The stream on which a rank says that it is ready.
  static constexpr std::uint32_t kReady = kRelayed - 1;

  struct Meeting {
    const Procedure* procedure = nullptr;  ///< once this rank is ready
    Rank place = 0;
    Time alone;
    std::uint32_t calls = 1;
    Rank ready = 0;
    Time last_ready;
  };

  /// What is done when its time comes.
  struct Held {
    enum class Stage : std::uint8_t { wake, dispatch, arrive, post, carried };

    Stage stage = Stage::wake;
    NvlinkMessage parcel = {};
    HostId nic = 0;
  };
  /// Who is told when a message that this NIC sends has arrived.
  struct Origin {
    HostId host = 0;
    std::uint32_t token = 0;
  };

  void count_ready(Time since);
  void hold(Time until, Held held);
  void dispatch(NvlinkMessage parcel, HostId nic);
  void arrive(NvlinkMessage parcel);
  void feed_nic(NvlinkMessage parcel);
  void post(NvlinkMessage parcel);
  void send_over_nvlink(HostId peer, NvlinkMessage parcel);
  void send_receipt(HostId peer, std::uint32_t stream, std::uint32_t token);
  void finish_message(std::uint32_t token);

  Host& host_;
  JobRank& rank_;
  Streams& streams_;
  std::multimap<Time, Held> held_;
  tsl::robin_map<std::uint32_t, Origin> origins_;
  std::uint32_t next_ticket_ = 0;
  Meeting gathering_;
  Meeting moving_;
};

}  // namespace weft
