#pragma once

#include <map>

#include "host/job_rank.hpp"
#include "host/nvlink.hpp"

namespace weft {

/// A rank whose host is a GPU in a server. It reaches its neighbours over NVLink, lends them its
/// NIC for PXN, and holds back what NCCL would not hand over yet.
///
/// It stands between the program and the plain rank, which thus pays nothing for any of this.
class ServerRank final : public JobRank {
 public:
  ServerRank(Host& host, const JobPlan& plan, std::unique_ptr<Program> program);

  void on_nvlink(Nvlink::Parcel parcel);

 private:
  class Interposer;

  /// The stream of a receipt for a message that was sent on by PXN.
  static constexpr std::uint32_t kRelayed = ~0U;

  /// What is done when its time comes.
  struct Held {
    enum class Stage : std::uint8_t { wake, dispatch, arrive, post };

    Stage stage = Stage::wake;
    Nvlink::Parcel parcel = {};
    HostId nic = 0;
  };
  /// Who is told when a message that this NIC sends has arrived.
  struct Origin {
    HostId host = 0;
    std::uint32_t token = 0;
  };

  void send(Send message) override;
  void hand_over(Send message, const Handover& how) override;
  void wake_at(Time at) override { hold(at, {}); }

  void hold(Time until, Held held);
  void release_due();
  void dispatch(Nvlink::Parcel parcel, HostId nic);
  void arrive(Nvlink::Parcel parcel);
  void feed_nic(Nvlink::Parcel parcel);
  void post_parcel(Nvlink::Parcel parcel);
  void on_posted_sent(std::uint32_t ticket);
  void send_receipt(HostId peer, std::uint32_t stream, std::uint32_t token);
  void finish_message(std::uint32_t token);
  bool is_neighbour(HostId other) const;

  std::unique_ptr<Program> inner_;
  std::multimap<Time, Held> held_;
  tsl::robin_map<std::uint64_t, Stream> nvlink_streams_;
  tsl::robin_map<std::uint32_t, Origin> origins_;
  std::uint32_t next_ticket_ = 0;
};

}  // namespace weft
