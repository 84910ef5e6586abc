// The kinds of job that are patterns of flows, such as incast and permutation.
#include <algorithm>
#include <set>

#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "workload/job_kinds.hpp"

namespace weft {
namespace {

Traffic listed_flows(const Value& job, const JobSite& site) {
  Traffic traffic;
  for (const Value& keys : job["flows"].items()) {
    const Flow flow{site.host(keys["src"], "src"), site.host(keys["dst"], "dst"),
                    keys["size"].bytes(), keys["start"].time()};
    if (flow.src == flow.dst) {
      refuse(keys.where(), "a flow goes from host {} to itself; change src or dst", flow.src);
    }
    traffic.flows.push_back(flow);
  }
  return traffic;
}

/// The senders are dealt out to the receivers in turn.
Traffic incast(const Value& job, const JobSite& site) {
  const std::vector<HostId> receivers = site.hosts(job["to"], "to");
  if (receivers.empty()) refuse(job["to"].where(), "to lists no host; name one or more");
  const std::set<HostId> receiving(receivers.begin(), receivers.end());
  Traffic traffic;
  for (const HostId host : site.hosts(job["hosts"], "hosts")) {
    if (!receiving.contains(host)) {
      traffic.flows.push_back(
          {host, receivers[traffic.flows.size() % receivers.size()], job["size"].bytes()});
    } else if (job["hosts"].given()) {
      refuse(job["to"].where(), "to: host {} is also among the senders; take it out of hosts",
             host);
    }
  }
  return traffic;
}

Traffic pair_up(const std::vector<HostId>& senders, const std::vector<HostId>& receivers,
                Bytes size) {
  Traffic traffic;
  for (std::size_t i = 0; i < senders.size(); ++i) {
    traffic.flows.push_back({senders[i], receivers[i], size});
  }
  return traffic;
}

Traffic shift(const Value& job, const JobSite& site) {
  const std::vector<HostId> senders = site.group(job);
  const std::int64_t count = std::ssize(senders);
  const std::int64_t by = (job["by"].integer() % count + count) % count;
  if (by == 0) {
    refuse(job["by"].where(), "by: each of the {} hosts would send to itself; use 1 to {}", count,
           count - 1);
  }
  std::vector<HostId> receivers = senders;
  std::rotate(receivers.begin(), receivers.begin() + by, receivers.end());
  return pair_up(senders, receivers, job["size"].bytes());
}

Traffic permutation(const Value& job, const JobSite& site) {
  const std::vector<HostId> senders = site.group(job);
  std::vector<HostId> receivers = senders;
  Random random = site.repetition.seed.of("permutation").stream();
  // About one shuffle in three leaves nobody in place.
  while (!std::ranges::equal(senders, receivers, std::not_equal_to())) random.shuffle(receivers);
  return pair_up(senders, receivers, job["size"].bytes());
}

Traffic poisson(const Value& job, const JobSite& site) {
  const std::vector<HostId> hosts = site.group(job);
  const SizeDistribution sizes = site.sizes(job);
  const double duration = job["duration"].time().real();
  const auto mean_gap = [&](HostId host) {
    return sizes.mean() * 8 * (1_s).real() / (site.host_rate(host).real() * job["load"].number());
  };
  double expected = 0;
  for (const HostId host : hosts) expected += duration / mean_gap(host);
  if (expected > limits::kFlows) {
    refuse(job.where(),
           "about {:.0f} flows are past the limit of {}; shorten the duration or use larger sizes",
           expected, with_commas(limits::kFlows));
  }
  Traffic traffic;
  for (std::size_t index = 0; index < hosts.size(); ++index) {
    Random random = site.repetition.seed.of("poisson").of(hosts[index]).stream();
    const double gap = mean_gap(hosts[index]);
    double at = gap * random.exponential();
    while (at < duration) {
      const HostId to = hosts[(index + 1 + random.below(hosts.size() - 1)) % hosts.size()];
      traffic.flows.push_back(
          {hosts[index], to, sizes.draw(random), Time(static_cast<std::int64_t>(at))});
      at += gap * random.exponential();
    }
  }
  if (traffic.flows.empty()) {
    refuse(job.where(),
           "no flow happens to start in that duration; raise the load or the duration");
  }
  return traffic;
}

}  // namespace

void add_patterns(JobKinds& kinds) {
  const auto add = [&kinds](Kind kind, Traffic (*build)(const Value&, const JobSite&)) {
    kinds.add(std::move(kind), [build](const Value& job, const JobSite& site) {
      return flow_job(job, build(job, site), site.repetition);
    });
  };
  const Params each_sends = hosts_and_size("The hosts; all by default", "What each host sends");
  const Param flow = param::group(
      "", "",
      {param::host("src", "The sender").required(), param::host("dst", "The receiver").required(),
       each_sends[1], param::time("start", "0", "From the end of the iteration's compute pause")});
  add({"flows",
       "The flows that you list",
       {param::list("flows", "Each has a connection of its own", flow).required()}},
      listed_flows);
  add({"incast", "Many hosts send to one, or to a few",
       hosts_and_size("The senders; all but `to` by default", "What each host sends") +
           Params{param::members("to",
                                 "The receiver, or several, to which the senders are dealt in turn")
                      .required()}},
      incast);
  add({"shift", "The i-th host sends to the (i + by)-th, wrapping round",
       each_sends + Params{param::integer("by", "", "The distance").required().range(-1e9, 1e9)}},
      shift);
  add({"permutation", "A seeded random pairing, nobody to itself", each_sends}, permutation);
  add({"poisson", "Each host starts flows at random times, to random other hosts",
       Params{each_sends[0],
              param::number("load", "", "The payload offered, as a share of each host's rate")
                  .required()
                  .range(1e-6, 10),
              param::time("duration", "", "For how long flows start").required()} +
           size_or_sizes("The size of every flow")},
      poisson);
}

}  // namespace weft
