#include "report/json.hpp"

#include <nlohmann/json.hpp>

#include "report/names.hpp"

namespace weft {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json to_json(const Value& value) {
  if (value.is<bool>()) return value.boolean();
  if (value.is<std::int64_t>()) return value.integer();
  if (value.is<double>()) return value.number();
  if (value.is<Bytes>()) return value.bytes().count();
  if (value.is_scalar()) return value.text();
  Json json;
  if (value.is<Value::List>()) {
    json = Json::array();
    for (const Value& item : value.items()) json.push_back(to_json(item));
  } else if (value.given()) {
    json = Json::object();
    for (const Value::Entry& entry : value.entries()) json[entry.key] = to_json(entry.value);
  }
  return json;
}

Json fabric_json(const Graph& graph) {
  return {
      {"hosts", graph.hosts()}, {"switches", graph.switches()}, {"links", graph.links().size()}};
}

Json job_json(const JobResult& job) {
  Json json = {{"completed", job.completed}};
  if (!job.completed) json["reason"] = job.reason;
  if (job.background) json["background"] = true;
  json["start_us"] = in_us(job.start);
  json["time_us"] = in_us(job.time);
  json["ideal_us"] = in_us(job.ideal);
  Json& iterations = json["iterations_us"] = Json::array();
  for (const Time iteration : job.iterations) iterations.push_back(in_us(iteration));
  json["flows"] = job.flows.size();
  json["bytes"] = job.bytes.count();
  const Spread& fct = job.fct_us;
  json["fct_us"] = {
      {"min", fct.min}, {"mean", fct.mean}, {"p50", fct.p50}, {"p99", fct.p99}, {"max", fct.max}};
  const Spread& goodput = job.goodput_gbps;
  json["goodput_gbps"] = {
      {"min", goodput.min}, {"p01", goodput.p01}, {"mean", goodput.mean}, {"max", goodput.max}};
  const Histogram& latency = job.packet_latency;
  json["packet_latency_us"] = {{"p50", in_us(Time(latency.quantile(0.5)))},
                               {"p99", in_us(Time(latency.quantile(0.99)))},
                               {"max", in_us(Time(latency.max()))}};
  json["algbw_GBps"] = job.algbw_gbytes;
  json["busbw_GBps"] = job.busbw_gbytes;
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
          {"message", step.address.message},
          {"offset", step.address.offset.count()},
          {"order", event.what == TraceEvent::What::placed ? Json(event.order) : Json()}};
}

}  // namespace

std::string results_json(const Scenario& scenario, const Results& results, bool with_trace) {
  Json json = {{"format", kFormat},
               {"name", scenario.name},
               {"seed", scenario.seed},
               {"completed", results.completed},
               {"simulated_us", in_us(results.simulated)},
               {"fabric", fabric_json(scenario.graph)}};
  for (const JobResult& job : results.jobs) json["jobs"][job.name] = job_json(job);
  for (const auto& [name, count] : named_counters(results.counters)) json["counters"][name] = count;
  json["integrity"] = {{"checked_bytes", results.checked.count()},
                       {"corrupt_bytes", results.corrupt.count()}};
  if (with_trace) {
    Json& trace = json["trace"] = Json::array();
    for (const TraceRecord& step : results.trace) trace.push_back(trace_json(scenario.graph, step));
  }
  return dump(json);
}

std::string check_json(const Scenario& scenario) {
  return dump({{"fabric", fabric_json(scenario.graph)}, {"scenario", to_json(scenario.settings)}});
}

std::string scenario_json(const Value& settings) { return dump(to_json(settings)); }

}  // namespace weft
