// The table of the worst ports.
#include "report/html/sections.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "core/spelling.hpp"
#include "report/html/gauges.hpp"
#include "settings/quantity_text.hpp"

namespace weft::report {
namespace {

constexpr std::size_t kPortsListed = 12;

std::string gauge_text(const Gauge& gauge, double value) {
  if (value <= 0) return "-";
  if (gauge.unit == "%") return fmt::format("{:.1f}%", value);
  if (gauge.unit == "B") return rounded(Bytes(std::llround(value)));
  // Gauges are floats, which hold counts exactly only so far.
  return value < 1 || value > 1e7 ? fmt::format("{:.1e}", value) : with_commas(std::llround(value));
}

}  // namespace

Section port_section(const Telemetry& telemetry) {
  if (telemetry.times.empty()) return {};
  std::vector<PortIndex> all(telemetry.ports.size());
  std::iota(all.begin(), all.end(), 0);
  const Interval whole = whole_record(telemetry);
  const auto read = [&whole](const Gauge& gauge, PortIndex port) {
    float value = 0;
    return gauge.read(port, {&whole, 1}, {&value, 1}) ? value : 0;
  };

  Table table{.columns = {"Port"},
              .caption = "The worst ports by each measure, over the whole time"};
  std::vector<Gauge> columns;
  std::vector<std::vector<PortIndex>> rankings;
  for (Gauge& gauge : gauges_of(telemetry)) {
    auto ranking = heaviest(all, kPortsListed, [&](PortIndex port) { return read(gauge, port); });
    if (ranking.empty()) continue;
    table.columns.emplace_back(gauge.name);
    // Errors matter more than load, and a healthy bit error ratio not at all.
    const bool trifling =
        gauge.least_scale < 1 && read(gauge, ranking[0]) < gauge.least_scale / 100;
    if (!trifling) rankings.insert(rankings.begin(), std::move(ranking));
    columns.push_back(std::move(gauge));
  }
  std::vector<PortIndex> listed;
  for (std::size_t place = 0; place < kPortsListed; ++place) {
    for (const std::vector<PortIndex>& ranking : rankings) {
      if (place >= ranking.size() || std::ranges::count(listed, ranking[place]) > 0) continue;
      if (listed.size() < kPortsListed) listed.push_back(ranking[place]);
    }
  }
  if (listed.empty()) return {};
  for (const PortIndex port : listed) {
    const DevicePort& end = telemetry.ports[port];
    std::string name = port_name(telemetry, port);
    if (end.peer) name += ", to " + telemetry.devices[telemetry.ports[*end.peer].device].name;
    std::vector<Cell>& row = table.rows.emplace_back(1, Cell(name));
    for (const Gauge& gauge : columns) row.emplace_back(gauge_text(gauge, read(gauge, port)));
  }
  return {"Ports", {page_only(std::move(table))}};
}

}  // namespace weft::report
