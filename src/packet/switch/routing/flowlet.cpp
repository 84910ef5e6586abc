// The routing `flowlet`.
#include "packet/switch/algorithms.hpp"
#include "packet/switch/routing/flowlet_table.hpp"

namespace weft {
namespace {

class FlowletRouter final : public Router {
 public:
  FlowletRouter(FlowletSettings settings, Seed seed) : hash_(seed), table_(settings, seed) {}

  PortId choose(const Packet& packet, const NextHops& hops, SwitchView& view) override {
    return packet.in_lane() ? table_.choose(packet, hops, view) : hash_.choose(packet, hops, view);
  }
  void on_routes_changed() override { table_.on_routes_changed(); }

 private:
  FlowHash hash_;
  FlowletTable table_;
};

}  // namespace

void add_flowlet_routing(Catalog& catalog) {
  catalog.routing.add(
      {"flowlet", "A flow that has paused moves to the least loaded port, and so keeps its order",
       flowlet_params()},
      [](const Value& keys) {
        return Routing{
            .make = [settings = read_flowlet_settings(keys)](
                        Seed seed) { return std::make_unique<FlowletRouter>(settings, seed); },
            .of_ordered = Spreading::in_flowlets};
      });
}

}  // namespace weft
