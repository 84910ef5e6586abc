#pragma once

#include <stdexcept>

#include "analysis/batch.hpp"
#include "analysis/changes.hpp"
#include "analysis/lab/site.hpp"

namespace weft {

/// Ends a test that this fabric has no part for.
class NotApplicable : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Ends a test whose traffic did not finish, which fails it.
class TrafficStalled : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What a test puts on the fabric. Jobs and faults are YAML.
struct Trial {
  std::string situation;  ///< such as "with a link down"
  std::vector<std::string> jobs;
  std::vector<std::string> faults = {};
  Changes changes = {};
  bool telemetry = false;
};

/// The user's fabric, ready for trials. It keeps its own faults, and loses its jobs.
class Bench {
 public:
  Bench(ScenarioLoader load, Batch& batch);

  const Scenario& fabric() const { return fabric_; }
  const Site& site() const { return site_; }
  Results run(const Trial& trial) const;

  /// Its place in `Results::ports`, and in the telemetry.
  PortIndex index_of(SitePort port) const;
  const Graph::End& end_of(SitePort port) const {
    return fabric_.graph.ports(port.node)[port.port];
  }
  Rate rate_of(SitePort port) const { return fabric_.graph.cable(end_of(port)).rate; }
  /// Such as "leaf0 -> spine3".
  std::string name_of(SitePort port) const;
  /// The keys by which a fault or an override names the port's link.
  std::string selector_of(SitePort port) const;

  /// What a host sends in `time`, or in more on long cables, within bounds on the packets.
  Bytes size_for(Time time, std::int64_t most_packets) const;

 private:
  ScenarioLoader load_;
  Batch& batch_;
  Scenario fabric_;
  Site site_;
};

}  // namespace weft
