#include "report/tables.hpp"

#include "io/csv.hpp"
#include "report/figures.hpp"
#include "report/wording.hpp"

namespace weft {

namespace {

/// An empty cell under the flow engine.
template <class Figure>
std::optional<Figure> counted(const Results& results, Figure figure) {
  return results.has_packets() ? std::optional(figure) : std::nullopt;
}

}  // namespace

void write_flows_csv(std::ostream& stream, const Results& results) {
  CsvWriter csv(stream, kFlowsColumns);
  for (const JobResult& job : results.jobs) {
    const std::string name = cell(job.name);
    for (const FlowResult& flow : job.flows) {
      const FlowRecord& record = flow.record;
      csv.add(CsvWriter::Verbatim{name}, record.src, record.dst, record.bytes.count(),
              in_us(record.start));
      if (flow.completed()) {
        csv.row(in_us(flow.completion_time()), in_us(flow.ideal),
                CsvWriter::Fixed{flow.slowdown(), 4}, counted(results, record.retransmits),
                CsvWriter::Significant{flow.goodput_gbps(), 6}, in_us(record.active));
      } else {
        csv.row("", "", "", counted(results, record.retransmits), "", "");
      }
    }
  }
}

void write_ports_csv(std::ostream& stream, const Graph& graph, const Results& results) {
  CsvWriter csv(stream, kPortsColumns);
  for (const PortResult& port : results.ports) {
    const PortCounters& counters = port.counters;
    csv.row(graph.name(port.node), port.port, peer_name(graph, port.node, port.port),
            counters.tx_bytes.count(), counters.tx_packets,
            counted(results, counters.peak_queue.count()), counted(results, counters.drops),
            counted(results, counters.ecn_marks), counted(results, counters.pfc_pauses),
            counted(results, counters.pauses_received),
            counted(results, in_us(counters.paused_time)),
            counted(results, counters.headroom_drops),
            in_gbps(graph.cable(graph.ports(port.node)[port.port]).rate),
            CsvWriter::Fixed{utilisation(graph, port, results.simulated), 4},
            counted(results, counters.trims), counted(results, counters.credit_stalls));
  }
}

void write_probes_csv(std::ostream& stream, const Results& results) {
  CsvWriter csv(stream, kProbesColumns);
  for (const ProbeSeries& series : results.probes) {
    const std::string names = cell(series.probe) + ',' + series.quantity;
    for (const ProbeSeries::Point& point : series.points) {
      csv.row(CsvWriter::Verbatim{names}, in_us(point.at), point.value);
    }
  }
}

void write_trace_csv(std::ostream& stream, const Graph& graph, const Results& results) {
  CsvWriter csv(stream, kTraceColumns);
  for (const TraceRecord& step : results.trace) {
    const TraceEvent& event = step.event;
    csv.row(step.src, step.dst, step.connection, step.psn, in_us(step.sent_at), in_us(event.at),
            name_of(event.what), graph.name(event.node), event.port,
            peer_name(graph, event.node, event.port), event.queue.count(), step.message,
            step.offset.count(),
            event.what == TraceEvent::What::placed ? std::optional(event.order) : std::nullopt);
  }
}

}  // namespace weft
