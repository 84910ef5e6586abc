// The keys with which a job sets how its collectives run.
#pragma once

#include <optional>

#include "core/param.hpp"
#include "core/servers.hpp"
#include "settings/value.hpp"

namespace weft {

enum class Algorithm : std::uint8_t { ring, tree, halving_doubling };
enum class Protocol : std::uint8_t { ll, ll128, simple };

/// How a job's collectives are carried out. What is absent is chosen for each collective.
struct CollectiveSettings {
  Servers servers;
  Rate nic_rate;
  std::optional<Algorithm> algorithm = {};
  std::optional<std::uint32_t> channels = {};
  // The rest applies on servers.
  std::optional<Protocol> protocol = {};
  bool pxn = true;
  double efficiency = 1;
  std::uint32_t rotation = 1;  ///< queue pairs that take a connection's messages in turn
  /// A sample of a ring takes only this share of its hops, so that its messages keep their size.
  double hop_share = 1;
};

/// `channels` and `nccl`.
Params collective_params();
/// `algorithm`, for all-reduce.
Param algorithm_param();

CollectiveSettings read_collective_settings(const Value& job, const Servers& servers,
                                            Rate nic_rate);

}  // namespace weft
