// The kind of job that moves each request's KV cache from prefill to decode hosts.
#include <algorithm>
#include <map>

#include "core/histogram.hpp"
#include "core/limits.hpp"
#include "core/spelling.hpp"
#include "workload/job_kinds.hpp"

namespace weft {
namespace {

/// Each request is `shards` flows in a row, in the order of their starts.
class Inference final : public FlowList {
 public:
  Inference(Traffic traffic, std::size_t shards, const Repetition& repetition)
      : FlowList(std::move(traffic), repetition), shards_(shards) {}

  /// A request's transfer ends with its slowest shard.
  std::vector<Figure> figures(
      const std::vector<Time>& /*iterations*/,
      const std::function<RankOutcome(std::size_t)>& outcome) const override {
    struct Request {
      std::size_t shards_done = 0;
      Time slowest;
    };
    std::map<std::pair<std::size_t, std::size_t>, Request> requests;  // by iteration and number
    for (std::size_t rank = 0; rank < hosts().size(); ++rank) {
      const std::vector<std::uint32_t>& sends = sends_of(rank);
      const std::vector<Time> times = outcome(rank).flow_times;
      for (std::size_t index = 0; index < times.size(); ++index) {
        if (times[index] == kNever) continue;
        Request& request = requests[{index / sends.size(), sends[index % sends.size()] / shards_}];
        ++request.shards_done;
        request.slowest = std::max(request.slowest, times[index]);
      }
    }
    std::vector<Time> times;
    for (const auto& entry : requests) {
      if (entry.second.shards_done == shards_) times.push_back(entry.second.slowest);
    }
    if (times.empty()) return {{"requests", 0}};
    std::ranges::sort(times);
    const auto quantile = [&times](double share) {
      return in_us(times[static_cast<std::size_t>(nearest_rank(share, std::ssize(times)))]);
    };
    return {{"requests", static_cast<double>(times.size())},
            {"transfer_p50_us", quantile(0.5)},
            {"transfer_p99_us", quantile(0.99)},
            {"transfer_max_us", in_us(times.back())}};
  }

 private:
  std::size_t shards_;
};

std::vector<HostId> instance_hosts(const Value& job, const std::string& key, const JobSite& site) {
  std::vector<HostId> hosts = site.hosts(job[key], key);
  if (std::ssize(hosts) % job["tp"].integer() != 0) {
    refuse(job[key].where(), "{}: {} hosts do not form instances of tp {}; list a multiple of it",
           key, hosts.size(), job["tp"].integer());
  }
  return hosts;
}

std::unique_ptr<Workload> build_inference(const Value& job, const JobSite& site) {
  const std::vector<HostId> prefill = instance_hosts(job, "prefill", site);
  std::vector<HostId> decode = instance_hosts(job, "decode", site);
  std::vector<HostId> both = prefill;
  both.insert(both.end(), decode.begin(), decode.end());
  std::ranges::sort(both);
  if (const auto twice = std::ranges::adjacent_find(both); twice != both.end()) {
    refuse(job["decode"].where(), "host {} is in both prefill and decode; keep it in one", *twice);
  }
  const auto shards = static_cast<std::size_t>(job["tp"].integer());
  const std::int64_t requests = job["requests"].integer();
  if (requests * job["tp"].integer() > limits::kFlows) {
    refuse(job.where(), "requests x tp is past the limit of {} flows; use fewer requests",
           with_commas(limits::kFlows));
  }
  const double mean_gap = (1_s).real() / job["rate"].number();
  if (mean_gap * static_cast<double>(requests) > limits::kDuration.real()) {
    refuse(job["rate"].where(), "{} requests would take over a day at this rate; raise it",
           requests);
  }
  const SizeDistribution sizes = site.sizes(job);

  Traffic traffic;
  std::map<std::pair<HostId, HostId>, std::uint32_t> connections;
  Random random = site.repetition.seed.of("requests").stream();
  double at = 0;
  for (std::int64_t request = 0; request < requests; ++request) {
    const std::size_t from = random.below(prefill.size() / shards) * shards;
    const std::size_t to = random.below(decode.size() / shards) * shards;
    const Extent cache{0_B, sizes.draw(random)};
    for (std::size_t shard = 0; shard < shards; ++shard) {
      Flow flow{prefill[from + shard], decode[to + shard],
                cache.part(static_cast<std::int64_t>(shard), job["tp"].integer()).size,
                Time(static_cast<std::int64_t>(at))};
      flow.shares_with =
          connections.emplace(std::pair(flow.src, flow.dst), traffic.flows.size()).first->second;
      traffic.flows.push_back(flow);
    }
    at += mean_gap * random.exponential();
  }
  return std::make_unique<Inference>(std::move(traffic), shards, site.repetition);
}

}  // namespace

void add_inference(JobKinds& kinds) {
  const Params own = {
      param::members("prefill", "The hosts that compute prompts").required(),
      param::members("decode", "The hosts that generate tokens").required(),
      param::integer("tp", "1", "Hosts in an instance. Each sends or gets its share of a cache")
          .range(1, limits::kHosts),
      param::number("rate", "", "Requests a second, at random times").required().range(1e-3, 1e9),
      param::integer("requests", "100", "How many there are").range(1, limits::kFlows)};
  kinds.add({"inference", "Each request's KV cache goes from a prefill to a decode instance",
             own + size_or_sizes("The KV cache of one request")},
            build_inference);
}

}  // namespace weft
