// Chooses between the packet engine and the flow engine.
#pragma once

#include <optional>
#include <string>

#include "core/ids.hpp"
#include "core/param.hpp"
#include "settings/value.hpp"

namespace weft {

struct Scenario;

/// The stretch of a run that is recorded packet by packet.
struct Zoom {
  Time at;
  Time length;

  Time end() const { return at + length; }
};

Param engine_param();
Param zoom_param();
std::optional<Zoom> read_zoom(const Value& keys, Time until);

/// What the scenario asks for that only packets give, as a clause. Empty if nothing.
std::string need_for_packets(const Scenario& scenario);
/// Once the rest of the scenario is in place.
EngineKind choose_engine(const Scenario& scenario);
/// Has `auto` choose packets, or refuses `flow`, for this reason.
void require_packets(Scenario& scenario, const std::string& reason);

}  // namespace weft
