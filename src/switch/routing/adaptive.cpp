#include <algorithm>

#include "switch/algorithms.hpp"
#include "switch/routing/flow_hash.hpp"

namespace weft {
namespace {

struct AdaptiveSettings {
  std::vector<Bytes> grades;
  Time refresh;
};

/// Each data packet takes a port of the best grade, drawn at random.
class Adaptive final : public Router {
 public:
  Adaptive(AdaptiveSettings settings, Seed seed)
      : settings_(std::move(settings)), hash_(seed), random_(seed.stream()) {}

  PortId choose(const Packet& packet, const NextHops& hops, SwitchView& view) override {
    if (!packet.in_lane()) return hash_.choose(packet, hops);
    if (hops.id >= samples_.size()) samples_.resize(hops.id + 1);
    Sample& sample = samples_[hops.id];
    if (view.now() >= sample.stale_at) refresh(sample, hops, view);
    return sample.best[random_.below(sample.best.size())];
  }

 private:
  struct Sample {
    Time stale_at;
    std::vector<PortId> best;
  };

  std::int64_t grade(PortId port, const SwitchView& view) const {
    const Bytes queue = view.queue(port);
    if (settings_.grades.empty()) return queue.count() + (view.busy(port) ? 1 : 0);
    return std::ranges::upper_bound(settings_.grades, queue) - settings_.grades.begin();
  }

  void refresh(Sample& sample, const NextHops& hops, const SwitchView& view) const {
    sample.stale_at = view.now() + settings_.refresh;
    std::int64_t best = Bytes::max().count();
    for (const PortId port : hops.ports) {
      const std::int64_t own = grade(port, view);
      if (own < best) sample.best.clear();
      best = std::min(best, own);
      if (own == best) sample.best.push_back(port);
    }
  }

  AdaptiveSettings settings_;
  FlowHash hash_;
  Random random_;
  std::vector<Sample> samples_;
};

Routing configure_adaptive(const Value& keys) {
  AdaptiveSettings settings{.grades = {}, .refresh = keys["refresh"].time()};
  for (const Value& depth : keys["grades"].items()) settings.grades.push_back(depth.bytes());
  if (!std::ranges::is_sorted(settings.grades))
    refuse(keys["grades"].where(), "switch.routing.grades must rise; sort them");
  return {.make = [settings](Seed seed) { return std::make_unique<Adaptive>(settings, seed); },
          .reorders_all = true};
}

}  // namespace

void add_adaptive_routing(Catalog& catalog) {
  catalog.routing.add(
      {"adaptive",
       "Each data packet takes a port whose queue has the best grade",
       {param::list("grades",
                    "The queue depths at which a port's grade worsens. `[]` compares exact depths",
                    param::size("", "", ""), "19.2KB, 192KB, 1.92MB")
            .source("Spectrum-2's 100, 1,000 and 10,000 cells, of 192 B"),
        param::time("refresh", "100ns",
                    "How long grades are kept before the queues are read again")}},
      configure_adaptive);
}

}  // namespace weft
