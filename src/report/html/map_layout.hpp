// Arranges the devices and links of the telemetry for the map.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "telemetry/telemetry.hpp"

namespace weft::report {

/// What the map draws: a panel for each plane, a row for each tier, boxes of cells in the rows, and
/// lines between boxes. On a small fabric every device has a box; on a large one, every pod.
struct MapLayout {
  static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

  struct Row {
    std::uint32_t panel = 0;
    std::string label;
    bool hosts = false;
  };
  /// Its cells follow those of the box before.
  struct Box {
    std::uint32_t row = 0;
    std::string name;
    std::string label;  ///< where that differs from the name, such as "pod 3"
    std::uint32_t cells = 0;
  };
  /// All links between two boxes.
  struct Line {
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    std::int64_t links = 0;
  };

  std::vector<std::string> panels;
  std::vector<Row> rows;  ///< from the top
  std::vector<Box> boxes;
  std::vector<std::string> cells;  ///< a device, a leaf's hosts, or a port that has no cabling
  std::vector<Line> lines;

  std::vector<std::uint32_t> cell_of;  ///< by port
  /// By port: twice its line, plus 1 if it sends from b to a; or kNone.
  std::vector<std::uint32_t> way_of;
};

MapLayout lay_out_map(const Telemetry& telemetry);

}  // namespace weft::report
