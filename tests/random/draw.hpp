#pragma once

#include <filesystem>

#include "dice.hpp"
#include "scenario/scenario.hpp"

namespace weft {

inline constexpr const char* kScenarioFile = "scenario.yaml";

void save(const std::filesystem::path& path, const std::string& contents);

/// A whole scenario, drawn from a seed. It is saved in a folder, with the files that its jobs read.
struct Draw {
  Draw(std::uint64_t seed, std::filesystem::path into);

  /// Saves the keys so far, and reads them as weft would.
  Scenario load() const;

  Dice dice;
  /// Settings go to their extremes and faults may cut hosts off, so its jobs may rightly fail.
  bool harsh;
  /// The platform's devices are left as they are, and nothing fails.
  bool plain;
  /// It is plain, all links have one rate, and one flow has the fabric to itself.
  bool lone;
  Keys keys;
  std::filesystem::path folder;
};

// The stages, in their order. Each is given the scenario that those before it have made.
void draw_topology(Draw& draw);
void draw_devices(Draw& draw, const Scenario& platform);
void draw_jobs(Draw& draw, const Scenario& fabric);
void draw_lone_flow(Draw& draw, const Scenario& fabric);
void draw_faults(Draw& draw, const Scenario& fabric);

/// One of `kinds`, with some of its keys away from their defaults.
Keys draw_kind(Draw& draw, const std::vector<Kind>& kinds);
Keys draw_kind(Draw& draw, const std::vector<Kind>& kinds, const std::vector<std::string>& names);

/// Two nodes that a link joins, in either order.
std::vector<std::string> draw_link(Dice& dice, const Graph& graph);

struct DrawnTrace {
  std::string path;
  bool has_collectives = false;
};

/// Adds the files of a trace in any format, whose messages have up to `largest` bytes.
DrawnTrace draw_trace(Draw& draw, const std::string& name, int ranks, Bytes largest);

}  // namespace weft
