#include "studies/design/design_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/tally.hpp"
#include "io/csv.hpp"
#include "report/parts_report.hpp"
#include "report/wording.hpp"
#include "settings/yaml.hpp"
#include "studies/report_parts.hpp"

namespace weft {
namespace {

using report::Tone;

std::string layout_name(const Design& design) {
  return design.shape ? name_of(design.shape->layout) : "as written";
}

std::string saving_text(const Design& best, const Design& other) {
  const double saved = other.parts.dollars - best.parts.dollars;
  return fmt::format("{} ({})", price_text(saved), percent_text(saved / other.parts.dollars));
}

/// Whether the flow engine's margins leave it open on which side of the limit a design lies.
bool is_close_call(const DesignStudy& study, const Design& design, double within) {
  const Design& fastest = study.designs[study.fastest];
  return &design != &fastest && std::abs(design.slowdown - within) < design.margin + fastest.margin;
}

void add_rivals(report::Verdict& verdict, const DesignStudy& study, double within) {
  const Design& best = study.designs[study.best];
  const Design& fastest = study.designs[study.fastest];
  std::vector<std::string>& text = verdict.paragraphs;
  if (fastest.parts.dollars > best.parts.dollars) {
    text.push_back(
        fmt::format("It costs {} less than the fastest design ({}), and takes {} longer.",
                    saving_text(best, fastest), fastest.name, percent_text(best.slowdown)));
  }
  if (study.best > 0) {
    const auto cheaper = std::span(study.designs).first(study.best);
    const Design& nearest = *std::ranges::min_element(cheaper, {}, &Design::slowdown);
    text.push_back(
        fmt::format("The quickest of the cheaper designs ({}) would save {}, but takes {} longer "
                    "than the fastest.",
                    nearest.name, saving_text(nearest, best), percent_text(nearest.slowdown)));
  }
  const Design& thrifty = *std::ranges::min_element(study.designs, {}, &Design::dollars_per_day);
  if (&thrifty != &best && thrifty.dollars_per_day() < 0.99 * best.dollars_per_day()) {
    text.push_back(fmt::format(
        "With the time that the GPUs wait, another design costs least ({}): {} a day against {}.",
        thrifty.name, dollars_text(thrifty.dollars_per_day()),
        dollars_text(best.dollars_per_day())));
  }
  const auto rivals = std::span(study.designs).first(study.best + 1);
  if (std::ranges::any_of(rivals,
                          [&](const Design& one) { return is_close_call(study, one, within); })) {
    text.emplace_back(
        "The choice is a close call: within the flow engine's margins, this design or a cheaper "
        "one could lie on the other side of the limit.");
  }
}

report::Verdict design_verdict(const DesignStudy& study, double within) {
  if (study.designs.empty()) {
    return {Tone::bad,
            "No design ran its jobs to the end",
            {fmt::format("{}: {}.", study.left_out[0].name, study.left_out[0].left_out)}};
  }
  const Design& best = study.designs[study.best];
  report::Verdict verdict{
      Tone::good,
      fmt::format("The cheapest design within {:.4g}% of the fastest is {}", 100 * within,
                  best.name),
      {fmt::format("It needs {}, for {} and {}.", parts_text(best.parts),
                   price_text(best.parts.dollars), power_text(best.parts.watts))},
      {{"Price", price_text(best.parts.dollars),
        dollars_text(best.parts.dollars / static_cast<double>(best.gpus)) + " for each GPU"},
       {"Switches", with_commas(best.parts.switches), count_of(best.parts.optics, "optic")},
       {"Power", power_text(best.parts.watts)},
       {"Step time", microseconds_text(best.step_us()),
        percent_text(best.slowdown) + " over the fastest"},
       {"Cost a day", dollars_text(best.dollars_per_day()), "the fabric and its slowdown"}}};
  add_rivals(verdict, study, within);
  if (best.shape && best.shape->layout == FabricLayout::rail_only) {
    verdict.paragraphs.emplace_back(
        "A rail-only fabric carries these jobs, but none that sends between rails without NVLink.");
  }
  verdict.paragraphs.insert(verdict.paragraphs.end(), study.notes.begin(), study.notes.end());
  return verdict;
}

report::Table designs_table(const DesignStudy& study, double within, report::Medium medium) {
  const bool on_page = medium == report::Medium::page;
  report::Table table{
      {"Design", "Switches", "Optics", "Price", "Power", "Step", "Slowdown", "Cost a day"}};
  if (on_page) {
    table.columns.insert(table.columns.end() - 1, {"Margin", "Fabric a day", "Slowdown a day"});
  }
  for (const Design& design : study.designs) {
    const bool is_best = &design == &study.designs[study.best];
    std::vector<report::Cell>& row = table.rows.emplace_back();
    row = {{design.name + (is_best && !on_page ? " *" : ""), is_best ? Tone::good : Tone::plain},
           with_commas(design.parts.switches),
           with_commas(design.parts.optics),
           price_text(design.parts.dollars),
           power_text(design.parts.watts),
           microseconds_text(design.step_us()),
           {percent_text(design.slowdown), design.slowdown > within ? Tone::warning : Tone::plain},
           dollars_text(design.dollars_per_day())};
    if (!on_page) continue;
    row.insert(row.end() - 1, {percent_text(design.margin), dollars_text(design.fabric_per_day()),
                               dollars_text(design.slowdown_per_day())});
  }
  return table;
}

report::Chart price_and_time_chart(const DesignStudy& study, double within) {
  const double fastest = study.designs[study.fastest].step_us();
  const double slowest = std::ranges::max(study.designs, {}, &Design::slowdown).step_us();
  const double room = 0.1 * std::max(slowest - fastest, fastest * std::max(within, 0.01));
  report::Chart chart{
      .kind = report::Chart::Kind::scatter,
      .title = "Price against step time",
      .x = {"Price of the parts", "$"},
      .y = {"Step time", "us", false, std::max(fastest - room, 0.0),
            std::max(slowest, fastest * (1 + within)) + room},
      .y_marks = {{fmt::format("{:.4g}% over the fastest", 100 * within), fastest * (1 + within)}},
      .note = "Each point is a design. The choice is the leftmost under the line",
      .wide = true};
  for (const Design& design : study.designs) {
    const std::string group =
        study.rows.size() > 1 ? study.rows[design.row].name : layout_name(design);
    auto curve = std::ranges::find(chart.curves, group, &report::Curve::name);
    if (curve == chart.curves.end()) curve = chart.curves.insert(curve, {group});
    curve->x.push_back(design.parts.dollars);
    curve->y.push_back(design.step_us());
    curve->notes.push_back(design.name);
  }
  const Design& best = study.designs[study.best];
  chart.x_marks = {{"the choice: " + best.name, best.parts.dollars}};
  return chart;
}

report::Chart daily_cost_chart(const DesignStudy& study) {
  constexpr std::size_t kMostBars = 12;
  std::vector<const Design*> designs;
  for (const Design& design : study.designs) designs.push_back(&design);
  std::ranges::stable_sort(designs, {}, &Design::dollars_per_day);
  designs.resize(std::min(designs.size(), kMostBars));
  report::Chart chart{
      .kind = report::Chart::Kind::stacked_bars,
      .title = "Cost a day",
      .y = {"Cost a day", "$"},
      .curves = {{"The fabric"}, {"GPUs that wait for it"}},
      .note = fmt::format("The {} that cost least in all", count_of(designs.size(), "design"))};
  for (const Design* design : designs) {
    chart.categories.push_back(design->name);
    chart.curves[0].y.push_back(design->fabric_per_day());
    chart.curves[1].y.push_back(design->slowdown_per_day());
  }
  return chart;
}

report::Section winner_section(const Design& best) {
  Value scenario(Value::Map{});
  scenario.edit("topology") = best.topology;
  report::Section section{"Settings to copy"};
  if (!best.changes.empty()) {
    section.add(
        report::Code{"For weft run, check or availability", set_flags(best.changes) + '\n'});
  }
  section.add(page_only(report::Code{"Or in place of the scenario's topology", to_yaml(scenario)}));
  return section;
}

std::vector<report::Block> left_out_blocks(const DesignStudy& study) {
  if (study.left_out.empty()) return {};
  report::Table table{{"Design", "Why"}};
  for (const Design& design : study.left_out) table.rows.push_back({design.name, design.left_out});
  return {page_only(table),
          text_only(report::Line{fmt::format("It leaves out {}; --json says why.",
                                             count_of(study.left_out.size(), "design"))})};
}

Json one_design_json(const Design& design) {
  Json json = {{"name", design.name},
               {"set", changes_json(design.changes)},
               {"layout", layout_name(design)},
               {"planes", design.planes}};
  if (const auto& shape = design.shape) {
    json["tiers"] = shape->tiers();
    json["oversubscription"] = {{"leaves", shape->leaf_oversubscription()},
                                {"spines", shape->spine_oversubscription()}};
  }
  json["parts"] = design.parts.lines.empty() ? Json() : parts_json(design.parts);
  if (!design.has_run) {
    json["reason"] = design.left_out;
    return json;
  }
  json.update({{"time_us", design.time_us},
               {"margin", design.margin},
               {"slowdown", design.slowdown},
               {"communication_share", design.communication_share},
               {"fabric_per_day", design.fabric_per_day()},
               {"slowdown_per_day", design.slowdown_per_day()},
               {"dollars_per_day", design.dollars_per_day()}});
  return json;
}

}  // namespace

report::Document design_document(const DesignStudy& study, double within) {
  using report::Medium;
  report::Document document{.command = "design",
                            .title = study.name,
                            .subtitle = "job " + study.job,
                            .verdict = design_verdict(study, within)};
  if (study.designs.empty()) {
    document.sections = {{"Left out", left_out_blocks(study)}};
    return document;
  }
  const Design& best = study.designs[study.best];
  document.subtitle +=
      fmt::format(" on {}; {}; {} engine", count_of(best.gpus, "GPU"),
                  count_of(study.designs.size(), "design"), study.has_flows ? "flow" : "packet");
  document.verdict.paragraphs.push_back(price_basis_text(best.parts));
  document.verdict.paragraphs.push_back(
      fmt::format("The cost a day adds what the slowdown costs on {} at {} an hour.",
                  count_of(best.rates.gpus, "GPU"), dollars_text(best.rates.gpu_hour)));
  document.sections = {
      {"Designs",
       {price_and_time_chart(study, within), text_only(designs_table(study, within, Medium::text)),
        page_only(designs_table(study, within, Medium::page))}},
      winner_section(best),
      {"Its parts",
       {page_only(parts_table(best.parts)), parts_chart(best.parts), daily_cost_chart(study)}},
      {"Left out", left_out_blocks(study)}};
  return document;
}

Json design_json(const DesignStudy& study, double within) {
  Json json = document_head("design", study.name);
  const bool any = !study.designs.empty();
  json.update({{"job", study.job},
               {"within", within},
               {"engine", study.has_flows ? "flow" : "packet"},
               {"best", any ? Json(study.best) : Json()},
               {"fastest", any ? Json(study.fastest) : Json()},
               {"notes", study.notes},
               {"designs", Json::array()},
               {"left_out", Json::array()}});
  for (const Design& design : study.designs) json["designs"].push_back(one_design_json(design));
  for (const Design& design : study.left_out) json["left_out"].push_back(one_design_json(design));
  return json;
}

void write_designs_csv(std::ostream& out, const DesignStudy& study) {
  using Fixed = CsvWriter::Fixed;
  CsvWriter csv(out, kDesignsColumns);
  for (const Design& design : study.designs) {
    const Parts& parts = design.parts;
    csv.row(design.name, &design == &study.designs[study.best], layout_name(design),
            design.shape ? std::optional(design.shape->tiers()) : std::nullopt, design.planes,
            parts.switches, parts.cables, parts.optics, Fixed{parts.dollars, 2},
            Fixed{parts.watts, 1}, design.time_us, Fixed{design.margin, 4},
            Fixed{design.slowdown, 6}, Fixed{design.fabric_per_day(), 2},
            Fixed{design.slowdown_per_day(), 2}, Fixed{design.dollars_per_day(), 2});
  }
}

}  // namespace weft
