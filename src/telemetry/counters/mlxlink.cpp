// `mlxlink --json`, best with --show_counters and --rx_fec_histogram.
#include <fmt/format.h>

#include <cmath>

#include "telemetry/counters/dump.hpp"
#include "telemetry/infiniband_rates.hpp"
#include "telemetry/readings.hpp"

namespace weft {
namespace {

/// The fields of all sections, whose titles differ between versions.
class LinkReport {
 public:
  explicit LinkReport(const ParsedJson& output) {
    for (const auto& section : output) {
      if (!section.is_object()) continue;
      for (const auto& field : section.items()) {
        fields_.emplace(lower_case(field.key()), &field.value());
      }
    }
  }

  /// A value by lane is a list under "values", or text with commas.
  std::vector<std::string> list(const std::string& name) const {
    const auto found = fields_.find(name);
    if (found == fields_.end()) return {};
    const ParsedJson& value =
        found->second->is_object() ? found->second->at("values") : *found->second;
    if (value.is_string()) return split(value.get<std::string>(), ',');
    std::vector<std::string> items;
    for (const auto& item : value) {
      if (item.is_primitive()) {
        items.push_back(item.is_string() ? item.get<std::string>() : item.dump());
      }
    }
    return items;
  }
  std::string text(const std::string& name) const {
    const std::vector<std::string> items = list(name);
    return items.empty() ? "" : items.back();
  }
  std::optional<Count> sum(const std::string& name) const {
    std::optional<Count> all;
    for (const std::string& item : list(name)) {
      if (const auto count = parse_count(item)) all = all.value_or(0) + *count;
    }
    return all;
  }

 private:
  std::map<std::string, const ParsedJson*> fields_;
};

/// "400G", "100GbE", or "IB-NDR" with a width of "4x". 0 while the link is down.
Count link_gbps(const LinkReport& report) {
  const std::string speed = report.text("speed");
  const std::size_t generation = speed.find("DR");
  if (generation > 0 && generation != std::string::npos) {
    const auto lane =
        infiniband_lane_rate(speed.substr(generation - 1, speed.ends_with("FDR10") ? 5 : 3));
    if (lane) return in_gbps(*lane) * std::strtold(report.text("width").c_str(), nullptr);
  }
  return std::strtold(speed.c_str(), nullptr);
}

/// mlxlink gives ratios since the last clear. As counts, two snapshots can be subtracted.
void add_link_errors(const LinkReport& report, Count gbps, Dump& dump) {
  constexpr Count kNoneSeen = 1e-200L;
  PortDump& port = dump.ports.back();
  const auto minutes = report.sum("time since last clear [min]");
  const auto ber = report.sum("raw physical ber");
  std::optional<Count> errors = report.sum("raw physical errors per lane");
  Count bits = minutes.value_or(0) * 60 * gbps * 1e9L * kCodewordBits / kCodewordDataBits;
  if (minutes) dump.clock = static_cast<double>(*minutes * 60);
  if (ber && *ber > kNoneSeen) {
    if (bits == 0) bits = errors.value_or(0) > 0 ? *errors / *ber : 1e15L;
    // The ratio has one digit. Where the lanes' counts disagree beyond that, it is the safer.
    const Count agreement = errors.value_or(0) / (bits * *ber);
    if (agreement < 0.3L || agreement > 3) errors = bits * *ber;
  }
  if (errors) port.add(info(Metric::fec_corrected_bits).name, *errors);
  if (bits > 0) port.add(info(Metric::rx_bits).name, bits);
  std::optional<Count> left = report.sum("effective physical errors");
  const Count effective = report.sum("effective physical ber").value_or(0);
  if (left.value_or(0) == 0 && effective > kNoneSeen) {
    left = std::floor(effective * bits / (kFecBins + 1));
  }
  if (left) port.add(info(Metric::fec_uncorrectable).name, *left);
}

void read_link_report(const ParsedJson& document, Dump& dump) {
  const ParsedJson& status = document.at("status");
  if (json_count(status.at("code")) != 0) {
    throw BadText(fmt::format("mlxlink failed with {}; run it again",
                              in_quotes(status.value("message", ""))));
  }
  const LinkReport report(document.at("result").at("output"));
  PortDump& port = dump.ports.emplace_back(PortDump{"", "", "1"});
  const std::string state = lower_case(report.text("state"));
  if (!state.empty()) port.add("link_up", state.find("active") == std::string::npos ? 0 : 1);
  Count gbps = link_gbps(report);
  if (!(gbps > 0 && gbps < 1e6L)) gbps = 0;
  if (gbps > 0) port.add("speed_mbps", gbps * 1000);
  port.nominal = Rate(static_cast<std::int64_t>(gbps * 1e9L));
  add_link_errors(report, gbps, dump);
  for (const auto& [field, metric] : {std::pair("symbol errors", Metric::symbol_errors),
                                      {"link down counter", Metric::link_down_events},
                                      {"link error recovery counter", Metric::link_recoveries}}) {
    if (const auto count = report.sum(field)) port.add(info(metric).name, *count);
  }
  for (int bin = 1; bin <= kFecBins; ++bin) {
    // A bin may span several counts of symbols, as in "[4:5]". It then stands for the lowest.
    const std::vector<std::string> cells = report.list(fmt::format("bin {}", bin));
    if (cells.empty()) continue;
    const long symbols =
        cells[0].starts_with('[') ? std::strtol(cells[0].c_str() + 1, nullptr, 10) : bin;
    const auto count = parse_count(cells.back());
    if (count && symbols >= 1 && symbols <= kFecBins) {
      port.add(info(fec_bin(static_cast<int>(symbols))).name, *count);
    }
  }
  if (report.text("status opcode") != "0" && !report.text("recommendation").empty()) {
    dump.notes.push_back(
        "mlxlink says " +
        in_quotes(fmt::format("{}", fmt::join(report.list("recommendation"), ", "))));
  }
}

}  // namespace

std::optional<Dump> read_mlxlink(const SourceFile& file) {
  if (!file.contains("\"Operational Info\"") &&
      !(file.contains("\"status\"") && file.contains("\"code\"") && file.contains("\"message\""))) {
    return std::nullopt;
  }
  return read_json_dump(file, "mlxlink --json", read_link_report);
}

}  // namespace weft
