// The keys with which a job sets how its collectives run.
#pragma once

#include <array>
#include <optional>

#include "core/param.hpp"
#include "core/servers.hpp"
#include "settings/value.hpp"

namespace weft {

enum class Algorithm : std::uint8_t { ring, tree, halving_doubling, nvls, nvls_tree, sharp, pat };
/// As a job's `algorithm` spells them.
inline constexpr std::array kAlgorithmNames = {
    "ring", "tree", "halving-doubling", "nvls", "nvls-tree", "sharp", "pat"};

enum class Protocol : std::uint8_t { ll, ll128, simple };

/// How a job's collectives are carried out. What is absent is chosen for each collective.
struct CollectiveSettings {
  Servers servers;
  Rate nic_rate;
  bool sharp = false;  ///< the switches can reduce
  std::optional<Algorithm> algorithm = {};
  std::optional<std::uint32_t> channels = {};
  // The rest applies on servers.
  std::optional<Protocol> protocol = {};
  bool pxn = true;
  bool nvls = false;
  std::optional<double> efficiency = {};
  std::uint32_t rotation = 1;  ///< queue pairs that take a connection's messages in turn
  /// A sample of a ring takes only this share of its hops, so that its messages keep their size.
  double hop_share = 1;
};

/// `channels` and `nccl`.
Params collective_params();
/// `algorithm`. Without a list, it is for a job of several kinds of collective.
Param algorithm_param(const std::vector<Algorithm>& choices = {});

CollectiveSettings read_collective_settings(const Value& job, const Servers& servers, Rate nic_rate,
                                            bool sharp);

}  // namespace weft
