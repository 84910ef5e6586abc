// The routing `adaptive`, which sprays packets by the depth of the queues.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "core/limits.hpp"
#include "packet/switch/algorithms.hpp"
#include "packet/switch/routing/flowlet_table.hpp"
#include "packet/switch/routing/neighbour_load.hpp"

namespace weft {
namespace {

struct AdaptiveSettings {
  std::vector<Bytes> grades;
  Time refresh;
  bool sprays_all = true;
  HashSettings hash;
  std::optional<FlowletSettings> flowlets = {};
  std::optional<Time> report_period = {};
};

/// Each data packet takes a port of the best grade, drawn at random.
///
/// With weights it first takes turns among the ports' distinct weights, in proportion to their
/// totals. Breaking ties by weight would not do: a far bottleneck never shows in the local queue.
class Adaptive final : public Router {
 public:
  Adaptive(AdaptiveSettings settings, Seed seed)
      : settings_(std::move(settings)), hash_(seed, settings_.hash), random_(seed.stream()) {
    if (settings_.flowlets) flowlets_.emplace(*settings_.flowlets, seed);
    if (settings_.report_period) neighbours_.emplace(*settings_.report_period);
  }

  PortId choose(const Packet& packet, const NextHops& hops, SwitchView& view) override {
    // Nearly always it draws from a fresh sample, which takes no call.
    if (!packet.in_lane() || !is_sprayed(packet) || hops.id >= draws_.size() ||
        packet.at >= draws_[hops.id].until) [[unlikely]] {
      return choose_afresh(packet, hops, view);
    }
    const Draw& draw = draws_[hops.id];
    return draw.best[random_.below(draw.count)];
  }

  void on_note(PortId port, Note note, SwitchView& view) override {
    if (neighbours_) neighbours_->hear(port, note, view.now());
  }

  void on_routes_changed() override {
    samples_.clear();
    draws_.clear();
    if (flowlets_) flowlets_->on_routes_changed();
  }

 private:
  /// Ports of one weight.
  struct Tier {
    float weight = 1;
    double total = 0;
    std::vector<PortId> ports = {};
    std::vector<PortId> best = {};  ///< the first `best_count` of them
    std::size_t best_count = 0;
  };
  struct Sample {
    Time stale_at;
    double total = 0;
    double turn = 0;  ///< between 0 and 1
    std::vector<Tier> tiers;
  };

  /// The best ports of a sample that has one tier.
  struct alignas(32) Draw {
    Time until;
    const PortId* best = nullptr;
    std::size_t count = 0;
  };

  bool is_sprayed(const Packet& packet) const {
    return packet.has(Packet::kSprayable) || settings_.sprays_all;
  }

  [[gnu::noinline]] PortId choose_afresh(const Packet& packet, const NextHops& hops,
                                         SwitchView& view) {
    if (!packet.in_lane()) return hash_.choose(packet, hops, view);
    if (neighbours_) return choose_with_neighbours(packet, hops, view);
    return choose_for_data(packet, hops, hops.id, view);
  }

  /// What neighbours say differs by destination, where the local queues do not.
  [[gnu::noinline]] PortId choose_with_neighbours(const Packet& packet, const NextHops& hops,
                                                  SwitchView& view) {
    if (view.leads_to_host(hops.ports[0])) return hash_.choose(packet, hops, view);
    const std::uint32_t edge = view.edge_of(packet.dst);
    const PortId out = choose_for_data(packet, hops, edge, view);
    neighbours_->report(packet.port, out, edge, view);
    return out;
  }

  PortId choose_for_data(const Packet& packet, const NextHops& hops, std::uint32_t key,
                         const SwitchView& view) {
    if (!is_sprayed(packet)) {
      return flowlets_ ? flowlets_->choose(packet, hops, view) : hash_.choose(packet, hops, view);
    }
    if (key >= samples_.size() || view.now() >= samples_[key].stale_at) refresh(hops, key, view);
    Sample& sample = samples_[key];
    const Tier& tier = sample.tiers.size() == 1 ? sample.tiers[0] : next_tier(sample);
    return tier.best[random_.below(tier.best_count)];
  }

  /// Steps of the golden ratio give each tier its share of even a few packets. Random draws would
  /// let the tiers' queues wander apart, as nothing compares them.
  [[gnu::noinline]] static const Tier& next_tier(Sample& sample) {
    sample.turn = std::fmod(sample.turn + std::numbers::phi, 1);
    const Tier* tier = sample.tiers.data();
    for (double left = sample.turn * sample.total;
         left >= tier->total && tier != &sample.tiers.back(); ++tier) {
      left -= tier->total;
    }
    return *tier;
  }

  [[gnu::noinline]] void sort_into_tiers(Sample& sample, const NextHops& hops) {
    queues_.resize(std::max(queues_.size(), hops.ports.size()));
    for (std::size_t i = 0; i < hops.ports.size(); ++i) {
      const float weight = settings_.hash.weighted && !hops.weights.empty() ? hops.weights[i] : 1;
      const auto known = std::ranges::find(sample.tiers, weight, &Tier::weight);
      Tier& tier = known == sample.tiers.end() ? sample.tiers.emplace_back(Tier{weight}) : *known;
      tier.ports.push_back(hops.ports[i]);
      tier.best.emplace_back();
      tier.total += weight;
      sample.total += weight;
    }
  }

