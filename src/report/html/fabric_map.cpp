// The map of the fabric: its layout, and a layer of colours for each gauge.
#include "report/html/sections.hpp"

#include <bit>
#include <map>

#include "report/causes.hpp"
#include "report/html/gauges.hpp"
#include "report/html/map_layout.hpp"
#include "report/html/script_data.hpp"
#include "report/wording.hpp"

namespace weft::report {
namespace {

// The slider has as many steps as keep a layer within this many values.
constexpr std::size_t kLayerValues = 50'000;
constexpr std::size_t kFewestFrames = 24;
constexpr std::size_t kMostFrames = 100;
constexpr std::size_t kFindingsRinged = 3;

/// The worst value of one gauge in each frame, for each item: the cells, then both ways of each
/// line.
class Layer {
 public:
  Layer(const Telemetry& telemetry, const MapLayout& layout, const Gauge& gauge,
        std::span<const Interval> frames)
      : frames_(frames.size()), worst_(layout.cells.size() + 2 * layout.lines.size()) {
    std::vector<float> values(frames_);
    for (PortIndex port = 0; port < telemetry.ports.size(); ++port) {
      if (!gauge.read(port, frames, values)) continue;
      if (layout.cell_of[port] != MapLayout::kNone) raise(layout.cell_of[port], port, values);
      const auto& peer = telemetry.ports[port].peer;
      if (layout.way_of[port] == MapLayout::kNone || !peer) continue;
      raise(layout.cells.size() + layout.way_of[port], port, values);
      // The queue towards a host is the switch's, but the reader looks for it at the host.
      if (telemetry.devices[telemetry.ports[*peer].device].is_host()) {
        raise(layout.cell_of[*peer], port, values);
      }
    }
    for (const float value : values_) most_ = std::max(most_, value);
  }

  bool empty() const { return most_ <= 0; }

  /// Only items that are ever above 0, with two letters for each value. A value's code is the top
  /// 16 bits of its float, less `base`: 128 steps to the octave, over 32 octaves.
  Json json(const Telemetry& telemetry) const {
    static constexpr std::string_view kLetters =
        "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz+/";
    const auto top_bits = [](float value) {
      return (std::bit_cast<std::int32_t>(value) + 0x8000) >> 16;
    };
    const std::int32_t base = std::max(top_bits(most_) - 4095, 0);
    std::string codes;
    std::vector<std::int64_t> items;  // three numbers for each: itself, its worst device, the peer
    for (std::size_t item = 0; item < worst_.size() && !empty(); ++item) {
      if (!worst_[item]) continue;
      for (const float value : std::span(values_).subspan(item * frames_, frames_)) {
        const auto code = static_cast<std::size_t>(std::max(top_bits(value) - base, 0));
        codes += kLetters[code >> 6];
        codes += kLetters[code & 63];
      }
      const DevicePort& port = telemetry.ports[*worst_[item]];
      const std::int64_t peer = port.peer ? std::int64_t{telemetry.ports[*port.peer].device} : -1;
      items.insert(items.end(), {static_cast<std::int64_t>(item), port.device, peer});
    }
    return {{"items", items}, {"most", most_}, {"base", base}, {"codes", std::move(codes)}};
  }

 private:
  void raise(std::size_t item, PortIndex port, std::span<const float> values) {
    if (values_.empty()) values_.resize(worst_.size() * frames_);
    float* const row = &values_[item * frames_];
    if (values[0] > row[0]) worst_[item] = port;
    for (std::size_t i = 0; i < values.size(); ++i) row[i] = std::max(row[i], values[i]);
  }

