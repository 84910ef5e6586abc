// A run's flows, ports, probes and traced packets, as CSV.
#pragma once

#include <iosfwd>

#include "results/results.hpp"
#include "scenario/scenario.hpp"

namespace weft {

/// Those of format 1, by which `--out` knows its own tables. Further columns follow them.
inline constexpr const char* kFlowsColumns =
    "job,src,dst,bytes,start_us,fct_us,ideal_us,slowdown,retransmits,goodput_gbps,active_us";
inline constexpr const char* kPortsColumns =
    "node,port,peer,tx_bytes,tx_packets,peak_queue_bytes,drops,ecn_marks,pfc_pauses,"
    "pfc_pauses_received,paused_us,headroom_drops,rate_gbps,utilisation,trims,credit_stalls";
inline constexpr const char* kProbesColumns = "probe,quantity,time_us,value";
inline constexpr const char* kTraceColumns =
    "src,dst,qp,psn,sent_us,time_us,event,node,port,peer,queue_bytes,message,offset,order";

void write_flows_csv(std::ostream& stream, const Results& results);
void write_ports_csv(std::ostream& stream, const Graph& graph, const Results& results);
void write_probes_csv(std::ostream& stream, const Results& results);
void write_trace_csv(std::ostream& stream, const Graph& graph, const Results& results);

}  // namespace weft
