// Places the ranks of an nccl-tests log on the fabric's hosts.
#pragma once

#include <string>
#include <vector>

#include "scenario/changes.hpp"
#include "scenario/scenario.hpp"
#include "telemetry/nccl_run.hpp"

namespace weft {

/// Where on the fabric a run's ranks are simulated.
struct RankPlacement {
  std::vector<HostId> hosts;  ///< of each rank, once `changes` are made
  Changes changes = {};       ///< that give the fabric the log's servers
  std::size_t servers = 0;
  bool guesses_nvlink = false;  ///< neither the fabric nor the log's GPU gives its rate
  std::vector<std::string> notes = {};
};

/// Whether NVLink joins the trays of a rack, where the GPUs have that.
enum class Trays : std::uint8_t { joined, apart };

/// On `hosts` if they are given, else on the servers that the log names, else on the first that
/// fit.
RankPlacement place_ranks(const NcclRun& run, const Scenario& fabric, const Value& hosts,
                          Trays trays = Trays::joined);

}  // namespace weft
