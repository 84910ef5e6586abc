// The routing `random`.
#include "packet/switch/algorithms.hpp"
#include "packet/switch/routing/flow_hash.hpp"

namespace weft {
namespace {

class RandomSpray final : public Router {
 public:
  explicit RandomSpray(Seed seed) : hash_(seed), random_(seed.stream()) {}

  PortId choose(const Packet& packet, const NextHops& hops, SwitchView& view) override {
    return packet.in_lane() ? hops.ports[random_.below(hops.ports.size())]
                            : hash_.choose(packet, hops, view);
  }

 private:
  FlowHash hash_;
  Random random_;
};

}  // namespace

void add_random_routing(Catalog& catalog) {
  catalog.routing.add({"random", "Each data packet takes a port at random", {}}, [](const Value&) {
    return Routing{.make = [](Seed seed) { return std::make_unique<RandomSpray>(seed); },
                   .reorders_all = true,
                   .of_ordered = Spreading::evenly};
  });
}

}  // namespace weft