  std::size_t frames_;
  std::vector<std::optional<PortIndex>> worst_;  // in the first frame, which is the whole record
  std::vector<float> values_;
  float most_ = 0;
};

Json layout_json(const MapLayout& layout) {
  Json json = {{"panels", layout.panels}, {"cells", layout.cells}};
  for (const char* list : {"rows", "boxes", "lines"}) json[list] = Json::array();
  for (const MapLayout::Row& row : layout.rows) {
    json["rows"].push_back({{"panel", row.panel}, {"label", row.label}, {"hosts", row.hosts}});
  }
  for (const MapLayout::Box& box : layout.boxes) {
    json["boxes"].push_back(
        {{"row", box.row}, {"name", box.name}, {"label", box.label}, {"count", box.cells}});
  }
  for (const MapLayout::Line& line : layout.lines) {
    json["lines"].push_back({line.a, line.b, line.links});
  }
  return json;
}

/// The line of a finding that names a link, and else the cells of the devices that it names.
std::vector<std::int64_t> items_at(const Telemetry& telemetry, const MapLayout& layout,
                                   const std::vector<std::string>& where) {
  constexpr std::size_t kMostDevices = 4;
  if (where.size() > kMostDevices) return {};
  std::vector<bool> named;
  for (const Device& device : telemetry.devices) {
    named.push_back(std::ranges::count(where, device.name) > 0);
  }
  std::vector<std::int64_t> items;
  const auto add = [&items](std::size_t item) {
    const auto number = static_cast<std::int64_t>(item);
    if (std::ranges::count(items, number) == 0) items.push_back(number);
  };
  for (PortIndex port = 0; port < telemetry.ports.size(); ++port) {
    const DevicePort& end = telemetry.ports[port];
    if (layout.cell_of[port] == MapLayout::kNone) continue;
    if (!end.peer && std::ranges::count(where, port_name(telemetry, port)) > 0) {
      add(layout.cell_of[port]);
    }
    if (!end.peer || !named[end.device]) continue;
    add(layout.cell_of[port]);
    if (layout.way_of[port] != MapLayout::kNone && named[telemetry.ports[*end.peer].device]) {
      add(layout.cells.size() + layout.way_of[port]);
    }
  }
  return items;
}

/// For each device its first cell, or -1, by which the page finds a name.
std::vector<std::int64_t> first_cells(const Telemetry& telemetry, const MapLayout& layout) {
  std::vector<std::int64_t> cells(telemetry.devices.size(), -1);
  for (PortIndex port = 0; port < telemetry.ports.size(); ++port) {
    std::int64_t& cell = cells[telemetry.ports[port].device];
    if (cell < 0 && layout.cell_of[port] != MapLayout::kNone) cell = layout.cell_of[port];
  }
  return cells;
}

Json layers_json(const Telemetry& telemetry, const MapLayout& layout,
                 std::span<const Interval> frames) {
  Json layers = Json::array();
  for (const Gauge& gauge : gauges_of(telemetry)) {
    const Layer layer(telemetry, layout, gauge, frames);
    if (gauge.only_if_seen && layer.empty()) continue;
    layers.emplace_back(layer.json(telemetry))
        .update({{"name", gauge.name},
                 {"meaning", gauge.meaning},
                 {"unit", gauge.unit},
                 {"logarithmic", gauge.logarithmic},
                 {"leastScale", gauge.least_scale}});
  }
  return layers;
}

}  // namespace

Section fabric_section(const Telemetry& telemetry, const Diagnosis& diagnosis,
                       const std::vector<Mark>& marks, bool timed) {
  if (telemetry.times.empty() || telemetry.ports.empty()) return {};
  const MapLayout layout = lay_out_map(telemetry);
  const std::size_t items = std::max<std::size_t>(layout.cells.size() + 2 * layout.lines.size(), 1);
  std::vector<Interval> frames =
      cut_record(telemetry, std::clamp(kLayerValues / items, kFewestFrames, kMostFrames));
  if (!timed) frames.clear();
  frames.insert(frames.begin(), whole_record(telemetry));

  Json layers = layers_json(telemetry, layout, frames);
  if (layers.empty()) return {};
  Json json = layout_json(layout);
  json["state"] = Layer(telemetry, layout, link_state_gauge(telemetry), frames).json(telemetry);
  json["marks"] = marks_json(marks);
  for (const Device& device : telemetry.devices) json["devices"].push_back(device.name);
  json["deviceCells"] = first_cells(telemetry, layout);
  for (const auto [from, to] : frames) {
    json["frames"].push_back({in_us(telemetry.times[from]), in_us(telemetry.times[to])});
  }
  json["findings"] = Json::array();
  for (std::size_t i = 0; i < std::min(diagnosis.findings.size(), kFindingsRinged); ++i) {
    const Finding& finding = diagnosis.findings[i];
    json["findings"].push_back({{"title", capitalised(phrase_of(finding))},
                                {"layers", layers_for(finding)},
                                {"since", timed ? in_us(finding.since) : 0},
                                {"items", items_at(telemetry, layout, finding.where)}});
  }
  json["layers"] = std::move(layers);
  return {"Fabric", {FabricMap{script_text(std::move(json))}}};
}

}  // namespace weft::report
