// Chooses a collective's schedule, protocol and pacing.
#pragma once

#include <cmath>
#include <limits>
#include <tuple>

#include "workload/collective_data.hpp"
#include "workload/nccl/costs.hpp"
#include "workload/nccl/layout.hpp"
#include "workload/nccl/settings.hpp"

namespace weft {

/// No schedule has more streams to one peer.
inline constexpr std::uint32_t kStreamsPerCommunicator = 128;

/// How one collective is carried out in one communicator. It refers to the layout and settings.
class Procedure {
 public:
  /// What one rank sends on one connection.
  struct Connection {
    HostId nic = 0;  ///< the rank's own, or by PXN a neighbour's
    HostId to = 0;
    bool is_local = false;
    std::uint32_t stream = 0;  ///< as the NIC numbers it
    double turns = 1;          ///< its share of these messages, where queue pairs take turns
    std::array<ConnectionTraffic::Messages, 2> on_wire = {};
    Bytes payload = {};
    Time on_channel = {};

    std::int64_t messages() const {
      return std::llround(
          std::ceil(static_cast<double>(on_wire[0].count + on_wire[1].count) * turns));
    }
  };
  /// Within one job, procedures that are equal in this take the same steps.
  using Shape = std::tuple<Operation, Bytes, Rank, Rank, std::uint32_t, std::uint32_t>;

  /// A job numbers its families of communicators, and each has streams of its own.
  Procedure(const Layout& layout, std::uint32_t family, const CollectiveSpec& spec,
            const CollectiveSettings& settings);

  const Layout& layout() const { return *layout_; }
  const CollectiveSpec& spec() const { return spec_; }
  const Schedule& schedule() const { return *schedule_; }
  std::uint32_t family() const { return family_; }
  std::uint32_t first_stream() const { return family_ * kStreamsPerCommunicator; }
  bool is_tree() const {
    return algorithm_ == Algorithm::tree || algorithm_ == Algorithm::nvls_tree;
  }
  bool is_ring() const {
    return algorithm_ == Algorithm::ring && !spec_.is_exchange() && !spec_.is_chain();
  }
  Shape shape() const {
    return {spec_.operation, spec_.size,         spec_.root,
            spec_.ranks,     layout_->servers(), layout_->least_gpus()};
  }
  /// The job's settings, with all that was chosen for this collective.
  CollectiveSettings chosen_settings() const;
  std::vector<Connection> connections(Rank rank) const;
  /// For each sum that switches make: the hosts that send to themselves, with their streams.
  std::vector<std::vector<std::pair<HostId, std::uint32_t>>> reduced_connections() const;
  /// How to do only a share of its work, and still behave as the whole does.
  struct Part {
    double of_data = 1;
    double of_hops = 1;
  };
  Part part(double share) const;
  /// Before its first step.
  Time launch() const { return overheads_.launch; }
  /// How many messages a connection may have unacknowledged.
  std::int64_t window() const { return window_; }
  /// The share of a NIC's rate at which it is fed.
  double pace() const { return overheads_.pace; }
  /// What the protocol adds to every message's way.
  Time hop_delay(Rank from, Rank to) const {
    return is_local(from, to) ? overheads_.nvlink_delay : overheads_.network_delay;
  }
  /// Whether messages between the two pass no NIC.
  bool is_local(Rank from, Rank to) const { return from != to && layout_->share_server(from, to); }
  /// How long a message keeps its connection's channel busy. 0 where only the links limit it.
  Time channel_time(Rank from, Rank to, Bytes size) const;
  /// From the start of its turn on the channel.
  Handover handover(Rank from, Rank to, Bytes size) const;
  /// Procedures of one communicator that are equal in this use the same connections.
  auto pattern() const { return std::tuple(spec_.operation, spec_.root, algorithm_, channels_); }

 private:
  Algorithm plain_algorithm() const;
  std::unique_ptr<Schedule> plain_schedule() const;
  void follow_nccl();
  std::uint32_t stream_at_nic(Rank rank, std::uint32_t stream, std::uint32_t turn) const;

  const Layout* layout_;
  const CollectiveSettings* settings_;
  std::uint32_t family_;
  CollectiveSpec spec_;
  Algorithm algorithm_ = Algorithm::ring;
  std::uint32_t channels_;
  Protocol protocol_ = Protocol::simple;
  std::unique_ptr<Schedule> schedule_;
  std::int64_t window_ = std::numeric_limits<std::int64_t>::max();
  Overheads overheads_;
  // What one connection's channel moves, if that is a limit.
  std::optional<Rate> nvlink_rate_;
  std::optional<Rate> network_rate_;
  /// A ring's step is passed on only once it is copied. Other pipelines overlap their copies.
  bool waits_for_copy_ = false;
};

}  // namespace weft
