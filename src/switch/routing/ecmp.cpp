#include "switch/algorithms.hpp"
#include "switch/routing/flow_hash.hpp"

namespace weft {
namespace {

class Ecmp final : public Router {
 public:
  Ecmp(HashSettings settings, Seed seed) : hash_(seed, settings) {}

  PortId choose(const Packet& packet, const NextHops& hops, SwitchView& view) override {
    return hash_.choose(packet, hops, view);
  }

 private:
  FlowHash hash_;
};

}  // namespace

void add_ecmp_routing(Catalog& catalog) {
  const Params weighted = {param::boolean(
      "weighted", "false", "Ports get flows in proportion to the capacity left behind them")};
  catalog.routing.add({"ecmp", "A hash of the five-tuple keeps each connection on one path",
                       hash_params() + weighted},
                      [](const Value& keys) {
                        return Routing{.make = [settings = read_hash_settings(keys)](Seed seed) {
                          return std::make_unique<Ecmp>(settings, seed);
                        }};
                      });
}

}  // namespace weft
