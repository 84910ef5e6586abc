// Imports the topology and the configuration of the HPCC ns-3 simulator.
#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include "import/draft.hpp"
#include "io/words.hpp"
#include "topology/graph.hpp"

namespace weft {

struct Ns3Topology {
  struct Wire {
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    Cable cable;
    double error_rate = 0;
  };

  std::uint32_t nodes = 0;
  std::set<std::uint32_t> switches;
  std::vector<Wire> wires;
  std::vector<std::string> ignored;

  std::vector<std::uint32_t> host_ids() const;
  /// Hosts are counted without the switches; a switch keeps its id.
  std::vector<std::string> names() const;
};

bool is_ns3_topology(const SourceFile& file);
Ns3Topology read_ns3_topology(const SourceFile& file);
void import_ns3_topology(const Ns3Topology& topology, Draft& draft);

/// The `loss` fault for a link's error rate.
Value ns3_loss(const std::vector<std::string>& names, const Ns3Topology::Wire& wire,
               double probability);

/// Here `Bps` and `B/s` are bytes a second, and a bare number is bits. Throws BadText.
Rate parse_ns3_rate(std::string_view word);

bool is_ns3_config(const SourceFile& file);
/// The file that a key of the configuration names, which lies beside it.
std::optional<SourceFile> ns3_companion(const SourceFile& config, const std::string& key);
void import_ns3_config(const SourceFile& config, const Ns3Topology& topology, Draft& draft);

}  // namespace weft
