#include "report/parts_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/tally.hpp"
#include "report/summary.hpp"
#include "report/wording.hpp"

namespace weft {
namespace {

const char* basis_name(PartLine::Basis basis) {
  static constexpr std::array kNames = {"list price", "guess", "given"};
  return kNames.at(static_cast<std::size_t>(basis));
}

double line_dollars(const PartLine& line) {
  return static_cast<double>(line.count) * line.dollars_each;
}

}  // namespace

Json parts_json(const Parts& parts) {
  Json lines = Json::array();
  for (const PartLine& line : parts.lines) {
    lines.push_back({{"part", line.name},
                     {"count", line.count},
                     {"dollars_each", line.dollars_each},
                     {"watts_each", line.watts_each},
                     {"price", basis_name(line.basis)}});
  }
  return {{"switches", parts.switches},
          {"nics", parts.nics},
          {"cables", parts.cables},
          {"copper_cables", parts.copper_cables},
          {"optics", parts.optics},
          {"dollars", parts.dollars},
          {"watts", parts.watts},
          {"dollars_per_day", parts.dollars_per_day()},
          {"lines", lines}};
}

std::string parts_text(const Parts& parts) {
  return fmt::format("{}, {}, {}{} and {}", count_of(parts.switches, "switch"),
                     count_of(parts.nics, "NIC"), count_of(parts.cables, "cable"),
                     parts.copper_cables > 0
                         ? fmt::format(" ({} of copper)", with_commas(parts.copper_cables))
                         : "",
                     count_of(parts.optics, "optic"));
}

std::string price_text(double dollars) {
  return dollars < 1e6 ? dollars_text(dollars) : fmt::format("${:.2f}M", dollars / 1e6);
}

std::string power_text(double watts) {
  if (watts < 1e3) return fmt::format("{:.3g} W", watts);
  return watts < 1e6 ? fmt::format("{:.1f} kW", watts / 1e3)
                     : fmt::format("{:.2f} MW", watts / 1e6);
}

std::string price_basis_text(const Parts& parts) {
  const auto any_is = [&parts](PartLine::Basis basis) {
    return std::ranges::count(parts.lines, basis, &PartLine::basis) > 0;
  };
  std::string text = any_is(PartLine::Basis::list_price)
                         ? "The parts are at list prices, which large buyers do not pay, unless "
                           "cost.parts gives others."
                         : "The prices are those of cost.parts.";
  if (any_is(PartLine::Basis::guess)) text += " The cables' prices are guesses.";
  return fmt::format(
      "{} A day of the fabric is its price over {:.3g} years, and its power at {} a kWh.", text,
      parts.years, dollars_text(parts.kwh));
}

report::Table parts_table(const Parts& parts) {
  report::Table table{{"Part", "Count", "Each", "Price", "Power", "Source"}};
  for (const PartLine& line : parts.lines) {
    const double watts = static_cast<double>(line.count) * line.watts_each;
    table.rows.push_back({line.name, with_commas(line.count), dollars_text(line.dollars_each),
                          price_text(line_dollars(line)), watts > 0 ? power_text(watts) : "-",
                          basis_name(line.basis)});
  }
  table.rows.push_back({"total", "", "", price_text(parts.dollars), power_text(parts.watts), ""});
  return table;
}

report::Chart parts_chart(const Parts& parts) {
  report::Chart chart{.kind = report::Chart::Kind::bars,
                      .title = "Where the price goes",
                      .y = {"Price", "$"},
                      .curves = {{}}};
  for (const PartLine& line : parts.lines) {
    chart.categories.push_back(line.name);
    chart.curves[0].y.push_back(rounded_dollars(line_dollars(line)));
  }
  return chart;
}

report::Document parts_document(const Scenario& scenario) {
  const Parts parts = count_parts(scenario);
  return {.command = "check",
          .title = scenario.name,
          .subtitle = fabric_text(scenario.graph),
          .verdict = {report::Tone::plain,
                      "The fabric takes " + parts_text(parts),
                      {price_basis_text(parts)},
                      {{"Price", price_text(parts.dollars)},
                       {"For each GPU", dollars_text(parts.dollars / scenario.graph.hosts())},
                       {"Power", power_text(parts.watts)},
                       {"Cost a day", dollars_text(parts.dollars_per_day())}}},
          .sections = {{"Parts", {parts_table(parts), parts_chart(parts)}}}};
}

}  // namespace weft
