#include "packet/backlog.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <cmath>
#include <numbers>
#include "wire/transport.hpp"

namespace weft {
namespace {

// Sizes are in bytes, rates in bytes a second, and times in seconds.

/// The hosts that reach each other without going above some tier, and the links that leave them.
struct Region {
  double capacity = 0;
  double links = 0;
  double delay = 0;
  double buffer = 0;  ///< of its highest switches
};

/// Tier 0 has a region for each host, tier 1 for each leaf, and so on.
struct Tier {
  std::vector<std::uint32_t> region_of;  ///< for each host
  std::vector<Region> regions;
};

/// The most that a switch holds of a priority.
double buffer_of(const Scenario& scenario, NodeId node) {
  const SwitchConfig& config = scenario.switch_config(node);
  if (!config.credits && !config.trimming && !config.fixed_pause) return config.pool.real();
  double bytes = 0;
  for (const Graph::End& end : scenario.graph.ports(node)) {
    const Cable& cable = scenario.graph.cable(end);
    const Bytes round_trip = bytes_in(cable.delay * 2, cable.rate);
    if (config.credits) {
      bytes += config.credits->buffer.value_or(std::max(kUsualCreditBuffer, round_trip)).real() *
               scenario.lanes_per_class;
    } else if (config.trimming) {
      bytes += config.trimming->threshold.value_or(round_trip * 6).real();
    } else {
      bytes += (config.fixed_pause->xoff + round_trip).real();
    }
  }
  return std::min(bytes, config.pool.real());
}

void join_to_those_below(const Graph& graph, const std::vector<int>& heights, int height,
                         boost::disjoint_sets_with_storage<>& joined) {
  for (const Link& link : graph.links()) {
    const auto [low, high] = std::minmax(heights[link.a], heights[link.b]);
    if (high == height && low < high) joined.union_set(link.a, link.b);
  }
}

std::vector<Tier> tiers_of(const Scenario& scenario) {
  constexpr int kHighestTier = 4;
  constexpr std::uint32_t kNone = ~0U;
  const Graph& graph = scenario.graph;
  const std::vector<int> heights = graph.heights();
  boost::disjoint_sets_with_storage<> joined(graph.nodes());
  std::vector<Tier> tiers;
  for (int height = 0; height <= std::clamp(std::ranges::max(heights), 1, kHighestTier); ++height) {
    join_to_those_below(graph, heights, height, joined);
    Tier& tier = tiers.emplace_back();
    std::vector<std::uint32_t> numbers(graph.nodes(), kNone);
    for (NodeId node = 0; node < graph.nodes(); ++node) {
      if (heights[node] > height) continue;
      const NodeId root = joined.find_set(node);
      if (numbers[root] == kNone) {
        numbers[root] = static_cast<std::uint32_t>(tier.regions.size());
        tier.regions.emplace_back();
      }
      if (graph.is_host(node)) tier.region_of.push_back(numbers[root]);
      if (heights[node] < height) continue;
      Region& region = tier.regions[numbers[root]];
      if (!graph.is_host(node)) region.buffer += buffer_of(scenario, node);
      for (const Graph::End& end : graph.ports(node)) {
        if (joined.find_set(end.peer) == root) continue;
        region.capacity += bytes_per_second(graph.cable(end).rate);
        region.delay = std::max(region.delay, graph.cable(end).delay / 1_s);
        ++region.links;
      }
    }
  }
  return tiers;
}

struct SendLimit {
  double bytes = 0;
  bool is_by_rate = false;  ///< it is no window, but what leaves before the rate has been cut
};

/// What a job's transport and congestion control let one connection have unacknowledged.
SendLimit send_limit(const Scenario& scenario, const Job& job, Time round_trip) {
  // Measured: how long DCQCN goes on at its full rate after a round trip, and how far Cubic grows.
  constexpr Time kRateReaction = 12_us;
  constexpr Bytes kCubicWindow = 3_MiB;
  const HostId host = job.workload->hosts()[0];
  const NicConfig& nic = scenario.nic_config(job, host);
  const std::span<const Graph::End> ports = scenario.graph.nic_ports(host);
  const Rate rate = scenario.graph.cable(ports[0]).rate;
  const Bytes frame = nic.framing.frame();
  const Bytes product = bytes_in(round_trip, rate);
  Bytes window =
      nic.control.make({rate, round_trip, frame, {round_trip, rate}, nic.framing.mtu})->window();
  if (nic.control_name == "cubic") window = kCubicWindow;
  const bool is_by_rate = window == Bytes::max() && nic.control_name != "none";
  if (is_by_rate) window = product + bytes_in(kRateReaction, rate);
  const double paths = nic.transport.takes_any_order ? static_cast<double>(ports.size()) : 1;
  const Psn span = nic.transport
                       .make_sender({nic.transport.default_timeout},
                                    {round_trip, product.count() / frame.count()})
                       ->limit();
  const double in_span = static_cast<double>(span) * nic.framing.mtu.real();
  return {std::min(window.real() * paths, in_span), is_by_rate && window.real() < in_span};
}

/// The connections that enter a region, or those that leave it.
struct Crossing {
  double rate = 0;
  double hashed_squares = 0;  ///< of the rates of those that keep to one link
  double bytes = 0;
  double windows = 0;
  double bursts = 0;
};

/// The rate that a region's links cannot carry. Hashing loads them unevenly, about normally.
double excess_rate(const Crossing& crossing, const Region& region, double share_arriving) {
  const double beyond = crossing.rate * share_arriving - region.capacity;
  const double spread =
      share_arriving * std::sqrt(crossing.hashed_squares * std::max(region.links - 1, 0.0));
  if (spread == 0) return std::max(beyond, 0.0);
  const double z = beyond / spread / std::numbers::sqrt2;
  return beyond * std::erfc(-z) / 2 +
         spread * std::exp(-z * z) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

/// Jobs that run at the same time. Each host sends its bursts side by side, as fast as it can.
class Overlap {
 public:
  Overlap(const Scenario& scenario, const std::vector<Tier>& tiers)
      : scenario_(scenario), tiers_(tiers), senders_(scenario.graph.hosts()) {
    for (const Tier& tier : tiers) {
      entering_.emplace_back(tier.regions.size());
      leaving_.emplace_back(tier.regions.size());
    }
  }

  Backlog backlog(std::span<const JobLoad> loads) && {
    for (const JobLoad& load : loads) {
      for_each_burst(load, [this](const Burst& burst, double bytes) {
        Sender& sender = senders_[burst.from];
        sender.bytes += bytes;
        sender.first_start = std::min(sender.first_start, burst.start);
        sender.last_start = std::max(sender.last_start, burst.start);
      });
    }
    for (const JobLoad& load : loads) add(load);
    if (bytes_ == 0) return {};
    if (is_by_rate_) slow_the_reaction();
    for (std::size_t tier = 1; tier < tiers_.size(); ++tier) queue_at(tier, leaving_[tier], tier);
    for (std::size_t tier = tiers_.size(); tier-- > 0;) {
      queue_at(tier, entering_[tier], std::min(tier + 1, tiers_.size() - 1));
    }
    double buffers = 0;
    for (const Tier& tier : tiers_) {
      for (const Region& region : tier.regions) buffers += region.buffer;
    }
    const double queued = std::min({queued_, buffers, windows_ * overshoot_});
    const double packets_a_byte = packets_ / bytes_;
    return {queued * packets_a_byte, on_links_ * packets_a_byte,
            std::min(queued + 2 * on_links_, windows_) * tracked_ / bytes_};
  }

 private:
  struct Sender {
    double bytes = 0;
    Time first_start = kNever;
    Time last_start;
    double seconds = 0;
  };

  template <class Visit>
  void for_each_burst(const JobLoad& load, Visit visit) const {
    load.job->workload->for_each_burst([&](const Burst& burst) {
      if (share_server(scenario_.graph, burst.from, burst.to)) return;
      visit(burst, std::max(burst.size.real() * std::min(load.iterations, 1.0), 1.0));
    });
  }

  double seconds_to_send(HostId host) {
    Sender& sender = senders_[host];
    if (sender.seconds > 0) return sender.seconds;
    return sender.seconds =
               std::max(sender.bytes / bytes_per_second(scenario_.graph.total_rate(host)),
                        (sender.last_start - sender.first_start) / 1_s);
  }

  Time longest_round_trip(HostId host) const {
    constexpr double kHopSeconds = 0.6e-6;
    double seconds = 0;
    for (const Tier& tier : tiers_) {
      const Region& region = tier.regions[tier.region_of[host]];
      if (region.links > 0) seconds += 4 * (region.delay + kHopSeconds);
    }
    return (1_s).scaled(seconds);
  }

  void add(const JobLoad& load) {
    const Job& job = *load.job;
    const HostId first = job.workload->hosts()[0];
    const NicConfig& nic = scenario_.nic_config(job, first);
    const SwitchConfig& usual = scenario_.switches.variants[0].config;
    const SendLimit limit = send_limit(scenario_, job, longest_round_trip(first));
    const double window = limit.bytes * job.queue_pairs;
    const double fastest = bytes_per_second(nic.transport.max_rate) * job.queue_pairs;
    is_by_rate_ |= limit.is_by_rate;
    const bool is_hashed = usual.routing_name == "ecmp" && !nic.transport.make_spray;
    is_lossless_ |=
        usual.credits || usual.classes.at(static_cast<std::size_t>(job.priority)).lossless;
    for_each_burst(load, [&](const Burst& burst, double bytes) {
      const double rate = std::min(bytes / seconds_to_send(burst.from), fastest);
      is_staggered_ |= burst.start > senders_[burst.from].first_start;
      const double most = std::min(bytes, window * std::max(burst.connections, 1U));
      double delay = 0;
      for (std::size_t tier = 0; tier < tiers_.size(); ++tier) {
        const std::uint32_t from = tiers_[tier].region_of[burst.from];
        const std::uint32_t to = tiers_[tier].region_of[burst.to];
        if (from == to) break;
        delay += tiers_[tier].regions[from].delay + tiers_[tier].regions[to].delay;
        for (Crossing* crossing : {&leaving_[tier][from], &entering_[tier][to]}) {
          crossing->rate += rate;
          if (is_hashed) crossing->hashed_squares += rate * rate / job.queue_pairs;
          crossing->bytes += bytes;
          crossing->windows += most;
          ++crossing->bursts;
        }
      }
      const double packets = std::ceil(bytes / nic.framing.mtu.real());
      packets_ += packets;
      if (nic.transport.feedback == Transport::Feedback::selective) tracked_ += packets;
      bytes_ += bytes;
      windows_ += most;
      on_links_ += std::min(most, rate * delay);
    });
  }

  /// A rate takes more cuts to come down under a heavier overload, and news of each waits longer.
  void slow_the_reaction() {
    constexpr double kUsualOverload = 8;
    double overload = kUsualOverload;
    for (std::size_t tier = 0; tier < tiers_.size(); ++tier) {
      for (std::size_t region = 0; region < entering_[tier].size(); ++region) {
        const double rate = std::max(entering_[tier][region].rate, leaving_[tier][region].rate);
        if (rate > 0) overload = std::max(overload, rate / tiers_[tier].regions[region].capacity);
      }
    }
    overshoot_ = std::sqrt(overload / kUsualOverload);
  }

  /// Flows that start at random meet at a receiver now and then, though it keeps up on average.
  double met_by_chance(const Crossing& crossing, const Region& host) const {
    constexpr double kMostAtFullLoad = 4;
    if (!is_staggered_) return 0;
    const double load = std::min(crossing.rate / host.capacity, 1.0);
    return crossing.windows / crossing.bursts *
           std::min(crossing.bursts - 1, kMostAtFullLoad * load);
  }

  /// What waits in the switches of tier `holders` for the links of `tier`. A lossless fabric holds
  /// what they have no room for further back.
  void queue_at(std::size_t tier, const std::vector<Crossing>& crossings, std::size_t holders) {
    const double arriving = std::max(1 - delayed_ / bytes_, 0.0);
    std::vector<double> waiting(tiers_[holders].regions.size());
    std::vector<bool> counted(crossings.size());
    for (HostId host = 0; host < senders_.size(); ++host) {
      const std::uint32_t region = tiers_[tier].region_of[host];
      const Crossing& crossing = crossings[region];
      if (counted[region] || crossing.rate == 0) continue;
      counted[region] = true;
      const double late = crossing.bytes / crossing.rate *
                          excess_rate(crossing, tiers_[tier].regions[region], arriving);
      delayed_ += late;
      const double by_chance = tier == 0 ? met_by_chance(crossing, tiers_[0].regions[region]) : 0;
      waiting[tiers_[holders].region_of[host]] +=
          std::min(late + by_chance, crossing.windows * overshoot_);
    }
    for (std::size_t region = 0; region < waiting.size(); ++region) {
      const double room = tiers_[holders].regions[region].buffer;
      const bool backs_up = is_lossless_ && (holders > 1 || holders > tier);
      queued_ += backs_up ? waiting[region] : std::min(waiting[region], room);
    }
  }

  const Scenario& scenario_;
  const std::vector<Tier>& tiers_;
  std::vector<Sender> senders_;
  std::vector<std::vector<Crossing>> entering_;  // by tier and region
  std::vector<std::vector<Crossing>> leaving_;
  bool is_lossless_ = false;
  bool is_by_rate_ = false;
  bool is_staggered_ = false;
  double overshoot_ = 1;
  double bytes_ = 0;
  double packets_ = 0;
  double tracked_ = 0;
  double windows_ = 0;
  double on_links_ = 0;
  double delayed_ = 0;
  double queued_ = 0;
};

/// The few sets of jobs that overlap in time and send the most at once.
std::vector<std::vector<JobLoad>> heaviest_overlaps(std::vector<JobLoad> loads) {
  constexpr std::size_t kMost = 4;
  std::erase_if(loads, [](const JobLoad& load) { return load.connections == 0; });
  std::ranges::stable_sort(loads, {}, &JobLoad::start_seconds);
  std::vector<std::vector<JobLoad>> overlaps;
  double end = 0;
  for (const JobLoad& load : loads) {
    if (overlaps.empty() || load.start_seconds >= end) overlaps.emplace_back();
    overlaps.back().push_back(load);
    end = std::max(end, load.end_seconds);
  }
  std::ranges::stable_sort(overlaps, std::greater<>(), [](const std::vector<JobLoad>& overlap) {
    double bytes = 0;
    for (const JobLoad& load : overlap) bytes += load.burst_bytes;
    return bytes;
  });
  overlaps.resize(std::min(overlaps.size(), kMost));
  return overlaps;
}

}  // namespace

Backlog expected_backlog(const Scenario& scenario, std::span<const JobLoad> loads) {
  const std::vector<Tier> tiers = tiers_of(scenario);
  Backlog most;
  for (const std::vector<JobLoad>& overlap : heaviest_overlaps({loads.begin(), loads.end()})) {
    const Backlog backlog = Overlap(scenario, tiers).backlog(overlap);
    if (backlog.queued + backlog.on_links > most.queued + most.on_links) most = backlog;
  }
  return most;
}

}  // namespace weft
