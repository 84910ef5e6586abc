// A routing plug-in. Each data packet draws a few ports at random and takes the one whose queue
// was shortest when a timer last read the queues.
#include "wire/plugin.hpp"

namespace {

using namespace weft;

class BestOfFew final : public Router {
 public:
  BestOfFew(std::int64_t choices, Time period, Seed seed)
      : choices_(choices), period_(period), salt_(seed.value()), random_(seed.stream()) {}

  void on_start(SwitchView& view) override {
    queues_.resize(view.ports());
    view.set_timer(period_);
  }

  void on_timer(SwitchView& view) override {
    for (std::size_t port = 0; port < queues_.size(); ++port) {
      queues_[port] = view.queue(static_cast<PortId>(port));
    }
    view.set_timer(view.now() + period_);
  }

  PortId choose(const Packet& packet, const NextHops& hops, SwitchView& /*view*/) override {
    // ACKs and CNPs keep to one path, and so keep their order.
    if (!packet.in_lane()) return hops.ports[pick(mix(salt_, packet.entropy), hops.ports.size())];
    PortId best = draw(hops);
    for (std::int64_t drawn = 1; drawn < choices_; ++drawn) {
      const PortId rival = draw(hops);
      if (queues_[rival] < queues_[best]) best = rival;
    }
    return best;
  }

 private:
  PortId draw(const NextHops& hops) { return hops.ports[random_.below(hops.ports.size())]; }

  std::int64_t choices_;
  Time period_;
  std::uint64_t salt_;
  Random random_;
  std::vector<Bytes> queues_;
};

Routing configure(const Value& keys) {
  const std::int64_t choices = keys["choices"].integer();
  const Time period = keys["period"].time();
  return {.make = [=](Seed seed) { return std::make_unique<BestOfFew>(choices, period, seed); },
          .reorders_all = true};
}

}  // namespace

WEFT_PLUGIN(catalog) {
  catalog.routing.add(
      {"two-choices",
       "Each data packet takes the best of a few ports drawn at random",
       {param::integer("choices", "2", "The ports drawn for each packet").range(1, 64),
        param::time("period", "500ns", "The time between readings of the queues")
            .range(10_ns, 1_s)}},
      configure);
}
