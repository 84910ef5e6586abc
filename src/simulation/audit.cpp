#include "simulation/audit.hpp"

#include <algorithm>

#include "core/quantity_text.hpp"

namespace weft {

void audit(const Scenario& scenario, const Fabric& fabric, const Results& results,
           const InFlight& in_flight) {
  std::int64_t sent = 0;
  std::int64_t delivered = 0;
  std::int64_t queued = 0;
  for (const Host& host : fabric.hosts()) {
    sent += host.nic().counters().packets_sent;
    delivered += host.nic().counters().packets_received;
    queued += host.nic().queued_packets();
  }
  for (const Switch& node : fabric.switches()) queued += node.audit();
  WEFT_CHECK(sent == delivered + results.counters.drops + queued + in_flight.packets,
             "audit: {} packets were sent, but {} delivered, {} dropped, {} queued and {} on links",
             sent, delivered, results.counters.drops, queued, in_flight.packets);
  // A link that goes down voids its credits, so then only each switch's own books can be checked.
  if (scenario.credits() && std::ranges::none_of(scenario.faults, &Fault::down)) {
    std::int64_t missing = 0;
    for (const PortResult& port : results.ports) {
      missing += fabric.port(port.node, port.port).credits()->outstanding();
    }
    WEFT_CHECK(missing == in_flight.credit_blocks,
               "audit: {} blocks of credit are out, but {} on links", missing,
               in_flight.credit_blocks);
  }
  for (const JobResult& job : results.jobs) {
    WEFT_CHECK(!job.completed || job.time >= job.ideal,
               "audit: job {} took {}, under its lower bound of {}", job.name, to_text(job.time),
               to_text(job.ideal));
  }
}

}  // namespace weft
