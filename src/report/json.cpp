#include "report/json.hpp"

#include <tuple>
#include <utility>

#include "report/parts_report.hpp"
#include "report/wording.hpp"
#include "simulation/estimate.hpp"

namespace weft {
namespace {

Json fabric_json(const Graph& graph) {
  return {
      {"hosts", graph.hosts()}, {"switches", graph.switches()}, {"links", graph.links().size()}};
}

void add_flow_spreads(Json& json, const Spread& fct, const Spread& goodput) {
  json["fct_us"] = {
      {"min", fct.min}, {"mean", fct.mean}, {"p50", fct.p50}, {"p99", fct.p99}, {"max", fct.max}};
  json["goodput_gbps"] = {
      {"min", goodput.min}, {"p01", goodput.p01}, {"mean", goodput.mean}, {"max", goodput.max}};
}

/// Null under the flow engine.
Json if_packets(const Results& results, const Json& figure) {
  return results.has_packets() ? figure : Json();
}

Json counters_json(const Counters& counters) {
  Json json;
  for (const auto& [name, count] : counters.named()) json[std::string(name)] = or_null(count);
  return json;
}

Json tenant_json(const Results& results, const TenantResult& tenant) {
  Json json = {{"hosts", tenant.hosts},
               {"jobs", tenant.jobs},
               {"flows", tenant.flows},
               {"bytes", tenant.bytes.count()},
               {"retransmits", if_packets(results, tenant.retransmits)}};
  add_flow_spreads(json, tenant.fct_us, tenant.goodput_gbps);
  return json;
}

Json fault_json(const Results& results, const FaultResult& fault) {
  return {{"kind", fault.kind},
          {"at_us", in_us(fault.at)},
          {"lost_packets", if_packets(results, fault.lost_packets)},
          {"lost_bytes", if_packets(results, fault.lost_bytes.count())},
          {"connections_hit", fault.connections_hit},
          {"bypass_us", if_packets(results, in_us(fault.bypass))},
          {"recovery_us", fault.recovery ? Json(in_us(*fault.recovery)) : Json()}};
}

Json link_json(const Graph& graph, NodeId a, NodeId b) {
  return Json::array({graph.name(a), graph.name(b)});
}

Json straggler_json(const Graph& graph, const Straggler& straggler) {
  Json link;
  if (straggler.link) {
    const auto [node, port] = *straggler.link;
    link = link_json(graph, node, graph.ports(node)[port].peer);
  }
  return {{"rank", straggler.rank},
          {"host", graph.name(straggler.host)},
          {"link", link},
          {"delay_us", in_us(straggler.delay)},
          {"gpu_time_lost_us", straggler.gpu_us_lost}};
}

Json live_json(const LiveRecord& live) {
  return {{"slowdown", live.slowdown},
          {"free_running", live.free_running},
          {"kept_up", live.kept_up},
          {"wall_s", live.wall_seconds},
          {"skipped_us", in_us(live.skipped)},
          {"worst_lag_us", in_us(live.worst_lag)},
          {"processes", live.processes},
          {"datagrams", live.datagrams},
          {"late_datagrams", live.late_datagrams},
          {"rejected_datagrams", live.rejected_datagrams},
          {"lost_datagrams", live.lost_datagrams}};
}

Json extrapolation_json(const Extrapolation& record) {
  Json stretches = Json::array();
  for (const Extrapolation::Stretch& stretch : record.stretches) {
    stretches.push_back({{"first_iteration", stretch.first},
                         {"iterations", stretch.iterations},
                         {"start_us", in_us(stretch.start)},
                         {"time_us", in_us(stretch.length)},
                         {"samples", stretch.samples},
                         {"margin", stretch.margin}});
  }
  return {{"job", or_null(record.job)},
          {"simulated_iterations", record.simulated},
          {"extrapolated_iterations", record.extrapolated()},
          {"trial_iterations", 0},
          {"stretches", stretches},
          {"reason", or_null(record.reason)}};
}

Json probe_json(const ProbeSeries& series) {
  Json json = {{"probe", series.probe},
               {"quantity", series.quantity},
               {"time_us", Json::array()},
               {"value", Json::array()}};
  for (const ProbeSeries::Point& point : series.points) {
    json["time_us"].push_back(in_us(point.at));
    json["value"].push_back(point.value);
  }
  return json;
}

Json job_json(const Graph& graph, const Results& results, const JobResult& job) {
  Json json = {{"completed", job.completed}};
  if (!job.completed) json["reason"] = job.stop.text();
  if (job.background) json["background"] = true;
  json["start_us"] = in_us(job.start);
  json["time_us"] = in_us(job.time);
  json["ideal_us"] = in_us(job.ideal);
  Json& iterations = json["iterations_us"] = Json::array();
  for (const Time iteration : job.iterations) iterations.push_back(in_us(iteration));
  json["flows"] = job.flows.size();
  json["bytes"] = job.bytes.count();
  add_flow_spreads(json, job.fct_us, job.goodput_gbps);
  const Histogram& latency = job.packet_latency;
  json["packet_latency_us"] = {{"p50", in_us(Time(latency.quantile(0.5)))},
                               {"p99", in_us(Time(latency.quantile(0.99)))},
                               {"max", in_us(Time(latency.max()))}};
  const Histogram& distance = job.reorder_distance;
  json["reorder_distance"] = {
      {"p50", distance.quantile(0.5)}, {"p99", distance.quantile(0.99)}, {"max", distance.max()}};
  for (const char* key : {"packet_latency_us", "reorder_distance"}) {
    for (Json& figure : json[key]) figure = if_packets(results, figure);
  }
  json["algbw_GBps"] = job.algbw_gbytes;
  json["busbw_GBps"] = job.busbw_gbytes;
  for (const Figure& figure : job.figures) json[figure.name] = figure.value;
  Json& by_size = json["slowdown_by_size"] = Json::array();
  for (const auto& [up_to, flows, slowdown] : job.by_size) {
    by_size.push_back({{"up_to_bytes", up_to.count()},
                       {"flows", flows},
                       {"p50", slowdown.p50},
                       {"p95", slowdown.p95},
                       {"p99", slowdown.p99},
                       {"max", slowdown.max}});
  }
  if (job.collective) {
    json["straggler"] = job.straggler ? straggler_json(graph, *job.straggler) : Json();
  }
  return json;
}

Json trace_json(const Graph& graph, const TraceRecord& step) {
  const TraceEvent& event = step.event;
  return {{"src", step.src},
          {"dst", step.dst},
          {"qp", step.connection},
          {"psn", step.psn},
          {"sent_us", in_us(step.sent_at)},
          {"time_us", in_us(event.at)},
          {"event", name_of(event.what)},
          {"node", graph.name(event.node)},
          {"port", event.port},
          {"peer", peer_name(graph, event.node, event.port)},
          {"queue_bytes", event.queue.count()},
          {"message", step.message},
          {"offset", step.offset.count()},
          {"order", event.what == TraceEvent::What::placed ? Json(event.order) : Json()}};
}

}  // namespace

Json results_document(const Scenario& scenario, const Results& results) {
  Json json = {{"format", kFormat},
               {"name", scenario.name},
               {"seed", scenario.seed},
               {"completed", results.completed}};
  if (results.interrupted) json["partial"] = true;
  json["simulated_us"] = in_us(results.simulated);
  json["engine"] = {{"kind", name_of(results.engine.kind)},
                    {"margin", results.engine.margin},
                    {"sampled_packets", results.engine.sampled_packets}};
  json["fabric"] = fabric_json(scenario.graph);
  for (const JobResult& job : results.jobs) {
    append(json["jobs"], job.name, job_json(scenario.graph, results, job));
  }
  for (const TenantResult& tenant : results.tenants) {
    append(json["tenants"], tenant.name, tenant_json(results, tenant));
  }
  for (const FaultResult& fault : results.faults) {
    append(json["faults"], fault.name, fault_json(results, fault));
  }
  for (const DrainResult& drain : results.drains) {
    const Link& link = scenario.graph.links()[drain.link];
    json["drains"].push_back({{"link", link_json(scenario.graph, link.a, link.b)},
                              {"at_us", in_us(drain.at)},
                              {"drained", drain.drained}});
  }
  json["counters"] = counters_json(results.counters);
  json["integrity"] = {{"checked_bytes", results.checked.count()},
                       {"corrupt_bytes", results.corrupt.count()}};
  if (results.extrapolation) json["extrapolation"] = extrapolation_json(*results.extrapolation);
  if (const auto& zoom = results.zoom) {
    json["zoom"] = {{"at_us", in_us(zoom->at)},
                    {"for_us", in_us(zoom->length)},
                    {"counters", counters_json(zoom->counters)}};
  }
  if (results.live) json["live"] = live_json(*results.live);
  return json;
}

std::string results_json(const Scenario& scenario, const Results& results, bool with_records) {
  Json json = results_document(scenario, results);
  if (!with_records) return dump(json);
  for (const ProbeSeries& series : results.probes) json["probes"].push_back(probe_json(series));
  if (!results.trace.empty()) {
    Json& trace = json["trace"] = Json::array();
    for (const TraceRecord& step : results.trace) trace.push_back(trace_json(scenario.graph, step));
  }
  return dump(json);
}

std::string check_json(const Scenario& scenario) {
  const RunEstimate expected = estimate_run(scenario);
  return dump({{"fabric", fabric_json(scenario.graph)},
               {"parts", parts_json(count_parts(scenario))},
               {"estimate",
                {{"engine", name_of(scenario.engine)},
                 {"packets", std::round(expected.packets)},
                 {"seconds", std::round(expected.seconds * 100) / 100},
                 {"memory_bytes", std::round(expected.memory_bytes)},
                 {"memory_bytes_with_out", std::round(expected.memory_bytes_with_out)}}},
               {"scenario", to_json(scenario.settings)}});
}

std::string scenario_json(const Value& settings) { return dump(to_json(settings)); }

Json marked_partial(Json document) {
  Json marked;
  for (const auto& item : document.items()) {
    append(marked, item.key(), std::move(item.value()));
    if (item.key() == "name") marked["partial"] = true;
  }
  return marked;
}

bool is_marked_partial(const std::string& saved) {
  // It is noted as it goes by, since the parser returns nothing of a text that is cut short.
  bool partial = false;
  Json previous;
  const auto note = [&](int depth, Json::parse_event_t /*event*/, const Json& parsed) {
    if (depth == 1 && std::exchange(previous, parsed) == "partial" && parsed == true) {
      partial = true;
    }
    return depth <= 1;
  };
  std::ignore = Json::parse(saved, note, false);
  return partial;
}

}  // namespace weft