  /// Adds what lies beyond a port to its queue. Exact depths also count the frame that is leaving.
  [[gnu::noinline]] void add_hindrances(const Tier& tier, std::uint32_t edge,
                                        const SwitchView& view) {
    for (std::size_t i = 0; i < tier.ports.size(); ++i) {
      const PortId port = tier.ports[i];
      if (neighbours_) {
        queues_[i] += bytes_in(neighbours_->beyond(port, edge, view.now()), view.rate(port));
      }
      if (!settings_.grades.empty()) continue;
      queues_[i] +=
          (view.blocked(port) ? limits::kMessageSize : 0_B) + (view.busy(port) ? 1_B : 0_B);
    }
  }

  /// The least queue that has a worse grade than `least`.
  Bytes next_grade(Bytes least) const {
    if (settings_.grades.empty()) return least + 1_B;
    for (const Bytes depth : settings_.grades) {
      if (depth > least) return depth;
    }
    return Bytes::max();
  }

  [[gnu::noinline]] void refresh(const NextHops& hops, std::uint32_t key, const SwitchView& view) {
    if (key >= samples_.size()) samples_.resize(key + 1);
    Sample& sample = samples_[key];
    if (sample.tiers.empty()) sort_into_tiers(sample, hops);
    sample.stale_at = view.now() + settings_.refresh;
    for (Tier& tier : sample.tiers) {
      const std::span queues(queues_.data(), tier.ports.size());
      view.read_queues(tier.ports, queues);
      if (neighbours_ || settings_.grades.empty()) add_hindrances(tier, key, view);
      // Mostly some port has the first grade, and the least queue need not be sought.
      if (!settings_.grades.empty() && keep_below(settings_.grades[0], tier)) continue;
      keep_below(next_grade(std::ranges::min(queues)), tier);
    }
    if (neighbours_ || sample.tiers.size() != 1) return;
    if (key >= draws_.size()) draws_.resize(key + 1);
    draws_[key] = {sample.stale_at, sample.tiers[0].best.data(), sample.tiers[0].best_count};
  }

  bool keep_below(Bytes depth, Tier& tier) const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < tier.ports.size(); ++i) {
      tier.best[count] = tier.ports[i];
      count += queues_[i] < depth ? 1U : 0U;
    }
    return (tier.best_count = count) > 0;
  }

  AdaptiveSettings settings_;
  FlowHash hash_;
  Random random_;
  std::vector<Draw> draws_;
  std::vector<Sample> samples_;
  std::vector<Bytes> queues_;
  std::optional<FlowletTable> flowlets_;
  std::optional<NeighbourLoad> neighbours_;
};

Routing configure_adaptive(const Value& keys) {
  AdaptiveSettings settings{.grades = {},
                            .refresh = keys["refresh"].time(),
                            .sprays_all = keys["eligible"].text() == "all",
                            .hash = read_hash_settings(keys)};
  for (const Value& depth : keys["grades"].items()) settings.grades.push_back(depth.bytes());
  if (!std::ranges::is_sorted(settings.grades)) {
    refuse(keys["grades"].where(), "switch.routing.grades must rise; sort them");
  }
  if (keys["others"].kind() == "flowlet") settings.flowlets = read_flowlet_settings(keys["others"]);
  if (keys["neighbours"].boolean()) settings.report_period = keys["report_period"].time();
  const Spreading sprayed = settings.hash.weighted ? Spreading::by_weight : Spreading::by_rate;
  const Spreading ordered = settings.flowlets ? Spreading::in_flowlets : Spreading::none;
  return {.make = [settings](Seed seed) { return std::make_unique<Adaptive>(settings, seed); },
          .reorders_all = settings.sprays_all,
          .sees_every_packet = settings.report_period.has_value(),
          .of_ordered = settings.sprays_all ? sprayed : ordered,
          .of_unordered = sprayed};
}

}  // namespace

void add_adaptive_routing(Catalog& catalog) {
  const Params own = {
      param::list("grades",
                  "The queue depths at which a port's grade worsens. `[]` compares exact depths, "
                  "and shuns blocked ports",
                  param::size("", "", ""), "19.2KB, 192KB, 1.92MB")
          .source("Spectrum-2's 100, 1,000 and 10,000 cells, of 192 B"),
      param::time("refresh", "100ns", "How long grades are kept before the queues are read again"),
      param::boolean("weighted", "false",
                     "Ports get traffic in proportion to the capacity left behind them"),
      param::boolean("neighbours", "false",
                     "The next switches' queues count too, as they report them")
          .alias("neighbors"),
      param::time("report_period", "500ns",
                  "Under `neighbours`, the least time between reports on one link for one leaf"),
      param::word("eligible", "all", {"all", "reordering"},
                  "What is sprayed: all data, or only that between NICs that can reorder"),
      param::choice(
          "others", "hash", "How data that is not eligible keeps its order",
          {{"hash", "As under `ecmp`", {}}, {"flowlet", "As under `flowlet`", flowlet_params()}})};
  catalog.routing.add({"adaptive", "Each data packet takes a port whose queue has the best grade",
                       own + hash_params()},
                      configure_adaptive);
}

}  // namespace weft
