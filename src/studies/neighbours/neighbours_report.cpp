#include "studies/neighbours/neighbours_report.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/tally.hpp"
#include "report/summary.hpp"
#include "report/wording.hpp"
#include "settings/quantity_text.hpp"
#include "studies/report_parts.hpp"

namespace weft {
namespace {

constexpr std::size_t kSharedLinksListed = 8;

/// A job in its row.
struct Neighbour {
  const NeighbourRow* row;
  const NeighbouredJob* job;

  const std::string& name_of(JobId id) const { return row->scenario.jobs[id].name; }
  std::string title() const {
    return (row->name.empty() ? "" : row->name + ": ") + name_of(job->job);
  }
  double cost_per_day() const { return job->worst ? job->rates.per_day(job->slowdown()) : 0; }
  std::span<const SharedLink> listed_links() const {
    return std::span(job->links).first(std::min(job->links.size(), kSharedLinksListed));
  }
  std::vector<std::string> ends(const SharedLink& link) const {
    const Graph& graph = row->scenario.graph;
    return {graph.name(link.node), peer_name(graph, link.node, link.port)};
  }
  std::string link_text(const SharedLink& link) const {
    return fmt::to_string(fmt::join(ends(link), " -> "));
  }
  std::string links_text() const {
    if (job->links.empty()) return job->worst ? "no link in common" : "-";
    const std::size_t more = job->links.size() - 1;
    return link_text(job->links[0]) + (more > 0 ? fmt::format(" and {} more", more) : "");
  }
};

std::vector<Neighbour> all_neighbours(const NeighbourStudy& study) {
  std::vector<Neighbour> all;
  for (const NeighbourRow& row : study.rows) {
    for (const NeighbouredJob& job : row.jobs) all.push_back({&row, &job});
  }
  return all;
}

report::Verdict victim_verdict(const Neighbour& victim, JobId culprit) {
  const NeighbouredJob& job = *victim.job;
  const std::string& worst = victim.name_of(culprit);
  return {report::Tone::warning,
          fmt::format("{} takes {} longer than alone, most of all because of job {}",
                      victim.title(), percent_text(job.slowdown()), worst),
          {fmt::format("Without job {} it would take {}, against {} now and {} alone.", worst,
                       microseconds_text(job.without_us[culprit]), microseconds_text(job.time_us),
                       microseconds_text(job.alone_us)),
           job.links.empty()
               ? "The two load no link in common, so the harm comes by way of pauses, a shared "
                 "buffer, NVLink or a third job."
               : fmt::format("The two meet on {}. Place them apart, or add capacity there.",
                             victim.links_text()),
           fmt::format("The price is for {} at {} an hour, as if the jobs met like this all day.",
                       count_of(job.rates.gpus, "GPU"), dollars_text(job.rates.gpu_hour))},
          {{"Slowdown", percent_text(job.slowdown()), victim.title()},
           {"Worst neighbour", worst},
           {"Cost a day", dollars_text(victim.cost_per_day())}}};
}

report::Verdict neighbours_verdict(const NeighbourStudy& study, std::vector<Neighbour> all) {
  report::Verdict verdict{report::Tone::good, "No job is measurably slower than it is alone"};
  if (all.empty()) verdict = {report::Tone::bad, "No run finished"};
  std::ranges::stable_sort(all, std::greater(),
                           [](const Neighbour& one) { return one.job->slowdown(); });
  for (const Neighbour& one : all) {
    if (!one.job->worst) continue;
    verdict = victim_verdict(one, *one.job->worst);
    break;
  }
  for (const NeighbourRow& row : study.rows) {
    if (row.failure.empty()) continue;
    verdict.points.push_back((row.name.empty() ? "" : row.name + ": ") + row.failure);
    verdict.tone = report::Tone::bad;
  }
  return verdict;
}

report::Table neighbours_table(const std::vector<Neighbour>& all) {
  report::Table table{{"Job", "Alone", "Together", "Slowdown", "Cost a day", "Hurt most by", "On"}};
  for (const Neighbour& one : all) {
    const NeighbouredJob& job = *one.job;
    table.rows.push_back({one.title(), microseconds_text(job.alone_us),
                          microseconds_text(job.time_us), percent_text(job.slowdown()),
                          dollars_text(one.cost_per_day()),
                          job.worst ? one.name_of(*job.worst) : "-", one.links_text()});
  }
  return table;
}

report::Table shared_links_table(const std::vector<Neighbour>& all) {
  report::Table table{{"Job", "Neighbour", "Link", "The job sends", "The neighbour sends"}};
  table.caption = "The most loaded links that each job shares with its worst neighbour";
  for (const Neighbour& one : all) {
    for (const SharedLink& link : one.listed_links()) {
      table.rows.push_back({one.title(), one.name_of(one.job->worst.value()), one.link_text(link),
                            rounded(link.own), rounded(link.others)});
    }
  }
  return table;
}

report::Chart neighbours_chart(std::vector<Neighbour> all) {
  constexpr std::size_t kMostBars = 30;
  std::ranges::stable_sort(all, std::greater(),
                           [](const Neighbour& one) { return one.job->slowdown(); });
  report::Chart chart{.kind = report::Chart::Kind::bars,
                      .title = "Slowdown against running alone",
                      .y = {"Slowdown", "%"},
                      .curves = {{"Among all jobs"}, {"Without its worst neighbour"}}};
  for (const Neighbour& one : std::span(all).first(std::min(all.size(), kMostBars))) {
    const NeighbouredJob& job = *one.job;
    chart.categories.push_back(one.title());
    chart.curves[0].y.push_back(100 * job.slowdown());
    chart.curves[1].y.push_back(100 *
                                (job.slowdown() - (job.worst ? job.slowdown_by(*job.worst) : 0)));
  }
  return chart;
}

Json neighbour_json(const Neighbour& one) {
  const NeighbouredJob& job = *one.job;
  Json json = {{"job", one.name_of(job.job)},
               {"slowdown", job.slowdown()},
               {"worst", job.worst ? Json(one.name_of(*job.worst)) : Json()},
               {"time_us", job.time_us},
               {"alone_us", job.alone_us},
               {"margin", job.margin},
               {"cost_per_day", one.cost_per_day()},
               {"slowdown_by", Json::object()},
               {"links", Json::array()}};
  for (JobId other = 0; other < static_cast<JobId>(job.without_us.size()); ++other) {
    if (other != job.job) json["slowdown_by"][one.name_of(other)] = job.slowdown_by(other);
  }
  for (const SharedLink& link : one.listed_links()) json["links"].push_back(one.ends(link));
  if (!one.row->name.empty()) {
    json.update({{"run", one.row->name}, {"set", changes_json(one.row->changes)}});
  }
  return json;
}

}  // namespace

report::Document neighbours_document(const NeighbourStudy& study) {
  const Scenario& scenario = study.rows[0].scenario;
  const std::vector<Neighbour> all = all_neighbours(study);
  report::Document document{
      .command = "compare",
      .title = scenario.name,
      .subtitle = fmt::format("each job against itself alone; {} engine", name_of(scenario.engine)),
      .verdict = neighbours_verdict(study, all)};
  if (all.empty()) return document;
  document.sections = {{"Jobs", {neighbours_table(all), neighbours_chart(all)}}};
  const report::Table links = shared_links_table(all);
  if (!links.rows.empty()) document.sections.push_back({"Shared links", {page_only(links)}});
  return document;
}

Json neighbours_json(const NeighbourStudy& study) {
  Json json = document_head("compare", study.rows[0].scenario.name);
  json.update({{"engine", name_of(study.rows[0].scenario.engine)},
               {"neighbours", Json::array()},
               {"failed", Json::array()}});
  for (const Neighbour& one : all_neighbours(study)) {
    json["neighbours"].push_back(neighbour_json(one));
  }
  for (const NeighbourRow& row : study.rows) {
    if (!row.failure.empty()) {
      json["failed"].push_back({{"run", or_null(row.name)}, {"reason", row.failure}});
    }
  }
  return json;
}

}  // namespace weft
