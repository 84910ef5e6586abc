// NCCL's model of a collective's time, by which it picks an algorithm and a protocol.
#pragma once

#include "workload/collective_data.hpp"
#include "workload/nccl/layout.hpp"
#include "workload/nccl/settings.hpp"

namespace weft {

/// A collective is spread over fewer channels until each has this much.
inline constexpr Bytes kLeastPerChannel = 32_KiB;
/// What NCCL expects of one channel that sends to a peer across the network: 14 GB/s.
inline constexpr Rate kSendChannelRate = 112_Gbps;

/// What the algorithm needs of a collective and its ranks, in words. Empty if they suit it.
std::string_view unmet_need(Algorithm algorithm, const Layout& layout, const CollectiveSpec& spec);

/// What NCCL 2.30 expects of one collective in one communicator, and so what it chooses. It refers
/// to its arguments.
class Tuner {
 public:
  Tuner(const Layout& layout, const CollectiveSpec& spec, const CollectiveSettings& settings)
      : layout_(layout), spec_(spec), settings_(settings) {}

  /// The fastest that the settings allow.
  std::pair<Algorithm, Protocol> choose() const;
  /// Where the settings give no number.
  std::uint32_t channels(Algorithm algorithm) const;
  /// The bus bandwidth of all channels together, of a ring, a tree or PAT.
  Rate bandwidth(Algorithm algorithm, Protocol protocol) const;

 private:
  /// In picoseconds: latency, plus size over bandwidth.
  double estimate(Algorithm algorithm, Protocol protocol) const;
  double estimate_in_switches(Algorithm algorithm) const;
  bool allows(Algorithm algorithm) const;
  Rate nics() const { return settings_.nic_rate * layout_.least_nics(); }
  std::int64_t searched_channels() const;
  std::int64_t channels_to_one_peer() const;

  const Layout& layout_;
  const CollectiveSpec& spec_;
  const CollectiveSettings& settings_;
};

}  // namespace weft
