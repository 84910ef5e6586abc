#include "report/tables.hpp"

#include <fmt/ostream.h>

#include "formats/csv.hpp"
#include "report/names.hpp"

namespace weft {

void write_flows_csv(std::ostream& out, const Results& results) {
  out << "job,src,dst,bytes,start_us,fct_us,ideal_us,slowdown,retransmits,goodput_gbps,active_us\n";
  for (const JobResult& job : results.jobs) {
    const std::string name = cell(job.name);
    for (const FlowResult& flow : job.flows) {
      const FlowRecord& record = flow.record;
      fmt::print(out, "{},{},{},{},{},", name, record.src, record.dst, record.bytes.count(),
                 in_us(record.start));
      if (flow.completed()) {
        fmt::print(out, "{},{},{:.4f},{},{:.6g},{}\n", in_us(flow.completion_time()),
                   in_us(flow.ideal), flow.slowdown(), record.retransmits, flow.goodput_gbps(),
                   in_us(record.active));
      } else {
        fmt::print(out, ",,,{},,\n", record.retransmits);
      }
    }
  }
}

void write_ports_csv(std::ostream& out, const Graph& graph, const Results& results) {
  out << "node,port,peer,tx_bytes,tx_packets,peak_queue_bytes,drops,ecn_marks,pfc_pauses,pfc_"
         "pauses_received,paused_us,"
         "headroom_drops,rate_gbps,utilisation,trims,credit_stalls\n";
  for (const PortResult& port : results.ports) {
    const PortCounters& counters = port.counters;
    fmt::print(out, "{},{},{},{},{},{},{},{},{},{},{},{},{},{:.4f},{},{}\n",
               cell(graph.name(port.node)), port.port, cell(peer_name(graph, port.node, port.port)),
               counters.tx_bytes.count(), counters.tx_packets, counters.peak_queue.count(),
               counters.drops, counters.ecn_marks, counters.pauses_sent, counters.pauses_received,
               in_us(counters.paused_time), counters.headroom_drops,
               in_gbps(graph.cable(graph.ports(port.node)[port.port]).rate),
               utilisation(graph, port, results.simulated), counters.trims, counters.credit_stalls);
  }
}

void write_probes_csv(std::ostream& out, const Results& results) {
  out << "probe,quantity,time_us,value\n";
  for (const ProbeSeries& series : results.probes) {
    const std::string name = cell(series.probe);
    for (const ProbeSeries::Point& point : series.points) {
      fmt::print(out, "{},{},{},{}\n", name, series.quantity, in_us(point.at), point.value);
    }
  }
}

void write_trace_csv(std::ostream& out, const Graph& graph, const Results& results) {
  out << "src,dst,qp,psn,sent_us,time_us,event,node,port,peer,queue_bytes,message,offset,order\n";
  for (const TraceRecord& step : results.trace) {
    const TraceEvent& event = step.event;
    fmt::print(out, "{},{},{},{},{},{},{},{},{},{},{},{},{},{}\n", step.src, step.dst,
               step.connection, step.psn, in_us(step.sent_at), in_us(event.at), name_of(event.what),
               cell(graph.name(event.node)), event.port,
               cell(peer_name(graph, event.node, event.port)), event.queue.count(),
               step.address.message, step.address.offset.count(),
               event.what == TraceEvent::What::placed ? std::to_string(event.order) : "");
  }
}

}  // namespace weft
