#include "packet/audit.hpp"

#include <algorithm>

#include "packet/readings.hpp"
#include "settings/quantity_text.hpp"

namespace weft {

void audit(const Scenario& scenario, const Readings& readings, const Results& results) {
  const InTransit& in_transit = readings.in_transit;
  std::int64_t sent = 0;
  std::int64_t delivered = 0;
  for (const NicCounters& nic : readings.nics) {
    sent += nic.packets_sent;
    delivered += nic.packets_received;
  }
  WEFT_CHECK(sent == delivered + results.counters.drops + in_transit.queued + in_transit.on_links,
             "audit: {} packets were sent, but {} delivered, {} dropped, {} queued and {} on links",
             sent, delivered, results.counters.drops, in_transit.queued, in_transit.on_links);
  // A link that goes down voids its credits, so then only each switch's own books can be checked.
  if (std::ranges::none_of(scenario.faults, &Fault::down)) {
    WEFT_CHECK(in_transit.credits_out == in_transit.credits_on_links,
               "audit: {} blocks of credit are out, but {} on links", in_transit.credits_out,
               in_transit.credits_on_links);
  }
  for (const JobResult& job : results.jobs) {
    WEFT_CHECK(!job.completed || job.time >= job.ideal,
               "audit: job {} took {}, under its lower bound of {}", job.name, to_text(job.time),
               to_text(job.ideal));
  }
}

}  // namespace weft
