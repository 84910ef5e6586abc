// The keys that every kind of topology has for its cables.
#pragma once

#include "core/param.hpp"
#include "settings/value.hpp"
#include "topology/graph.hpp"

namespace weft {

/// `rate`, `delay` and `length`, with these defaults.
Params cable_params(const std::string& rate = "", const std::string& delay = "");

/// What `keys` leaves open comes from `inherited`.
Cable read_cable(const Value& keys, Cable inherited);

/// Refuses a fabric that is past the limits, before it is built.
void check_fabric_size(const Where& where, double hosts, double switches, double links);

}  // namespace weft
