// Gives each switch and NIC its configuration, from the common keys and the overrides.
#pragma once

#include "scenario/scenario.hpp"

namespace weft {

/// Each applies the overrides, and refuses a device that is cabled past its model's limits.
Fleet<SwitchConfig> make_switches(const Value& keys, const Param& device, const Graph& graph,
                                  const Catalog& catalog);
Fleet<NicConfig> make_nics(const Value& keys, const Param& device, const Graph& graph,
                           const Catalog& catalog);

/// A model that cannot reorder falls back from `ddp` to `go-back-n`.
NicConfig configure_nic(const Value& keys, const Catalog& catalog);

/// Expands a key that lists hosts by number or name. An absent one lists them all.
std::vector<HostId> select_hosts(const Graph& graph, const Value& members, const std::string& key);

}  // namespace weft
