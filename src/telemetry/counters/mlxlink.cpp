// `mlxlink`, as text or as JSON, best with --show_counters and --rx_fec_histogram --show_histogram.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "telemetry/counters/dump.hpp"
#include "telemetry/infiniband_rates.hpp"
#include "telemetry/readings.hpp"

namespace weft {
namespace {

/// The fields of all sections, whose titles differ between versions.
class LinkReport {
 public:
  /// A value by lane has commas. False if the report has this field already.
  bool add(std::string_view name, const std::string& value) {
    return fields_.emplace(lower_case(trimmed(name)), value).second;
  }

  std::vector<std::string> list(const std::string& name) const {
    const auto found = fields_.find(name);
    return found == fields_.end() ? std::vector<std::string>() : split(found->second, ',');
  }
  std::string whole(const std::string& name) const {
    return fields_.contains(name) ? fields_.at(name) : "";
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
  std::map<std::string, std::string> fields_;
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

/// Of a Reed-Solomon code such as "(272,257+1)". The short codes, and (528,514), correct only 7.
std::optional<int> correctable_symbols(const std::string& fec) {
  const auto is = [&fec](const char* part) { return fec.find(part) != std::string::npos; };
  if (is("544")) return kFecBins;
  return is("271") || is("272") || is("528") ? std::optional(7) : std::nullopt;
}

/// From HDR on, the link itself resends what FEC could not correct. NVIDIA's ibdiagnet manual has
/// symbol errors as those that are left.
bool resends_codewords(const LinkReport& report) {
  const std::string link = report.whole("speed") + report.whole("fec");
  return report.sum("symbol errors") &&
         std::ranges::any_of(std::array{"HDR", "NDR", "XDR", "PLR"}, [&link](const char* name) {
           return link.find(name) != std::string::npos;
         });
}

/// mlxlink gives ratios since the last clear. As counts, two snapshots can be subtracted.
void add_link_errors(const LinkReport& report, Count gbps, Dump& dump) {
  constexpr Count kNoneSeen = 1e-200L;
  PortDump& port = dump.ports.back();
  const auto minutes = report.sum("time since last clear [min]");
  const auto ber = report.sum("raw physical ber");
  std::optional<Count> errors = report.sum("raw physical errors per lane");
  Count bits = minutes.value_or(0) * 60 * gbps * 1e9L * kCodewordBits / kCodewordDataBits;
  if (minutes) port.clock = static_cast<double>(*minutes * 60);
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
  if (!left) return;
  if (!resends_codewords(report)) return port.add(info(Metric::fec_uncorrectable).name, *left);
  if (*left == 0) return;
  dump.notes.push_back(fmt::format(
      "the link resends what FEC cannot correct, so its symbol errors count, and not its "
      "{:.0f} effective errors",
      *left));
}

void add_link_report(const LinkReport& report, const ToolOutput& output, Dump& dump) {
  const std::string label = output.argument({"-p", "--port"});
  PortDump& port = dump.ports.emplace_back(PortDump{"", "", "1"});
  port.is_unnamed = true;
  port.name_after(output.argument({"-d", "--device"}), output.heading);
  if (!label.empty() && label != "0") port.port = label;
  if (const auto symbols = correctable_symbols(report.whole("fec"))) {
    port.add(info(Metric::fec_strength).name, *symbols);
  }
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
    dump.notes.push_back("mlxlink says " + in_quotes(report.whole("recommendation")));
  }
}

/// A value by lane is a list under "values", or text with commas.
std::string field_text(const ParsedJson& field) {
  if (field.is_primitive()) return field.is_string() ? field.get<std::string>() : field.dump();
  std::vector<std::string> items;
  for (const auto& item : field.contains("values") ? field["values"] : field) {
    if (item.is_primitive()) items.push_back(field_text(item));
  }
  return fmt::to_string(fmt::join(items, ","));
}

}  // namespace

std::optional<Dump> read_mlxlink_json(const ToolOutput& output) {
  const SourceFile& file = output.file;
  if (!file.contains("\"Operational Info\"") &&
      !(file.contains("\"status\"") && file.contains("\"code\"") && file.contains("\"message\""))) {
    return std::nullopt;
  }
  return read_json_dump(file, "mlxlink", [&output](const ParsedJson& document, Dump& dump) {
    const ParsedJson& status = document.at("status");
    if (json_count(status.at("code")) != 0) {
      throw BadText(fmt::format("mlxlink failed with {}; run it again",
                                in_quotes(status.value("message", ""))));
    }
    LinkReport report;
    for (const auto& section : document.at("result").at("output")) {
      if (!section.is_object()) continue;
      for (const auto& field : section.items()) report.add(field.key(), field_text(field.value()));
    }
    add_link_report(report, output, dump);
  });
}

std::optional<Dump> read_mlxlink_text(const ToolOutput& output) {
  const std::string text = lower_case(output.file.text);
  const auto holds = [&text](const char* title) { return text.find(title) != std::string::npos; };
  if (std::ranges::none_of(
          std::array{"operational info", "physical ber", "effective physical", "histogram of fec"},
          holds)) {
    return std::nullopt;
  }
  Dump dump{"mlxlink"};
  std::vector<LinkReport> reports(1);
  bool describes_parts = false;  // such a section speaks of FEC and BER, but counts nothing
  output.file.for_each_line([&](std::string_view line, int number) {
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) {
      const std::string title = lower_case(trimmed(line));
      if (!title.starts_with("--")) {
        describes_parts = title == "module info" || title == "supported info";
      }
      return;
    }
    if (describes_parts) dump.lines.insert(number);
    // A report may stand in a script's or a log's comments.
    const std::size_t start = line.find_first_not_of("# \t");
    const std::string name = lower_case(trimmed(line.substr(start, colon - start)));
    const std::string_view rest = line.substr(colon + 1);
    std::string value(trimmed(rest.substr(0, rest.find_first_of("#<"))));
    const bool is_bin = name.starts_with("bin ");
    if (is_bin) value = fmt::to_string(fmt::join(words_of(value), ","));
    const bool is_used =
        is_bin || name.find("physical") != std::string::npos || name.starts_with("symbol ") ||
        std::ranges::count(std::array{"state", "speed", "width", "fec", "status opcode",
                                      "recommendation", "time since last clear [min]",
                                      "link down counter", "link error recovery counter"},
                           name) > 0;
    if (!is_used) return;
    // A field's return shows the next report.
    if (!reports.back().add(name, value)) reports.emplace_back().add(name, value);
    dump.lines.insert(number);
  });
  try {
    for (const LinkReport& report : reports) add_link_report(report, output, dump);
  } catch (const BadText& problem) {
    refuse(output.file.where(0), "in this report of mlxlink, {}", problem.what());
  }
  return dump;
}

}  // namespace weft
